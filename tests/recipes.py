"""Small raw tables with every awkward case, their recipes, and a naive twin that works row by row."""

import numpy as np
import pandas as pd
from dateutil.relativedelta import relativedelta

import creditlab

OUTCOME = """
outcome:
  table: performance.csv
  key: loan_id
  period: month
  bad: days_past_due >= 90
  indeterminate: days_past_due >= 60
  closed: balance = 0
  state: least(floor(days_past_due / 30), 4)
  horizon: 6months
"""
RECIPE = f"""
table: applications.csv
id: loan_id
as_of: applied
join:
  - {{table: customers.csv, key: customer_id}}
history:
  - table: earlier.csv
    key: customer_id
    known_at: closed
    within: 24months
    features:
      earlier_loans: count(*)
      mean_late: avg(days_between(due, paid))
      owed: sum(amount)
      latest_kind: last(kind)
      cards: sum(kind = 'CARD')
      months_since: months_between(max(closed), as_of)
      shortest: min(number(term))
{OUTCOME}"""
SNAPSHOTS = f"""
observe_every: 3months
history:
  - table: performance.csv
    key: loan_id
    known_at: month
    within: 6months
    features:
      worst: max(days_past_due)
{OUTCOME}"""
FEATURES = ["earlier_loans", "mean_late", "owed", "latest_kind", "cards", "months_since", "shortest"]


def awkward_tables(loans=300, seed=0):
    """Loans that cure, close, vanish, start bad, predate the table or have no rows; decisions on month ends."""
    rng = np.random.default_rng(seed)

    def days(count, first, span):
        return pd.Series(pd.Timestamp(first) + pd.to_timedelta(rng.integers(0, span, count), "D"))

    applied = days(loans, "2022-08-01", 800)
    applied = applied.mask(rng.random(loans) < 0.2, applied + pd.offsets.MonthEnd(0))
    customers = [f"C{number}" for number in range(loans // 2)]
    applications = pd.DataFrame({"loan_id": np.arange(loans) + 1001, "customer_id": rng.choice(customers, loans)})
    applications = applications.assign(applied=applied, income=(rng.lognormal(8, 1, loans)).round(2))
    earlier = pd.DataFrame(
        {"customer_id": rng.choice(customers, 2 * loans), "closed": days(2 * loans, "2019-06-01", 2200)}
    )
    earlier.loc[:20, ["customer_id", "closed"]] = applications.loc[:20, ["customer_id", "applied"]].to_numpy()
    earlier = earlier.drop_duplicates(ignore_index=True)
    count = len(earlier)
    earlier["due"] = earlier["closed"] - pd.Timedelta(days=60)
    earlier["paid"] = (earlier["due"] + pd.to_timedelta(rng.integers(-5, 50, count), "D")).mask(rng.random(count) < 0.1)
    earlier["amount"] = pd.Series(rng.integers(100, 900_000, count) / 100).mask(rng.random(count) < 0.1)
    earlier = earlier.assign(kind=rng.choice(["card", "car"], count), term=rng.choice(["6 months", "12 months"], count))
    earlier["closed"] = earlier["closed"].mask(rng.random(count) < 0.05)
    rows = []
    for loan, day in zip(applications["loan_id"], applied, strict=True):
        first, late = day + pd.offsets.MonthEnd(-5 if rng.random() < 0.15 else 0), 0
        for month in pd.date_range(first, "2024-12-31", freq="ME")[: 0 if rng.random() < 0.05 else None]:
            late = late + 30 if rng.random() < (0.7 if late else 0.12) else 0
            closes = rng.random() < 0.03
            if month >= pd.Timestamp("2023-01-31"):
                rows.append((loan, month, late, 0 if closes else 500))
            if closes or rng.random() < 0.02:
                break
    return {
        "applications": applications,
        "customers": pd.DataFrame(
            {"customer_id": customers[5:], "region": rng.choice(["north", "south"], len(customers) - 5)}
        ),
        "earlier": earlier,
        "performance": pd.DataFrame(rows, columns=["loan_id", "month", "days_past_due", "balance"]),
    }


def write_recipe(folder, tables, recipe=RECIPE, write=lambda frame, path: frame.to_csv(path, index=False)):
    for name, frame in tables.items():
        write(frame, folder / f"{name}.csv")
    (folder / "recipe.yaml").write_text(recipe, "utf-8")
    return folder / "recipe.yaml"


def built(folder, tables, recipe=RECIPE, **options):
    """The result of `sample`, and the rows that it wrote."""
    written = {"write": options.pop("write")} if "write" in options else {}
    result = creditlab.sample(write_recipe(folder, tables, recipe, **written), folder / "sample.parquet", **options)
    return result, pd.read_parquet(folder / "sample.parquet")


def months_later(day, months):
    moved = day + relativedelta(months=months)
    return moved + pd.offsets.MonthEnd(0) if day.is_month_end else moved


def naive_outcome(performance, loan, day, months=6, is_snapshot=False):
    """A loan's label, None if its window is not over, or why it is left out."""
    own = performance[performance["loan_id"] == loan].sort_values("month")
    before, end = own[own["month"] <= day], months_later(day, months)
    window = own[(own["month"] > day) & (own["month"] <= end)]
    if own.empty:
        return "not in performance.csv"
    if len(before) and before["days_past_due"].iloc[-1] >= 90:
        return "bad already"
    if is_snapshot and before["balance"].iloc[-1] == 0:
        return "closed already"
    if months_later(day, 3) < performance["month"].min():
        return "over 3 months before performance.csv starts"
    if end > performance["month"].max():
        return None
    if (window["days_past_due"] >= 90).any():
        return "bad"
    is_missed = ((performance["month"] > own["month"].iloc[-1]) & (performance["month"] <= end)).any()
    if window.empty or (is_missed and own["balance"].iloc[-1] != 0):
        return "vanished without closing"
    return "indeterminate" if (window["days_past_due"] >= 60).any() else "good"


def naive_features(earlier, customer, day):
    own = earlier[earlier["customer_id"] == customer]
    known = own[(own["closed"] < day) & (own["closed"] >= months_later(day, -24))].sort_values("closed")
    if known.empty:
        return dict.fromkeys(FEATURES, np.nan) | {"earlier_loans": 0, "latest_kind": None}
    since = relativedelta(day, known["closed"].max())
    return {
        "earlier_loans": len(known),
        "mean_late": (known["paid"] - known["due"]).dt.days.mean(),
        "owed": known["amount"].sum(min_count=1),
        "latest_kind": known["kind"].iloc[-1],
        "cards": (known["kind"] == "card").sum(),
        "months_since": 12 * since.years + since.months,
        "shortest": min(int(term.split()[0]) for term in known["term"]),
    }
