"""Vintage curves, roll rates and cure rates, counted in DuckDB from a recipe's performance table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import UserError
from .database import Database, quoted
from .engines import KeyColumn
from .integrity import load_tables, require_one_row_a_period
from .plan import SamplePlan
from .query import SampleQuery, select, with_steps

BAD, CLOSED = "bad", "closed"
_MOST_STATES = 30
_MOST_MONTHLY_COHORTS = 12
_MOST_QUARTERLY_COHORTS = 24


@dataclass(frozen=True)
class VintageCounts:
    """What a recipe's loans did."""

    loans: pd.DataFrame  # `count` by first `month` of the cohort, months `observed`, and month on book of `first_bad`
    rolls: pd.DataFrame  # `count` by `state` and `next`, which is a state, bad or closed
    cures: pd.DataFrame  # by `state`: the `loans` that entered it, how many were `cured`, and how many were `bad` there
    not_followed: int  # the rows that have no performance, or whose loan started before the table or was bad by then

    def curves(self) -> pd.DataFrame:
        """Return `cohort`, `loans`, `month_on_book` and `ever_bad`, for each month that all its loans have reached."""
        months = pd.PeriodIndex(self.loans["month"], freq="M")
        size = "M" if months.nunique() <= _MOST_MONTHLY_COHORTS else "Q"
        size = size if months.asfreq(size).nunique() <= _MOST_QUARTERLY_COHORTS else "Y"
        rows = []
        for cohort, own in self.loans.groupby(months.asfreq(size).astype(str)):
            reached = np.arange(1, own["observed"].min() + 1)
            total = int(own["count"].sum())
            rows += [(cohort, total, int(month), bad_by(own, month) / total) for month in reached]
        return pd.DataFrame(rows, columns=["cohort", "loans", "month_on_book", "ever_bad"])


def bad_by(loans: pd.DataFrame, month: int) -> int:
    """Return how many of `VintageCounts.loans` were ever bad by a month on book."""
    return int(loans.loc[loans["first_bad"] <= month, "count"].sum())


def count_vintages(database: Database, plan: SamplePlan) -> VintageCounts:
    counter = _Counter(database, plan)
    loans = counter.loans()
    followed = loans.pop("is_followed")
    if not followed.any():
        raise UserError("No loan can be followed from its start. Check the outcome's key and period.")
    return VintageCounts(loans[followed], counter.rolls(), counter.cures(), int(loans.loc[~followed, "count"].sum()))


