"""Running a recipe's query, and counting what became of its rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..data.files.grid import rows_at_once
from ..data.waterfall import WaterfallStep
from ..display.formats import counted
from ..errors import UserError, listing
from .database import Database, literal, quoted
from .integrity import load_tables, require_one_row_a_period
from .plan import OUTCOME, SamplePlan
from .query import LEFT_OUT, UNSEEN_MONTHS, LeftOut, SampleQuery

_ROWS = "cl_every_row"
_KEPT = f"{_ROWS} WHERE {LEFT_OUT} IS NULL"
_WHOLE = "-?(0|[1-9][0-9]{0,14})"


@dataclass(frozen=True)
class SampleCounts:
    rows: int
    outcomes: dict[str, int]  # by label, with "blank" for those that are not known yet; empty without outcomes
    waterfall: list[WaterfallStep]
    unmatched: list[dict[str, object]]  # the table, its part in the recipe, and the rows that found nothing in it
    notes: list[str]
    warnings: list[str]


class BuiltSample:
    """A sample in the temporary database."""

    def __init__(self, database: Database, plan: SamplePlan) -> None:
        self._database = database
        self._plan = plan
        engine = load_tables(database, plan)
        if plan.recipe.observe_every:
            require_one_row_a_period(database, engine, plan)
        database.run(f"CREATE TABLE {_ROWS} AS {SampleQuery(plan, engine).every_row()}")
        self.counts = self._count()

    def write_parquet(self, path: Path) -> None:
        self._database.run("SET preserve_insertion_order = true")
        self._database.run(f"COPY ({self._ordered(as_text=False)}) TO {literal(path)} (FORMAT parquet)")

    def chunks(self, as_text: bool) -> Iterator[pd.DataFrame]:
        """Yield the rows in order of time."""
        self._database.run("SET preserve_insertion_order = true")
        result = self._database.connection.sql(self._ordered(as_text))
        batches: Any = result.to_arrow_reader(rows_at_once(len(self._plan.columns)))
        for batch in batches:
            yield batch.to_pandas(integer_object_nulls=True)

    def _ordered(self, as_text: bool) -> str:
        columns = []
        for name, narrower in self._narrower_types(numbers_only=as_text).items():
            value = f"CAST({quoted(name)} AS {narrower})" if narrower else quoted(name)
            columns.append(f"CAST({value} AS VARCHAR) AS {quoted(name)}" if as_text else f"{value} AS {quoted(name)}")
        order = ", ".join(f"{_ROWS}.{quoted(name)}" for name in dict.fromkeys([self._plan.as_of, *self._plan.row_key]))
        return f"SELECT {', '.join(columns)} FROM {_KEPT} ORDER BY {order}"

    def _narrower_types(self, numbers_only: bool) -> dict[str, str | None]:
        """Return the numeric type that holds each column without loss, or None. A code such as 007 stays text."""
        types, tests = self._database.types(_ROWS), []
        for name in self._plan.columns:
            cell = quoted(name)
            if types[name] == "DOUBLE":
                tests.append(f"CASE WHEN BOOL_AND({cell} = FLOOR({cell}) AND ABS({cell}) < 1e15) THEN 'BIGINT' END")
            elif types[name] == "VARCHAR" and not numbers_only:
                patterns = {"BIGINT": _WHOLE, "DOUBLE": rf"{_WHOLE}(\.[0-9]+)?"}
                whens = [
                    f"WHEN BOOL_AND(REGEXP_FULL_MATCH({cell}, '{one}')) THEN '{kind}'" for kind, one in patterns.items()
                ]
                tests.append(f"CASE {' '.join(whens)} END")
            else:
                tests.append("MAX(NULL)")
        return dict(zip(self._plan.columns, self._database.row(f"SELECT {', '.join(tests)} FROM {_KEPT}"), strict=True))

    def _count(self) -> SampleCounts:
        plan = self._plan
        label = quoted(OUTCOME) if plan.labels else "NULL"
        groups = self._database.rows(f"SELECT {LEFT_OUT}, {label}, COUNT(*) FROM {_ROWS} GROUP BY ALL")
        kept = {outcome or "blank": count for reason, outcome, count in groups if reason is None}
        left_out = {reason: sum(count for why, _, count in groups if why == reason) for reason in LeftOut}
        waterfall = self._waterfall(kept, left_out)
        if not kept:
            steps = listing(f"{step.left_out:,} {step.step}" for step in waterfall[1:])
            raise UserError(f"The recipe leaves no row. Left out: {steps}. Check the outcome's key and period.")
        unmatched = self._unmatched()
        return SampleCounts(
            rows=sum(kept.values()),
            outcomes={name: kept.get(name, 0) for name in ("good", "bad", "indeterminate", "blank") if plan.labels},
            waterfall=waterfall,
            unmatched=unmatched,
            notes=[*self._notes(unmatched)],
            warnings=[*self._warnings(sum(kept.values()), unmatched, left_out)],
        )

    def _waterfall(self, kept: dict[str, int], left_out: dict[LeftOut, int]) -> list[WaterfallStep]:
        """Return the steps. Rows that are left out have no outcome, so the bad rate is the same after each."""
        plan = self._plan
        judged = kept.get("bad", 0) + kept.get("good", 0)
        bad_rate = kept.get("bad", 0) / judged if judged else None
        rows = sum(kept.values()) + sum(left_out.values())
        first = f"snapshots of {plan.base.name}" if plan.recipe.observe_every else plan.base.name
        steps = [WaterfallStep(first, None, rows, bad_rate)]
        table = plan.outcome.table.name if plan.outcome else ""
        words = {
            LeftOut.NO_PERFORMANCE: f"not in {table}",
            LeftOut.BAD_ALREADY: "bad already",
            LeftOut.CLOSED_ALREADY: "closed already",
            LeftOut.BEFORE_THE_TABLE: f"over {UNSEEN_MONTHS} months before {table} starts",
            LeftOut.VANISHED: "vanished without closing",
        }
        for reason, count in left_out.items():
            if count:
                rows -= count
                steps.append(WaterfallStep(words[reason], count, rows, bad_rate))
        return steps

    def _unmatched(self) -> list[dict[str, object]]:
        plan = self._plan
        tests = [(one.table.name, "join", f"cl_unmatched_{n} = 1") for n, one in enumerate(plan.joins, start=1)]
        tests += [(one.table.name, "history", f"cl_rows_{n} = 0") for n, one in enumerate(plan.histories, start=1)]
        return [{"table": name, "part": part, "rows": self._rows_where(test)} for name, part, test in tests]

    def _rows_where(self, test: str) -> int:
        return self._database.row(f"SELECT COUNT(*) FROM {_KEPT} AND {test}")[0]

    def _notes(self, unmatched: list[dict[str, object]]) -> Iterator[str]:
        for table in self._plan.tables:
            yield from (f"{table.name}: {note}" for note in table.request.notes)
        for history in self._plan.histories:
            if history.months_of_a_row:
                yield f"'{history.known_at}' names no day, so a row counts only once its period is over."
        for one in unmatched:
            if one["rows"]:
                lack = "no match in {}, so its columns are blank" if one["part"] == "join" else "no earlier row in {}"
                yield f"Rows with {lack.format(one['table'])}: {one['rows']:,}."

    def _warnings(self, rows: int, unmatched: list[dict[str, object]], left_out: dict[LeftOut, int]) -> Iterator[str]:
        plan = self._plan
        for one in unmatched:
            if one["rows"] == rows > 1:
                yield f"No row found anything in {one['table']}. Check that both tables write the key in the same way."
        if left_out[LeftOut.VANISHED] and plan.outcome and "closed" not in plan.outcome.trees:
            yield (
                f"{counted(left_out[LeftOut.VANISHED], 'row')} left the table early. If those loans were repaid, the "
                "bad rate is too high. Say how to recognise a repaid loan in the outcome's 'closed'."
            )
        for n, history in enumerate(plan.histories, start=1):
            for k, name in enumerate(history.other_dates, start=1):
                if later := self._rows_where(f"cl_later_{n}_{k} = 1"):
                    yield (
                        f"For {counted(later, 'row')}, a feature uses a '{name}' of {history.table.name} that is after "
                        "the decision. A due date may be. If it was not known then, name a later column in known_at."
                    )
