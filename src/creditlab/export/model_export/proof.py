"""Verifying a query by running its text in SQLite and comparing its outputs with the model's."""

import math
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pandas as pd
import sqlglot
from sqlglot import exp

from ...errors import Refused, UserError
from ...invocation import option
from ...scoring import StoredModel
from ...scoring.flags import ParsedInput
from .description import ModelDescription
from .dialects import spell_for_sqlite
from .proof_tables import as_table
from .sql import Query, QueryForm

TOLERANCE = 1e-9  # of a probability; every other output must be equal
_SHOWN_CELLS = 12


@dataclass(frozen=True)
class Agreement:
    """A set of rows on which the query gave the same outputs as the model."""

    source: str
    rows: int
    largest_gap: float  # between two probabilities


class QueryVerifier:
    def __init__(self, model: StoredModel, description: ModelDescription, query: Query) -> None:
        self._model = model
        self._reasons = description.reason_count
        self._query = query
        as_written = query.form.dialect_name == "sqlite"
        self._text = query.text if as_written else _translated(query)
        self._table = (query.form if as_written else QueryForm()).source()

    def prove(self, source: str, chunks: Iterable[tuple[pd.DataFrame, ParsedInput]]) -> Agreement:
        """Compare the query with the model on `chunks` of raw and parsed rows. Raise `Refused` if they differ."""
        count, largest_gap = 0, 0.0
        for rows, read in chunks:
            table = as_table(self._model, rows, read)
            expected = self._model.score_read(read, reasons=self._reasons)[self._query.outputs]
            actual = self._run(table)
            gaps = np.abs(actual["probability"].to_numpy(float) - expected["probability"].to_numpy())
            agrees = actual.astype(object) == expected.astype(object)
            agrees["probability"] = gaps <= TOLERANCE
            if not agrees.all(axis=None):
                row, output = np.argwhere(~agrees.to_numpy())[0]
                cells = ", ".join(f"{name}={cell!r}" for name, cell in table.iloc[row, :_SHOWN_CELLS].items())
                raise Refused(
                    f"The query differs from the model in row {count + row + 1:,} of {source} ({cells}): its "
                    f"{agrees.columns[output]} is {actual.iat[row, output]}, not {expected.iat[row, output]}. "
                    "If a category has a new spelling there, spell it as in training. Nothing was written."
                )
            count += len(rows)
            largest_gap = max(largest_gap, float(gaps.max(initial=0)))
        if not count:
            raise UserError(f"There are no rows in {source} to verify on. Add some, or leave out {option('verify')}.")
        return Agreement(source, count, largest_gap)

    def _run(self, table: pd.DataFrame) -> pd.DataFrame:
        present = {name.lower() for name in table}
        table = table.assign(**{name: None for name in self._query.form.keep if name.lower() not in present})
        columns = ", ".join(exp.to_identifier(name, quoted=True).sql("sqlite") for name in table)
        name = self._table.sql("sqlite")
        outputs = self._query.outputs
        try:
            with closing(sqlite3.connect(":memory:")) as database:
                # Not every build of SQLite has these.
                for function, code in {"EXP": math.exp, "LN": math.log, "FLOOR": _floor}.items():
                    database.create_function(function, 1, code, deterministic=True)
                if self._table.db.lower() not in ("", "main", "temp"):
                    database.execute("ATTACH ':memory:' AS ?", [self._table.db])
                database.execute(f"CREATE TABLE {name} ({columns})")
                places = ", ".join("?" * table.shape[1])
                database.executemany(f"INSERT INTO {name} VALUES ({places})", table.to_numpy(object).tolist())
                return pd.DataFrame([row[-len(outputs) :] for row in database.execute(self._text)], columns=outputs)
        except sqlite3.Error as error:
            raise Refused(
                f"SQLite cannot run the query, so it is not verified: {error}. Nothing was written."
            ) from None


def _floor(value: float) -> float:
    return value // 1


def _translated(query: Query) -> str:
    """Parse the query's text in its own dialect, and write it for SQLite."""
    try:
        tree = sqlglot.parse_one(query.text, read=query.form.dialect.sqlglot_name)
    except sqlglot.errors.SqlglotError:
        raise UserError(
            f"The query cannot be parsed. If {option('table')} is an SQL keyword, choose another name."
        ) from None
    stages = list(tree.find_all(exp.CTE))
    for stage in stages:
        stage.set("materialized", True)
    [table] = stages[0].find_all(exp.Table)
    table.replace(exp.table_(QueryForm.table, alias=table.alias))
    for text in list(tree.find_all(exp.National)):
        text.replace(exp.Literal.string(text.name))
    spell_for_sqlite(tree)
    return tree.sql("sqlite", comments=False, copy=False)