class _Counter:
    def __init__(self, database: Database, plan: SamplePlan) -> None:
        assert plan.outcome is not None
        self._database, self._plan, self._outcome = database, plan, plan.outcome
        self._engine = load_tables(database, plan)
        require_one_row_a_period(database, self._engine, plan)
        self._query = SampleQuery(plan, self._engine)
        formulas, trees = self._query.formulas(plan.outcome, "p"), plan.outcome.trees
        holds = {
            name: formulas.test_sql(trees[name]) if name in trees else "false"
            for name in (BAD, CLOSED, "indeterminate")
        }
        self._is_bad, self._is_closed = holds[BAD], f"COALESCE({holds[CLOSED]}, false)"
        # Without a formula, the states are: up to date, indeterminate, and bad.
        usual = f"CASE WHEN {holds[BAD]} THEN 2 WHEN {holds['indeterminate']} THEN 1 ELSE 0 END"
        keys = [self._engine.key(KeyColumn("p", plan.outcome.table, name)) for _, name in plan.outcome.key]
        self._period = f"p.{quoted(plan.outcome.period)}"
        columns = [
            f"({', '.join(keys)}) AS loan",
            f"{self._period} AS period",
            f"{formulas.value_sql(trees['state']) if 'state' in trees else usual} AS state",
            f"COALESCE({holds[BAD]}, false) AS is_bad",
            f"{self._is_closed} AS is_closed",
        ]
        known = " AND ".join(f"{key} IS NOT NULL" for key in keys)
        database.run(f"CREATE TABLE cl_months AS {select(columns, f'{plan.outcome.table.alias} p', f'WHERE {known}')}")
        database.run("""
            CREATE TABLE cl_loans AS SELECT loan, MIN(period) AS first_row, MIN(period) FILTER (is_bad) AS first_bad,
              CASE WHEN NOT ARG_MAX(is_closed, period) THEN MAX(period) END AS last_open
            FROM cl_months GROUP BY loan
        """)
        states, self._best = database.row("SELECT COUNT(DISTINCT state), MIN(state) FROM cl_months")
        if not 0 < states <= _MOST_STATES:
            raise UserError(
                f"The outcome's state has {states:,} values, and roll rates need from 1 to {_MOST_STATES}. Make bands, "
                "as in least(floor(days_past_due / 30), 4)."
            )

    def loans(self) -> pd.DataFrame:
        """Count the loans by cohort. A month on book ends where an outcome window of so many months would."""
        query, steps = self._query, self._query.first_steps()
        if self._plan.recipe.observe_every:
            # The age of a loan in the table's first period is not known.
            columns = ["first_row AS start", "first_bad", "last_open", "first_row > cl_first AS is_followed"]
            starts = select(columns, "cl_loans, cl_span")
        else:
            day, period = query.decision_day, self._period
            latest_before = f"MAX({period}) FILTER ({period} <= {day})"
            was_bad = f"COALESCE({latest_before} = MAX({period}) FILTER ({period} <= {day} AND {self._is_bad}), false)"
            starts = select(
                [
                    f"{day} AS start",
                    f"MIN({period}) FILTER ({period} > {day} AND {self._is_bad}) AS first_bad",
                    f"CASE WHEN NOT ARG_MAX({self._is_closed}, {period}) THEN MAX({period}) END AS last_open",
                    f"COUNT({period}) > 0 AND NOT {was_bad} AND NOT {query.starts_too_early(day)} AS is_followed",
                ],
                "cl_decisions d CROSS JOIN cl_span",
                f"LEFT JOIN {self._outcome.table.alias} p ON {query.matches(self._outcome, 'p')}",
                f"GROUP BY d.{quoted(self._plan.row_key[0])}, {day}, cl_first",
            )
        columns = [
            "DATE_TRUNC('month', start) AS month",
            f"{self._months('cl_last')} - CAST({_ending_day('cl_last')} > DAY(cl_last) AS INTEGER) AS observed",
            f"{self._month_on_book('first_bad')} AS first_bad",
            f"{self._month_on_book('last_open')} AS last_open",
            "is_followed",
            "COUNT(*) AS count",
        ]
        counts = with_steps(steps | {"cl_starts": starts}, select(columns, "cl_starts, cl_span", "GROUP BY ALL"))
        loans = self._database.frame(counts).astype({"first_bad": float, "last_open": float})
        # A table that drops open loans at some age would look as if no older loan defaulted.
        oldest_open = loans.pop("last_open").where(loans["first_bad"].isna()).max()
        return loans.assign(observed=loans["observed"].clip(upper=oldest_open).astype(int))

    def _month_on_book(self, day: str) -> str:
        return f"{self._months(day)} + CAST(DAY({day}) > {_ending_day(day)} AS INTEGER)"

    def _months(self, day: str) -> str:
        return f"{self._engine.month_count(day)} - {self._engine.month_count('start')}"

    def rolls(self) -> pd.DataFrame:
        """Count the moves from one period to the next, up to a loan's first bad row. A gap in its rows is no move."""
        return self._database.frame(f"""
            WITH moves AS (
              SELECT state, is_closed, period, first_bad, LEAD(period) OVER later - period AS days,
                LEAD(CASE WHEN is_bad THEN -1 WHEN is_closed THEN -2 ELSE 0 END) OVER later AS exit,
                LEAD(state) OVER later AS next
              FROM cl_months JOIN cl_loans USING (loan)
              WHERE first_bad IS NULL OR period <= first_bad
              WINDOW later AS (PARTITION BY loan ORDER BY period)
            ),
            counts AS (
              SELECT state, days, COUNT(*) AS count,
                CASE exit WHEN -1 THEN '{BAD}' WHEN -2 THEN '{CLOSED}'
                  ELSE FORMAT('{{:g}}', CAST(next AS DOUBLE)) END AS next
              FROM moves WHERE NOT is_closed AND days IS NOT NULL AND state IS NOT NULL GROUP BY ALL
            ),
            usual AS (SELECT days AS usual_days FROM counts GROUP BY days ORDER BY SUM(count) DESC, days LIMIT 1)
            SELECT CAST(state AS DOUBLE) AS state, next, CAST(SUM(count) AS BIGINT) AS count FROM counts, usual
            WHERE days <= 1.5 * usual_days AND next IS NOT NULL GROUP BY ALL ORDER BY ALL
        """)

    def cures(self) -> pd.DataFrame:
        """Follow each loan for one horizon from its first row in each state of arrears, if the table is that long.

        It is cured if it is open in the best state again, or closes without ever being bad. A write-off is no cure.
        """
        end = self._engine.shifted("entered", self._outcome.horizon)
        return self._database.frame(f"""
            WITH entries AS (
              SELECT loan, state, MIN(period) AS entered, ARG_MIN(is_bad, period) AS was_bad
              FROM cl_months WHERE state > {self._best} AND NOT is_closed GROUP BY ALL
            ),
            followed AS (
              SELECT e.loan, e.state, was_bad, BOOL_OR(
                CASE WHEN m.is_closed THEN first_bad IS NULL OR first_bad > m.period
                ELSE m.state = {self._best} AND NOT m.is_bad END
              ) AS is_cured
              FROM entries e JOIN cl_loans USING (loan)
              LEFT JOIN cl_months m ON m.loan = e.loan AND m.period > entered AND m.period <= {end}
              WHERE {end} <= (SELECT MAX(period) FROM cl_months) GROUP BY ALL
            )
            SELECT CAST(state AS DOUBLE) AS state, COUNT(*) AS loans, COUNT(*) FILTER (is_cured) AS cured,
              COUNT(*) FILTER (was_bad) AS bad
            FROM followed GROUP BY ALL ORDER BY ALL
        """)


def _ending_day(day: str) -> str:
    """Write the day of that date's month on which a whole month since `start` ends."""
    return (
        f"CASE WHEN start = LAST_DAY(start) THEN DAY(LAST_DAY({day})) ELSE LEAST(DAY(start), DAY(LAST_DAY({day}))) END"
    )
