"""A scorecard as an SQL query."""

import numpy as np
import pandas as pd

from ..models.bins.names import number_text, unseen_bin
from ..models.scorecard.card import base_points, card_columns
from ..scoring import StoredModel
from ..scoring.columns import Column
from ..scoring.features import Feature
from ..scoring.scorers.scorecard import Characteristic, bins_of
from ..scoring.values import level_key, read_number

Cases = tuple[list[tuple[str, int]], int]  # each condition with its bin, and the bin of any other value


def points_sql(model: StoredModel) -> str:
    terms = [str(base_points(model))]
    for one in card_columns(model):
        if not one.on_card:
            continue
        part, feature, column = one.part, one.feature, one.column
        # Without its table, SQLite takes a quoted name that is no column for text.
        name = 'applicants."' + column.input_name.replace('"', '""') + '"'
        if feature.levels:
            cases, otherwise = _level_cases(name, part, feature, column)
        else:
            cases, otherwise = _number_cases(name, part, column)
        whens = "".join(f"\n      WHEN {condition} THEN {one.points[b]}" for condition, b in cases)
        terms.append(f"CASE{whens}\n      ELSE {one.points[otherwise]}\n    END")
    return "SELECT *,\n  " + "\n  + ".join(terms) + " AS points\nFROM applicants;\n"


def _texts(values: list[str]) -> str:
    return ", ".join("'" + value.replace("'", "''") + "'" for value in sorted(set(values)))


def _level_cases(name: str, part: Characteristic, feature: Feature, column: Column) -> Cases:
    # SQL folds only ASCII case, so every spelling met in training is listed as well.
    spellings = [text.strip(" ") for text in (*column.levels, *column.spellings, *column.missing)]
    spellings += [level_key(text) for text in spellings]
    bins = bins_of(part, feature.compute(column.read(pd.Series(spellings))[0]))
    trimmed = f"TRIM(CAST({name} AS VARCHAR(4000)))"
    cases = [(f"{name} IS NULL", len(part["woe"]) - 1)]
    for b in np.unique(bins):
        texts = _texts([text for text, at in zip(spellings, bins, strict=True) if at == b])
        cases.append((f"{trimmed} IN ({texts}) OR LOWER({trimmed}) IN ({texts})", b))
    if column.words_of:
        # Beside a number column, whatever is none of its words is the first level.
        return cases, bins_of(part, np.array(feature.recode[:1]))[0]
    return cases, unseen_bin(part, feature)


def _number_cases(name: str, part: Characteristic, column: Column) -> Cases:
    missing = len(part["woe"]) - 1
    value = f"CAST({name} AS DOUBLE PRECISION)"
    cases = [
        (f"{name} IS NULL OR LOWER(TRIM(CAST({name} AS VARCHAR(4000)))) IN ({_texts(['', *column.missing])})", missing)
    ]
    codes = [read_number(text, ".") for text in column.missing]
    cases += [(f"{value} = {number_text(code)}", missing) for code in codes if not np.isnan(code)]
    cases += [(f"{value} = {number_text(code)}", part["ordinary"] + i) for i, code in enumerate(part["special"])]
    cases += [(f"{value} < {number_text(edge)}", b) for b, edge in enumerate(part["edges"])]
    return cases, part["ordinary"] - 1
