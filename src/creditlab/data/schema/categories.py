"""Learning the categories of a nominal column. `Column` stores them as `levels`."""

from dataclasses import replace

import pandas as pd

from ...errors import UserError, listing
from ...scoring.columns import Column, plain_values
from ...scoring.values import TRUTH_WORDS, level_key, tidy
from ..sources.limits import MAX_LEVELS, refuse_past


def learn_levels(name: str, cells: pd.Series, missing: list[str]) -> Column:
    """Return a nominal column with the categories in `cells`, each under its most common spelling."""
    counts = cells.value_counts()
    counts = counts[counts > 0]
    refuse_past(
        len(counts), MAX_LEVELS, f"categories in '{name}'", "Group them, or leave the column out with data.drop."
    )
    values = plain_values(counts.index)
    shown: dict[str, str] = {}
    for value, _ in sorted(zip(values, counts, strict=True), key=lambda item: (-item[1], str(item[0]))):
        shown.setdefault(level_key(value), level_key(value) if isinstance(value, float) else tidy(str(value)))
    for word, number in TRUTH_WORDS.items():
        if number in shown:
            shown.pop(word, None)
    levels = [shown[key] for key in sorted(shown) if key not in missing]
    spellings = sorted(set(map(str, values)) - set(levels))
    return Column(name, nominal=True, missing=missing, levels=levels, spellings=spellings)


def with_levels(column: Column, training_rows: pd.DataFrame) -> Column:
    """Return `column` with the categories in the training rows. Any other kind of column is returned unchanged."""
    if not column.nominal or column.words_of:
        return column
    learned = learn_levels(column.name, training_rows[column.name], column.missing)
    return replace(column, levels=learned.levels, spellings=learned.spellings)


def in_order(column: Column, order: list[str]) -> Column:
    """Return `column` with its categories in this order, which must list all of them."""
    given = {level_key(level): level for level in order if level_key(level) not in column.missing}
    found = {level_key(level): level for level in column.levels}
    if unlisted := [level for key, level in found.items() if key not in given]:
        raise UserError(
            f"'{column.name}' has categories that data.ordinal does not list: {listing(unlisted, 10)}. "
            "Add them to data.ordinal in their order, or to data.missing."
        )
    return replace(column, levels=[found.get(key, level) for key, level in given.items()])
