"""Synthetic rows that try every edge, missing value and category of a description. None is a real applicant."""

import io
from collections.abc import Iterator, Mapping, Sequence
from decimal import Context, Decimal
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from ...scoring import StoredModel
from ...scoring.columns import Column
from ...scoring.dates import DateFormat, iso_text
from ...scoring.derived import DerivedColumn, FormulaInput
from ...scoring.features import LARGEST
from ...scoring.formulas import nodes
from ..tables.spreadsheets import to_csv
from .description import BranchValue, Condition, Description, HazardDescription, InputSplit, LinearTerm, choices
from .inputs import UNSEEN_TEXT, Input, NumberInput
from .proof_tables import with_one_type

Cell = float | str | None
Changes = dict[str, Cell]  # by column: how a row differs from the typical one

_MIXED_ROWS = 200
_MOST_PATH_ROWS = 2_000
_MOST_CONSTANTS = 50  # of one formula
_PORTABLE = Context(prec=12)  # digits that come through any CSV reader unharmed
_NEAR_ZERO = 1e-9


def synthetic_rows(model: StoredModel, description: Description, exact: bool) -> pd.DataFrame:
    """Build rows that change one cell at a time, then rows that reach each branch of a tree or pair, then mixtures.

    An edge is tried on both sides: by neighbouring doubles if `exact`, and otherwise by numbers of twelve digits.
    A derived feature cannot be set, so its inputs are varied instead.
    """
    values = _values_to_try(model, description, exact)
    by_column = [(source.column.input_name, cells) for source, cells in values.items() if not source.sources]
    rng = np.random.default_rng(0)
    changes: list[Changes] = [{}]
    for source, cells in values.items():
        changes += [
            {source.column.input_name: cell} for cell in (*cells, *_other_spellings(source)) if not source.sources
        ]
    for name, cells in _formula_inputs(description).items():
        changes += [{name: cell} for cell in cells]
        by_column.append((name, [*cells, *dict(by_column).get(name, ())]))
    paths = [row for term in description.terms for row in _path_rows(term.value, values, {})]
    changes += [paths[j] for j in np.sort(rng.permutation(len(paths))[:_MOST_PATH_ROWS])]
    for _ in range(_MIXED_ROWS):
        changes.append({name: cells[rng.integers(len(cells))] for name, cells in by_column})
    typical = {column.name: _typical(model, column) for column in model.inputs}
    return pd.DataFrame([typical | change for change in changes], columns=list(typical), dtype=object)


def _formula_inputs(description: Description) -> dict[str, list[Cell]]:
    """Return values for the columns that feed formulas: common ones, the formulas' own constants, and awkward ones."""
    tried: dict[str, list[Cell]] = {}
    for column in (one.column for one in description.inputs if isinstance(one.column, DerivedColumn)):
        for source in column.sources:
            constants = [node[1] for node in nodes(column.tree) if node[0] == source.value_type][:_MOST_CONSTANTS]
            tried.setdefault(source.name, []).extend(_values_of(source, constants))
    return {name: list(dict.fromkeys([*cells, None])) for name, cells in tried.items()}


