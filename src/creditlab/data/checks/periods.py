"""The check for a time-to-event table whose rows are periods, but would be read as separate loans."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...tasks import Survival
from ..dataset import Dataset
from .customers import repeating_codes
from .finding import SEVERE, Finding

_NEARLY_ALL = 0.9
_MOST_STEPS = 0.8  # a history may lack some periods
_STEP_TOLERANCE = 0.15  # months differ in their number of days
_LEAST_HISTORIES = 5  # that have an event
_CHANCE = 1e-9


def period_rows(dataset: Dataset) -> Iterator[Finding]:
    """Find a column whose rows with one value are the periods of one loan.

    It describes the file's layout, and a random split cuts the histories apart, so the test rows count too.
    """
    if not isinstance(dataset.task, Survival) or dataset.task.age:
        return
    table = dataset.table
    for name, codes in _identifying_columns(dataset):
        if _are_histories(codes, table.y[:, 0], table.y[:, 1] > 0):
            time = table.data.event_time
            message = (
                f"The data has one row for each loan and period: rows with the same '{name}' count up in '{time}' "
                "until the event. Each row would be taken as a separate loan, so the risk would be wrong. "
                f"Use model=hazard, with the loan's column in data.id and '{time}' counting every period in steps of "
                f"1. Or keep one row for each loan, with its last '{time}', its outcome and its features at the start."
            )
            yield Finding(SEVERE, name, message)
            return


def _identifying_columns(dataset: Dataset) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the name and row codes of each column that could identify a loan, the likeliest first."""
    if dataset.metadata.groups is not None:
        yield str(dataset.table.data.group), dataset.metadata.groups
    for kind in sorted(dataset.table.kinds, key=lambda kind: kind.kind not in ("id", "identifier")):
        if (codes := repeating_codes(dataset, kind.name, kind.kind)) is not None:
            yield kind.name, codes


def _are_histories(codes: np.ndarray, times: np.ndarray, events: np.ndarray) -> bool:
    """Return whether the rows with one code are one loan's history, and not a customer's separate loans.

    In a history, no time repeats and no row without the event follows one with it. Separate loans can look like that
    too, so the times must also rise in equal steps, or the events must come last far more often than by chance.
    """
    rows = pd.DataFrame({"code": codes, "time": times, "event": events.astype(int)})
    rows = rows[rows["code"].duplicated(keep=False)].sort_values(["code", "time"])
    if len(rows) < len(codes) / 2:
        return False
    changes = rows.groupby("code").diff().dropna()
    with_event = rows.loc[rows["event"] == 1, "code"].nunique()
    recovered = rows.loc[changes.index[changes["event"] < 0], "code"].nunique()
    steps = changes["time"]
    if with_event < _LEAST_HISTORIES or min(1 - recovered / with_event, (steps > 0).mean()) < _NEARLY_ALL:
        return False
    if np.isclose(steps, steps.median(), rtol=_STEP_TOLERANCE).mean() >= _MOST_STEPS:
        return True
    return _log_chance_of_events_last(rows) < np.log(_CHANCE)


def _log_chance_of_events_last(rows: pd.DataFrame) -> float:
    """Return the log of the probability that separate loans without the event all end before their code's event."""
    censored = rows[rows["event"] == 0]
    first_event = rows[rows["event"] == 1].groupby("code")["time"].min()
    limits = censored["code"].map(first_event).dropna()
    return float(np.log((np.searchsorted(np.sort(censored["time"]), limits, "right") + 1) / (len(censored) + 1)).sum())
