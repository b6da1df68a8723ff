"""Verifying a query by running its text in an engine and comparing its outputs with the model's."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from ...data.sources.connections import QueryStopped
from ...errors import Refused, UserError
from ...invocation import option
from ...scoring import StoredModel
from ...scoring.columns import find_column
from ...scoring.flags import ParsedInput
from .cell_reader import CANNOT_READ
from .description import Description
from .proof_tables import KeepsText, as_table, every_text
from .sql import Query

TOLERANCE = 1e-9  # of a probability, or as a share of a larger number; every other output must be equal
_SHOWN_CELLS = 12


class Engine(Protocol):
    """Something that runs one query."""

    name: str
    translates: bool  # whether it runs a translation, and not the text that is exported

    def run(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the query's outputs for the rows of `table`, in their order, or raise `QueryStopped`."""


@dataclass(frozen=True)
class Agreement:
    """A set of rows on which the query gave the same outputs as the model."""

    source: str
    rows: int
    largest_gap: float  # in the units of `TOLERANCE`
    engine: str  # which ran the query
    translated: bool  # whether it ran a translation, and not the text that was exported


class QueryVerifier:
    def __init__(self, model: StoredModel, description: Description, query: Query, engine: Engine) -> None:
        self._model = model
        self._reasons = description.reason_count
        self._query = query
        self._engine = engine

    def prove(
        self, source: str, chunks: Iterable[tuple[pd.DataFrame, ParsedInput]], keeps_text: KeepsText = every_text
    ) -> Agreement:
        """Compare the query with the model on `chunks` of raw and parsed rows. Raise `Refused` if they differ."""
        count, largest_gap = 0, 0.0
        for rows, read in chunks:
            if not len(rows):
                continue
            table = as_table(self._model, rows, read, keeps_text)
            absent = [name for name in self._query.form.keep if find_column(name, table.columns) is None]
            with self.refusing_errors(source):
                actual = self._engine.run(table.assign(**dict.fromkeys(absent)))
            largest_gap = max(largest_gap, self._largest_gap(source, count, table, read, actual))
            count += len(rows)
        if not count:
            raise UserError(f"There are no rows in {source} to verify on. Add some, or leave out {option('verify')}.")
        return Agreement(source, count, largest_gap, self._engine.name, self._engine.translates)

    def check(self, source: str, rows: pd.DataFrame, actual: pd.DataFrame) -> Agreement:
        """Compare outputs that the engine gave for rows of its own. Raise `Refused` if the model's differ."""
        largest_gap = self._largest_gap(source, 0, rows, self._model.inspect(rows), actual)
        return Agreement(source, len(rows), largest_gap, self._engine.name, self._engine.translates)

    @contextmanager
    def refusing_errors(self, source: str) -> Iterator[None]:
        """Raise `Refused` if the engine stops on `source`."""
        try:
            yield
        except QueryStopped as error:
            fix = (
                " Correct that value or make it NULL. If the model reads it as a number, hold the column as numbers, "
                f"or give rows with that form in {option('verify')}."
            )
            raise Refused(
                f"The query stops on {source} in {self._engine.name}: {str(error).rstrip('.')}."
                f"{fix if CANNOT_READ in str(error) else ''} Nothing was written."
            ) from None

    def _largest_gap(
        self, source: str, earlier_rows: int, table: pd.DataFrame, read: ParsedInput, actual: pd.DataFrame
    ) -> float:
        expected = self._model.score_read(read, reasons=self._reasons)[self._query.outputs]
        if "decision" in expected:
            # The table may have a blank in place of an unreadable value, which the model would have referred.
            expected["decision"] = self._model.decide(self._model.inspect(table), expected["probability"].to_numpy())
        numbers = ["probability"] if "probability" in expected else list(expected)
        gaps = np.abs(actual[numbers].to_numpy(float) - expected[numbers]) / expected[numbers].abs().clip(lower=1)
        agrees = actual.astype(object) == expected.astype(object)
        agrees[numbers] = gaps <= TOLERANCE
        if not agrees.all(axis=None):
            row, output = np.argwhere(~agrees.to_numpy())[0]
            cells = table.iloc[[row], :_SHOWN_CELLS].to_dict("records")[0]
            raise Refused(
                f"In {self._engine.name}, the query differs from the model in row {earlier_rows + row + 1:,} of "
                f"{source} ({', '.join(f'{name}={cell!r}' for name, cell in cells.items())}): its "
                f"{agrees.columns[output]} is {actual.iat[row, output]}, not {expected.iat[row, output]}. "
                "If a value is written in a new way there, write it as in training. Nothing was written."
            )
        return float(gaps.to_numpy().max(initial=0))