def _values_of(source: FormulaInput, constants: list[Any]) -> list[Cell]:
    if source.date_format:
        days = [*map(source.date_format.read, source.examples), *constants]
        # The last day of each kind of month, in the typical year and in the leap year before it.
        year = days[0] // 10_000 if days else 2024
        days += [*(10_000 * year + end for end in (131, 228, 430, 1231)), 10_000 * (year // 4 * 4) + 229]
        real = [day for day in days if DateFormat().read(iso_text(day)) == day]
        return [*map(iso_text, real), *map(source.date_format.write, real)]
    if source.nominal:
        texts = [text for text in (*source.examples, *constants) if any(map(str.isalnum, text))]
        return [*texts, *(text.upper() for text in texts if text.isascii()), UNSEEN_TEXT]
    return [_rounded(value) for value in (*source.examples, *constants, 0.0, -1.0)]


def checks_file(model: StoredModel, description: Description, outputs: Sequence[str], keep: Sequence[str]) -> bytes:
    """Return a CSV file of synthetic inputs, with the model's own value for each of `outputs`."""
    rows = synthetic_rows(model, description, exact=False).drop_duplicates(ignore_index=True).apply(with_one_type)
    numbers = pd.DataFrame({name: rows.index + 1 for name in ("check_row", *keep) if name not in rows})
    # A category that a spreadsheet would run as a formula is written with an apostrophe, so score what is written.
    content = io.BytesIO(to_csv(pd.concat([numbers, rows], axis=1)))
    written = pd.read_csv(content, dtype=str, keep_default_na=False, na_values=[""]).set_axis([*numbers, *rows], axis=1)
    scored = rows.mask(rows.map(lambda cell: isinstance(cell, str)), written[rows.columns])
    expected = model.predict(scored, reasons=description.reason_count)[list(outputs)]
    return to_csv(pd.concat([written, expected.add_prefix("expected_")], axis=1))


def _typical(model: StoredModel, column: Column) -> Cell:
    cell = model.typical_cell(column)
    return _rounded(cell) if isinstance(cell, float) else cell


def _values_to_try(model: StoredModel, description: Description, exact: bool) -> dict[Input, list[Cell]]:
    """Return the values to try for each input: sorted numbers or categories, and then a missing value."""
    numbers: dict[Input, set[float]] = {source: {0.0} for source in description.inputs}
    for term in description.terms:
        if isinstance(term.value, LinearTerm):
            numbers[term.value.input].update(_along(term.value))
        for choice in choices(term.value):
            for condition, _ in choice.cases:
                edge = condition.equal if condition.below is None else condition.below
                if edge is not None:
                    numbers[choice.input].update(_around(edge, exact))
    if isinstance(description, HazardDescription) and description.age:
        ages = range(description.first_age - 2, description.first_age + len(description.exits[0][1]) + 1)
        numbers[description.age].update([*map(float, ages), ages[len(ages) // 2] + 0.5])
    for source, seen in description.decision.features if description.decision else ():
        numbers[source].update(
            near for end in (seen.low, seen.high) if abs(end) < LARGEST for near in _around(end, exact)
        )
    values: dict[Input, list[Cell]] = {}
    for source in description.inputs:
        if isinstance(source, NumberInput):
            typical = None if source.sources else _typical(model, source.column)
            tried = numbers[source] | ({typical} if isinstance(typical, float) else set())
            values[source] = [*sorted(tried.difference(source.blank_codes)), None]
        else:
            values[source] = [*source.levels, 1.0 if source.column.words_of else UNSEEN_TEXT, None]
    return values


def _other_spellings(source: Input) -> list[Cell]:
    if isinstance(source, NumberInput):
        return [*source.blank_codes]
    if source.column.words_of:
        return [*source.column.levels[1:]]
    variants = [text for others in source.variants.values() for text in others]
    listed = [source.column.levels[code] for code in sorted(map(int, source.codes[:-2]))]
    return [*listed, *(level.upper() for level in listed), *variants, *source.blank_words]


def _rounded(value: float) -> float:
    return float(_PORTABLE.create_decimal(repr(float(value))))


def _around(edge: float, exact: bool) -> list[float]:
    if edge == 0 or (abs(edge) < _NEAR_ZERO and not exact):
        return [-_NEAR_ZERO, 0.0, _NEAR_ZERO]
    if exact:
        return [float(np.nextafter(edge, -np.inf)), edge, float(np.nextafter(edge, np.inf))]
    nearest = Decimal(repr(_rounded(edge)))
    sides = [float(nearest.next_minus(_PORTABLE)), float(nearest.next_plus(_PORTABLE))]
    return [*sides, edge] if float(nearest) == edge else sides


def _along(slope: LinearTerm) -> list[float]:
    """Return values on both sides of 0 and of the mean, and beyond each clipping limit."""
    feature = slope.feature
    middle = feature.in_user_units(slope.mean)
    beyond = [end + side * (abs(end) + 1) for end, side in ((feature.low, -1), (feature.high, 1))]
    return [_rounded(value) for value in (-middle, middle / 2, middle * 2, *beyond) if abs(value) < LARGEST]


def _path_rows(
    outcome: BranchValue | LinearTerm, values: Mapping[Input, list[Cell]], path: Changes
) -> Iterator[Changes]:
    """Yield rows that reach each nested branch, at both ends of its range."""
    if not isinstance(outcome, InputSplit):
        return
    name = outcome.input.column.input_name
    reaching: dict[int, list[Cell]] = {}
    for position, cells in groupby(values[outcome.input], lambda cell: _case_of(outcome, cell)):
        run = list(cells)
        reaching.setdefault(position, []).extend(run)
        if path:
            yield from (path | {name: cell} for cell in dict.fromkeys([run[0], *run[-2:]]))
    for position, cells_left in reaching.items():
        narrowed = {**values, outcome.input: cells_left}
        yield from _path_rows(outcome.outcomes[position], narrowed, path | {name: cells_left[0]})


def _case_of(choice: InputSplit, cell: Cell) -> int:
    return next((j for j, (condition, _) in enumerate(choice.cases) if _holds(condition, cell)), len(choice.cases))


def _holds(condition: Condition, cell: Cell) -> bool:
    if cell is None:
        return condition.blank
    if isinstance(cell, str):
        return cell in condition.among
    return cell == condition.equal or (condition.below is not None and cell < condition.below)
