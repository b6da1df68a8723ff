"""Deciding each column's kind from its raw cells, and how models will read it."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ...config import DataConfig
from ...scoring.columns import Column
from ...scoring.values import PercentCell, is_percent, level_key
from .column_stats import COMMON, ColumnStats, holds_numbers, summarise_column, words_among_numbers
from .decimals import decimal_marks
from .kinds import USED, Kind, infer_kind

Summaries = Mapping[str, ColumnStats]  # by column name
Marks = Mapping[str, str]  # the decimal mark of each column that holds numbers
A_NUMBER = "(a number)"


def summarise_columns(frame: pd.DataFrame, names: Iterable[str], data: DataConfig) -> dict[str, ColumnStats]:
    return {name: summarise_column(frame[name], data.missing_in(name), data.not_missing) for name in names}


def learn_marks(summaries: Summaries, data: DataConfig, separator: str | None) -> dict[str, str]:
    """Return the decimal mark of each column that holds numbers."""
    numbers = {
        name: stats.sample
        for name, stats in summaries.items()
        if name in data.numeric or (name not in data.nominal and holds_numbers(stats))
    }
    return dict.fromkeys(numbers, data.decimal) if data.decimal else decimal_marks(numbers, separator)


def learn_kind(name: str, summaries: Summaries, marks: Marks, data: DataConfig) -> Kind:
    """Return the kind of a column that has no role: from the user's keys, or else from its values."""
    if name in data.drop:
        return Kind(name, "dropped", "it is in data.drop")
    if name in data.ordinal:
        return Kind(name, "nominal", "it is in data.ordinal")
    if name in data.nominal:
        return Kind(name, "nominal", "it is in data.nominal")
    if name in data.numeric:
        return Kind(name, "number", "it is in data.numeric")
    # The numbers may all have been in rows that were left out.
    return infer_kind(summaries[name], marks.get(name) if summaries[name].is_number.any() else None)


def model_columns(
    kinds: list[Kind], summaries: Summaries, marks: Marks, labels: Mapping[str, dict[str, str]]
) -> list[Column]:
    """Return the columns that models use, without their categories. `labels` has the file's value labels."""
    columns = []
    names = {kind.name for kind in kinds}
    for kind in (kind for kind in kinds if kind.kind in USED):
        stats = summaries[kind.name]
        own_labels = labels.get(kind.name, {})
        if kind.kind == "nominal":
            columns.append(Column(kind.name, nominal=True, missing=stats.missing, labels=own_labels))
            continue
        number = number_column(stats, marks[kind.name], own_labels)
        columns += [number, *_word_column(number, stats, words_among_numbers(stats), names)]
    return columns


def number_column(stats: ColumnStats, mark: str, labels: dict[str, str]) -> Column:
    """Return the reader of a numeric column, for which the common words among its numbers are missing."""
    missing = sorted({*stats.missing, *map(level_key, words_among_numbers(stats))})
    percent = hundred_percent(stats, mark)
    return Column(stats.name, nominal=False, missing=missing, decimal=mark, hundred_percent=percent, labels=labels)


def _word_column(number: Column, stats: ColumnStats, words: dict[str, float], taken: set[str]) -> list[Column]:
    """Return a categorical column for the special values among a column's numbers, if it needs one.

    It needs one only if a number can be missing in several ways. A model learns a single way from the blanks.
    """
    common = [word for word, share in words.items() if share >= COMMON]
    has_blanks = 1 - stats.filled / stats.rows >= COMMON
    if not common or (len(common) == 1 and not has_blanks):
        return []
    name = f"{number.name} (word)"
    while name in taken:
        name += "'"
    levels = [A_NUMBER, *common]
    return [
        Column(name, nominal=True, missing=stats.missing, levels=levels, words_of=number.name, labels=number.labels)
    ]


def hundred_percent(stats: ColumnStats, decimal: str) -> float:
    """Return the number that 100% is read as, so that every spelling of a value agrees with the training rows.

    1. If most values have a percent sign, 71.7% is read as 71.7 from text, and as 0.717 from a workbook.
    2. Plain numbers are fractions if their median is at most 1.
    """
    values = stats.numbers
    counts = stats.counts[stats.is_number]
    signed = np.array(list(map(is_percent, values)), dtype=bool)
    sizes = np.abs(stats.read(decimal))
    plain = ~signed & (sizes > 0)
    if counts[signed].sum() >= counts[plain].sum():
        return 1.0 if any(isinstance(value, PercentCell) for value in values) else 100.0
    median = np.quantile(sizes[plain], 0.5, weights=counts[plain], method="inverted_cdf")
    return 1.0 if median <= 1 else 100.0
