"""A model's answer as a base plus a part for each column. The parts are those that rank the decline reasons."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from . import scorers
from .columns import BadInput, Column
from .outputs import Columns, Output, log_odds
from .pipeline import Pipeline
from .policy import Policy
from .scorers.protocols import HasBase
from .scorers.scorecard import ScorecardState, earned_points

_FAMILIES = {
    "binary": "scorecard, additive, logistic, elastic_net, boosting",
    "regression": "additive, linear, elastic_net, boosting",
    "fraction": "additive, linear, elastic_net, boosting",
    "survival": "cox, hazard",
}


def contribution_columns(
    pipeline: Pipeline, output: Output, policy: Policy, columns: Sequence[Column], used: list[int], coded: np.ndarray
) -> Columns:
    """Return the base, and a part for each of the `used` columns.

    They add up to a scorecard's `points`, the `log_odds` of another two-class model or of a fraction (which is
    returned too), a regression's `prediction`, or a survival model's `risk`.
    """
    if output["task"] == "binary" and pipeline.state["kind"] == "scorecard":
        points, earned = earned_points(cast(ScorecardState, pipeline.state), pipeline.inputs(coded), output)
        return _named("points", points, pipeline.by_column(earned, len(columns)), columns, used)
    scorer = scorers.scorer_for(pipeline.state)
    if output["task"] == "multiclass":
        raise BadInput("A model of more than two classes has no single score to split. Ask for no contributions.")
    if not isinstance(scorer, HasBase):
        instead = "Ask for reasons instead" if output["task"] == "binary" else "Ask for no contributions"
        raise BadInput(
            "This model's score is not a sum of one part for each feature, so it has no exact contributions. "
            f"{instead}, or use a model of one of these families: {_FAMILIES[output['task']]}."
        )
    base, parts = scorer.base(pipeline.state), pipeline.exact_contributions(coded)
    if output["task"] == "fraction":
        summed = scorers.scorer_for(pipeline.state).score(pipeline.state, pipeline.inputs(coded))
        return {"log_odds": summed} | _named("contribution", base, parts, columns, used)
    if output["task"] != "binary":
        return _named("contribution", base, parts, columns, used)
    served = policy.log_odds(log_odds(output, pipeline.score(coded)), None)
    base = float(policy.log_odds(log_odds(output, np.asarray(base)), None))
    slope = output["slope"] * (policy.recalibration.slope if policy.recalibration else 1)
    return {"log_odds": served} | _named("contribution", base, slope * parts, columns, used)


def _named(unit: str, base: float, parts: np.ndarray, columns: Sequence[Column], used: list[int]) -> Columns:
    """Name the base and the parts. The words are in opposite orders, so a feature called "base" clashes with none."""
    # An unused column adds the same to every row.
    bases = base + np.delete(parts, used, axis=1).sum(axis=1)
    return {f"base_{unit}": bases} | {f"{unit}_{columns[j].name}": parts[:, j] + 0 for j in used}
