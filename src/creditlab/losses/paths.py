"""Each loan's chance of default and its loss given default, month after month in one scenario."""

from collections.abc import Iterator
from itertools import count
from typing import cast

import numpy as np

from ..errors import UserError
from ..scoring.curves import split_curves
from ..scoring.features import indicator_owners, with_indicators
from ..scoring.horizons import at_times, last_time
from ..scoring.scorers import linear
from ..scoring.scorers.hazard import HazardState, exits, period_chances
from .book import Loans
from .moving_rows import MovingRows


def marginal_pds(rows: MovingRows, loans: Loans) -> Iterator[np.ndarray]:
    """Yield for each coming month the chance that a loan which is open now defaults in it."""
    is_hazard = rows.model.pipeline.state["kind"] == "hazard"
    return _from_hazards(rows, loans) if is_hazard else _from_curves(rows, loans)


def _from_hazards(rows: MovingRows, loans: Loans) -> Iterator[np.ndarray]:
    pipeline = rows.model.pipeline
    state, X = cast(HazardState, pipeline.state), pipeline.inputs(rows.read.coded)
    owners = indicator_owners(state["sizes"])
    moving = {j: one for j, one in enumerate(pipeline.features) if one.source in rows.positions}

    def added_by(j: int, values: np.ndarray) -> np.ndarray:
        """Return what a feature adds to each exit's risk, as (exits, loans) or (exits, 1)."""
        coefficients = np.array([one["coefficients"][owners == j] for one in exits(state)])
        return coefficients @ with_indicators(values[:, None], [state["sizes"][j]]).T

    fixed = np.array([linear.score(one, X) for one in exits(state)]) - sum(added_by(j, X[:, j]) for j in moving)
    is_open = np.ones(len(X))
    for month in count(1):
        if rows.changes_in(month):
            columns = rows.columns(month)
            risks = fixed + sum(added_by(j, one.compute(columns[one.source])) for j, one in moving.items())
        default, competing = period_chances(state, list(risks), loans.age + month)
        yield is_open * default
        is_open = is_open * (1 - default - competing)


def _from_curves(rows: MovingRows, loans: Loans) -> Iterator[np.ndarray]:
    """Condition the curves of a Cox model or a tree on having lasted until now."""
    model, ages, every = rows.model, loans.age.astype(int), np.arange(len(loans.age))
    end, seen = int((loans.age + loans.term).max()), last_time(model.pipeline.state)
    if end > seen:
        raise UserError(
            f"A loan runs until month {end}, but the PD model saw none past {seen:g}, and would give it no risk after "
            "that. Promote a model=hazard, which continues its curve."
        )
    scores = at_times(model, range(end + 1)).pipeline.score(rows.read.coded)
    survival, default = split_curves(scores[:, 1:], end + 1)
    if not (survival[every, ages] > 0).all():
        raise UserError("The PD model says that no loan like some of these is still open. Promote a model=hazard.")
    steps = np.diff(default, append=default[:, -1:]) / survival[every, ages, None]
    for month in count():
        yield steps[every, np.minimum(ages + month, end)]


def losses_given_default(rows: MovingRows) -> Iterator[np.ndarray]:
    """Yield for each coming month the share of the exposure that a default in it loses."""
    coded = rows.read.coded.copy(order="F")
    for month in count(1):
        if rows.changes_in(month):
            for j, values in rows.columns(month).items():
                coded[:, j] = values
            lgd = rows.model.pipeline.score(coded)
        yield lgd
