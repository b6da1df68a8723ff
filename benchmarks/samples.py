"""`creditlab sample` against a hand-written DuckDB query of the same sample, as whole processes.

The parts are sizes, in millions of loan-months.
"""

import sys
from pathlib import Path

import duckdb

from .common import CREDITLAB, empty_folder, process, show

_MONTHS = 25
_TABLES = {
    "applications": """
        SELECT 10000000 + i AS loan_id, 'C' || (HASH(i, 1) % {loans}) AS customer_id,
          DATE '2020-01-01' + CAST(HASH(i, 2) % 1460 AS INTEGER) AS applied,
          CAST(1000 + HASH(i, 3) % 30000 AS INTEGER) AS amount, ['car', 'home', 'other'][1 + i % 3] AS purpose
        FROM RANGE({loans}) loans(i)""",
    "earlier": """
        SELECT 'C' || (HASH(i, 4) % {loans}) AS customer_id, CAST(HASH(i, 5) % 60 AS INTEGER) AS days_late,
          DATE '2017-01-01' + CAST(HASH(i, 6) % 2500 AS INTEGER) AS closed
        FROM RANGE(2 * {loans}) loans(i)""",
    "performance": f"""
        SELECT loan_id, LAST_DAY(applied + 1 + TO_MONTHS(CAST(age AS INTEGER))) AS month,
          CASE WHEN HASH(loan_id, age) % 200 = 0 THEN 90 ELSE 0 END AS days_past_due,
          amount * ({_MONTHS - 1} - age) // {_MONTHS} AS balance
        FROM applications, RANGE({_MONTHS}) ages(age)""",
}
_RECIPE = """
table: applications.{form}
id: loan_id
as_of: applied
history:
  - table: earlier.{form}
    key: customer_id
    known_at: closed
    features:
      earlier_loans: count(*)
      mean_days_late: avg(days_late)
outcome:
  table: performance.{form}
  key: loan_id
  period: month
  bad: days_past_due >= 90
  closed: balance = 0
  horizon: 12months
"""
# It trusts its tables: it checks no key, and counts no row that it leaves out.
_BY_HAND = """
COPY (
  WITH applications AS (
    SELECT *, CASE WHEN applied = LAST_DAY(applied) THEN LAST_DAY(applied + INTERVAL 12 MONTH)
      ELSE CAST(applied + INTERVAL 12 MONTH AS DATE) END AS window_end
    FROM 'applications.{form}'
  ),
  history AS (
    SELECT loan_id, COUNT(closed) AS earlier_loans, AVG(days_late) AS mean_days_late
    FROM applications a LEFT JOIN 'earlier.{form}' e ON e.customer_id = a.customer_id AND closed < applied GROUP BY ALL
  ),
  outcomes AS (
    SELECT loan_id, BOOL_OR(days_past_due >= 90 AND month > applied AND month <= window_end) AS is_bad,
      MAX(month) AS last_row, ARG_MAX(balance, month) = 0 AS is_closed
    FROM applications JOIN 'performance.{form}' USING (loan_id) GROUP BY ALL
  )
  SELECT a.* EXCLUDE (window_end), earlier_loans, mean_days_late,
    CASE WHEN window_end > (SELECT MAX(last_row) FROM outcomes) THEN NULL
      WHEN is_bad THEN 'bad' ELSE 'good' END AS outcome
  FROM applications a JOIN history USING (loan_id) JOIN outcomes USING (loan_id)
  WHERE is_bad OR is_closed OR last_row >= window_end ORDER BY applied, loan_id
) TO 'by_hand.parquet'
"""
_RUN_QUERY = "import duckdb, sys; duckdb.sql(sys.argv[1])"
_ROUNDED = "SELECT * REPLACE (ROUND(mean_days_late, 8) AS mean_days_late) FROM '{}.parquet'"


def write_tables(millions: float) -> None:
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        for name, query in _TABLES.items():
            database.execute(f"CREATE VIEW {name} AS {query.format(loans=int(1e6 * millions / _MONTHS))}")
            for form in ("csv", "parquet"):
                database.execute(f"COPY {name} TO '{name}.{form}'")


def measure(form: str) -> dict[str, object]:
    Path("recipe.yaml").write_text(_RECIPE.format(form=form))
    by_hand = process(sys.executable, "-c", _RUN_QUERY, _BY_HAND.format(form=form), memory=True)
    ours = process(*CREDITLAB, "sample", "recipe.yaml", "-o", "ours.parquet", memory=True)
    first, second = _ROUNDED.format("ours"), _ROUNDED.format("by_hand")
    [(differing,)] = duckdb.sql(
        f"SELECT COUNT(*) FROM (({first} EXCEPT {second}) UNION ALL ({second} EXCEPT {first}))"
    ).fetchall()
    return {
        "files": form,
        "seconds": ours.seconds,
        "by hand": by_hand.seconds,
        "ratio": ours.seconds / by_hand.seconds,
        "MB": ours.megabytes,
        "MB by hand": by_hand.megabytes,
        "rows that differ": differing,
    }


def main(*sizes: str) -> None:
    for millions in map(float, sizes or (12.5, 25, 50)):
        with empty_folder():
            write_tables(millions)
            show([{"million loan-months": millions, **measure(form)} for form in ("csv", "parquet")])
