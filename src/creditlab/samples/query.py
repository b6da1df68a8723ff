"""A recipe as one query. DuckDB runs it, and it can be written for a warehouse instead."""

from collections.abc import Iterable
from enum import IntEnum

from ..data.schema.times import Duration
from ..scoring.formulas import nodes
from .engines import LATEST, Engine, KeyColumn, RecipeFormulas
from .plan import AS_OF, OUTCOME, HistoryPlan, Link, OutcomePlan, SamplePlan

LEFT_OUT = "cl_left_out"
UNSEEN_MONTHS = 3  # a loan cannot fall 90 days behind in fewer, so the table may start this much later


class LeftOut(IntEnum):
    """Why a row is not in the sample. The first reason that applies counts."""

    NO_PERFORMANCE = 1
    BAD_ALREADY = 2
    CLOSED_ALREADY = 3
    BEFORE_THE_TABLE = 4
    VANISHED = 5


class SampleQuery:
    """Writes the steps of the query. In them, d is a decision, h a row of its history and p one of its performance."""

    def __init__(self, plan: SamplePlan, engine: Engine) -> None:
        self._plan = plan
        self._engine = engine
        self._name = engine.name
        self._as_of = f"d.{engine.name(plan.as_of)}"
        self.decision_day = engine.day_of(self._as_of)
        # Each step keeps the columns that identify a decision, so that the last step can join them all.
        self._row_key = {f"cl_row_{n}": f"d.{engine.name(name)}" for n, name in enumerate(plan.row_key, start=1)}

    def statement(self) -> str:
        """Return the query of the sample's rows."""
        steps = self._steps() | {"cl_judged": self._judged()}
        columns = [f"d.{self._name(name)}" for name in self._plan.columns]
        return with_steps(steps, select(columns, "cl_judged d", f"WHERE {LEFT_OUT} IS NULL"))

    def every_row(self) -> str:
        """Return the query of all decisions, with why each is left out and with what each found in the other tables."""
        return with_steps(self._steps(), self._judged())

    def first_steps(self) -> dict[str, str]:
        """Return the steps up to `cl_decisions`, which has one row for each decision."""
        outcome = self._plan.outcome
        return (self._calendar(outcome) if outcome else {}) | {"cl_decisions": self._decisions()}

    def _steps(self) -> dict[str, str]:
        steps = self.first_steps()
        for n, history in enumerate(self._plan.histories, start=1):
            steps |= {f"cl_known_{n}": self._known(history), f"cl_history_{n}": self._summaries(history, n)}
        if self._plan.outcome:
            steps |= self._performance(self._plan.outcome)
        return steps

    def matches(self, link: Link, alias: str, ours: dict[str, str] | None = None) -> str:
        """Write the condition that ties a table's rows to the decisions, whose columns have the aliases `ours`."""
        tests = []
        for own, theirs in link.key:
            column = KeyColumn(ours[own] if ours else "d", self._plan.owners[own], own)
            tests.append(self._engine.same_key(column, KeyColumn(alias, link.table, theirs)))
        return " AND ".join(tests)

    def formulas(self, link: Link, alias: str) -> RecipeFormulas:
        columns = {name: f"{alias}.{self._name(name)}" for name in link.table.readers}
        return RecipeFormulas(self._engine, link.table, columns | {AS_OF: AS_OF})

    def _calendar(self, outcome: OutcomePlan) -> dict[str, str]:
        period = self._engine.day_of(f"p.{self._name(outcome.period)}")
        distinct = f"(SELECT DISTINCT {period} AS cl_period FROM {self._engine.table(outcome.table)} p) periods"
        with_next = ["cl_period", "LEAD(cl_period) OVER (ORDER BY cl_period) AS cl_next"]
        return {
            "cl_periods": select(with_next, distinct, "WHERE cl_period IS NOT NULL"),
            "cl_span": select(["MIN(cl_period) AS cl_first", "MAX(cl_period) AS cl_last"], "cl_periods"),
        }

    def _decisions(self) -> str:
        plan, engine = self._plan, self._engine
        aliases = {plan.base: "d"} | {join.table: f"j{n}" for n, join in enumerate(plan.joins, start=1)}
        ours = {name: aliases[table] for name, table in plan.owners.items()}
        columns = [column for name, alias in ours.items() for column in self._carried(alias, name)]
        clauses = []
        for n, join in enumerate(plan.joins, start=1):
            clauses.append(f"LEFT JOIN {engine.table(join.table)} j{n} ON {self.matches(join, f'j{n}', ours)}")
            columns.append(f"{flag(f'j{n}.{self._name(join.key[0][1])} IS NULL')} AS cl_unmatched_{n}")
        if every := plan.recipe.observe_every:
            month = engine.month_count(self._as_of)
            since = f"({month} - {engine.month_count('cl_first')})"
            on_the_grid = f"{since} = {every} * FLOOR({since} / {every}.0)"
            is_latest = f"{month} = {engine.month_count('cl_last')}"
            clauses += ["CROSS JOIN cl_span", f"WHERE {on_the_grid if plan.labels else is_latest}"]
        return select(columns, f"{engine.table(plan.base)} d", *clauses)

    def _known(self, history: HistoryPlan) -> str:
        """Select the rows of a history that were known strictly before each decision."""
        engine, known_at = self._engine, f"h.{self._name(history.known_at)}"
        if months := history.months_of_a_row:
            was_known = f"{engine.shifted(known_at, Duration(months=months))} <= {self.decision_day}"
        elif history.known_at in history.table.times:
            # Midnight stands for a day without a time, which may have been after the decision.
            day = engine.day_of(known_at)
            was_known = f"{known_at} < {self._as_of} AND ({known_at} > {day} OR {day} < {self.decision_day})"
        else:
            was_known = f"{known_at} < {self.decision_day}"
        tests = [self.matches(history, "h"), was_known]
        if history.within:
            tests.append(f"{known_at} >= {engine.shifted(self.decision_day, history.within, -1)}")
        rank = "1"
        if any(node[0] == "last" for tree in history.features.values() for node in nodes(tree)):
            rank = f"RANK() OVER (PARTITION BY {', '.join(self._row_key.values())} ORDER BY {known_at} DESC)"
        columns = [
            *self._keyed(),
            f"{self._as_of} AS {AS_OF}",
            f"CASE WHEN {known_at} IS NOT NULL THEN {rank} END AS {LATEST}",
            *(f"h.{self._name(name)}" for name in history.table.readers),
        ]
        join = f"LEFT JOIN {engine.table(history.table)} h ON " + "\n    AND ".join(tests)
        return select(columns, "cl_decisions d", join)

    def _summaries(self, history: HistoryPlan, n: int) -> str:
        formulas = self.formulas(history, "h")
        columns = [*self._row_key, f"COUNT({LATEST}) AS cl_rows_{n}"]
        for k, name in enumerate(history.other_dates, start=1):
            is_later = f"{self._engine.day_of(f'h.{self._name(name)}')} > {self._engine.day_of(AS_OF)}"
            columns.append(f"MAX({flag(is_later)}) AS cl_later_{n}_{k}")
        columns += [f"{formulas.value_sql(tree)} AS {self._name(name)}" for name, tree in history.features.items()]
        return select(columns, f"cl_known_{n} h", f"GROUP BY {', '.join([*self._row_key, AS_OF])}")

    def _performance(self, outcome: OutcomePlan) -> dict[str, str]:
        """Select each decision's window, and then what its loan did before, within and after it."""
        formulas, period = self.formulas(outcome, "p"), self._engine.day_of(f"p.{self._name(outcome.period)}")
        holds = {name: formulas.test_sql(tree) for name, tree in outcome.trees.items() if name != "state"}
        holds = {"indeterminate": "1 = 0", "closed": "1 = 0"} | holds
        window = [
            *self._keyed(),
            *(column for name in self._plan.loan_key for column in self._carried("d", name)),
            f"{self.decision_day} AS cl_start",
            f"{self._engine.shifted(self.decision_day, outcome.horizon)} AS cl_end",
        ]
        before, within = f"{period} <= cl_start", f"{period} > cl_start AND {period} <= cl_end"

        def latest(*tests: str) -> str:
            return f"MAX(CASE WHEN {' AND '.join(tests)} THEN {period} END)"

        summaries = {
            "cl_final": f"MAX({period})",
            "cl_final_closed": latest(holds["closed"]),
            "cl_before": latest(before),
            "cl_bad_before": latest(before, holds["bad"]),
            "cl_seen": latest(within),
            "cl_bad": latest(within, holds["bad"]),
            "cl_indeterminate": latest(within, holds["indeterminate"]),
        }
        if self._plan.recipe.observe_every:
            summaries["cl_closed_before"] = latest(before, holds["closed"])
        kept = [*self._row_key, "cl_start", "cl_end"]
        return {
            "cl_windows": select(window, "cl_decisions d"),
            "cl_performance": select(
                [*kept, *(f"{summary} AS {name}" for name, summary in summaries.items())],
                "cl_windows d",
                f"JOIN {self._engine.table(outcome.table)} p ON {self.matches(outcome, 'p')}",
                f"GROUP BY {', '.join(kept)}",
            ),
        }

    def _judged(self) -> str:
        plan = self._plan
        columns = ["d.*"]
        clauses = []
        for n, history in enumerate(plan.histories, start=1):
            counts = [f"cl_rows_{n}", *(f"cl_later_{n}_{k + 1}" for k in range(len(history.other_dates)))]
            columns += [f"h{n}.{name}" for name in (*map(self._name, history.features), *counts)]
            clauses.append(f"JOIN cl_history_{n} h{n} ON {self._same_row(f'h{n}')}")
        if not plan.outcome:
            return select([*columns, f"NULLIF(0, 0) AS {LEFT_OUT}"], "cl_decisions d", *clauses)
        if plan.labels:
            labels = {
                "cl_end > cl_last": "NULL",  # even if it is bad already, since early outcomes are a biased sample
                "cl_bad IS NOT NULL": "'bad'",
                "cl_indeterminate IS NOT NULL": "'indeterminate'",
            }
            columns.append(f"{_case(labels, otherwise=repr('good'))} AS {self._name(OUTCOME)}")
        clauses += [
            f"LEFT JOIN cl_performance p ON {self._same_row('p')}",
            "LEFT JOIN cl_periods ON cl_period = cl_final",
            "CROSS JOIN cl_span",
        ]
        return select([*columns, f"{_case(self._reasons())} AS {LEFT_OUT}"], "cl_decisions d", *clauses)

    def _reasons(self) -> dict[str, object]:
        reasons: dict[str, object] = {
            "cl_final IS NULL": LeftOut.NO_PERFORMANCE.value,
            "cl_bad_before = cl_before": LeftOut.BAD_ALREADY.value,
        }
        if self._plan.recipe.observe_every:
            reasons["cl_closed_before = cl_before"] = LeftOut.CLOSED_ALREADY.value
        if self._plan.labels:
            reasons[self.starts_too_early("cl_start")] = LeftOut.BEFORE_THE_TABLE.value
            reasons["cl_end > cl_last OR cl_bad IS NOT NULL"] = "NULL"
            reasons["cl_seen IS NULL"] = LeftOut.VANISHED.value
            reasons["cl_final_closed = cl_final"] = "NULL"
            reasons["cl_next <= cl_end"] = LeftOut.VANISHED.value
        return reasons

    def starts_too_early(self, day: str) -> str:
        """Test whether a loan's first months are before the performance table, which then has only the survivors."""
        return f"{self._engine.shifted(day, Duration(months=UNSEEN_MONTHS))} < cl_first"

    def _carried(self, alias: str, name: str) -> list[str]:
        return [
            f"{alias}.{self._name(name)}",
            *self._engine.matched_keys(KeyColumn(alias, self._plan.owners[name], name)),
        ]

    def _keyed(self) -> list[str]:
        return [f"{column} AS {name}" for name, column in self._row_key.items()]

    def _same_row(self, alias: str) -> str:
        return " AND ".join(f"{alias}.{name} = {column}" for name, column in self._row_key.items())


def select(columns: Iterable[str], source: str, *clauses: str) -> str:
    listed = ",\n    ".join(columns)
    return "\n  ".join([f"  SELECT\n    {listed}", f"FROM {source}", *clauses])


def with_steps(steps: dict[str, str], last: str) -> str:
    return "WITH " + ",\n".join(f"{name} AS (\n{step}\n)" for name, step in steps.items()) + f"\n{last}"


def flag(test: str) -> str:
    return f"CASE WHEN {test} THEN 1 ELSE 0 END"


def _case(whens: dict[str, object] | dict[str, str], otherwise: str = "NULL") -> str:
    lines = [*(f"WHEN {test} THEN {value}" for test, value in whens.items()), f"ELSE {otherwise}"]
    return "CASE" + "".join(f"\n      {line}" for line in lines) + "\n    END"
