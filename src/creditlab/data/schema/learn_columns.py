"""From a frame of raw cells to each column's kind, and to how models will read it."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ...config import DataConfig
from ...scoring.columns import Column
from ...scoring.values import PercentCell, is_percent, level_key
from .column_stats import COMMON, ColumnStats, holds_numbers, survey, words_among_numbers
from .decimals import decimal_marks
from .kinds import USED, Kind, infer_kind

Surveys = Mapping[str, ColumnStats]  # by column name
Marks = Mapping[str, str]  # the decimal mark of each column that holds numbers
A_NUMBER = "(a number)"


def survey_columns(frame: pd.DataFrame, names: Iterable[str], data: DataConfig) -> dict[str, ColumnStats]:
    return {name: survey(frame[name], data.missing, data.not_missing) for name in names}


def learn_marks(surveys: Surveys, data: DataConfig, separator: str | None) -> dict[str, str]:
    numbers = {
        name: cells.sample
        for name, cells in surveys.items()
        if name in data.numeric or (name not in data.nominal and holds_numbers(cells))
    }
    return dict.fromkeys(numbers, data.decimal) if data.decimal else decimal_marks(numbers, separator)


def learn_kind(name: str, surveys: Surveys, marks: Marks, data: DataConfig) -> Kind:
    """Of a column that has no role."""
    if name in data.drop:
        return Kind(name, "dropped", "it is in data.drop")
    if name in data.ordinal:
        return Kind(name, "nominal", "it is in data.ordinal")
    if name in data.nominal:
        return Kind(name, "nominal", "it is in data.nominal")
    if name in data.numeric:
        return Kind(name, "number", "it is in data.numeric")
    # The numbers may all have been in rows that were left out.
    return infer_kind(surveys[name], marks.get(name) if surveys[name].is_number.any() else None)


def model_columns(
    kinds: list[Kind], surveys: Surveys, marks: Marks, labels: Mapping[str, dict[str, str]]
) -> list[Column]:
    """The columns that models use, before any levels are learnt. `labels` has the file's value labels, by column."""
    columns = []
    names = {kind.name for kind in kinds}
    for kind in (kind for kind in kinds if kind.kind in USED):
        cells = surveys[kind.name]
        own_labels = labels.get(kind.name, {})
        if kind.kind == "nominal":
            columns.append(Column(kind.name, nominal=True, missing=cells.missing, labels=own_labels))
            continue
        words = words_among_numbers(cells)
        number = Column(
            kind.name,
            nominal=False,
            missing=sorted({*cells.missing, *map(level_key, words)}),
            decimal=marks[kind.name],
            hundred_percent=hundred_percent(cells, marks[kind.name]),
            labels=own_labels,
        )
        columns += [number, *_word_column(number, cells, words, names)]
    return columns


def _word_column(number: Column, cells: ColumnStats, words: dict[str, float], taken: set[str]) -> list[Column]:
    """Models learn what a missing number means. Only where it is missing in several ways must they be told which."""
    common = [word for word, share in words.items() if share >= COMMON]
    has_blanks = 1 - cells.filled / cells.rows >= COMMON
    if not common or (len(common) == 1 and not has_blanks):
        return []
    name = f"{number.name} (word)"
    while name in taken:
        name += "'"
    levels = [A_NUMBER, *common]
    return [
        Column(name, nominal=True, missing=cells.missing, levels=levels, words_of=number.name, labels=number.labels)
    ]


def hundred_percent(cells: ColumnStats, decimal: str) -> float:
    """What 100% is to be read as, so that every spelling of a value agrees with the training rows.

    1. Where most are written with a sign, 71.7% is 71.7 in text, and stays a workbook's own 0.717.
    2. Plain numbers are fractions if their median is at most 1.
    """
    values = cells.numbers
    counts = cells.counts[cells.is_number]
    signed = np.array(list(map(is_percent, values)), dtype=bool)
    sizes = np.abs(cells.read(decimal))
    plain = ~signed & (sizes > 0)
    if counts[signed].sum() >= counts[plain].sum():
        return 1.0 if any(isinstance(value, PercentCell) for value in values) else 100.0
    median = np.quantile(sizes[plain], 0.5, weights=counts[plain], method="inverted_cdf")
    return 1.0 if median <= 1 else 100.0
