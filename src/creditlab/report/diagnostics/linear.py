"""The coefficients of a linear, elastic net or Cox model, and all else that is needed to score a row by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...scoring.scorers.cox import CoxState
from ...scoring.scorers.linear import LinearState
from ...scoring.scorers.two_stage import TwoStageState, members
from ..artifacts.artifact import Artifact, table
from .coefficients import refitted_table, served_table
from .coefficients.terms import linear_terms, preparation_artifacts
from .fitted import FittedWinner

_PENALISED = "The coefficients are shrunk by a penalty, so they have no standard errors or p-values."
_STAGES_NOTE = (
    "Each stage's log odds are its intercept plus each coefficient times its term, and its value is "
    "1 / (1 + exp(-log odds)). The prediction is the chance of any loss times the size."
)
_HAZARDS_NOTE = (
    "The chance of each exit at each time, for a row whose risks are 0. Multiply each by exp of its own risk. The "
    "chance of default by a time is the sum, up to it, of the chance of default times that of no earlier exit."
)
_BASELINE_NOTE = (
    "For a row whose risk is 0. Take the last line whose time is not after the time wanted; before the first line, "
    "survival is 1. A row's survival is the baseline survival to the power exp(risk)."
)


def linear_artifacts(fitted: FittedWinner[LinearState]) -> list[Artifact]:
    terms = linear_terms(fitted.model.pipeline, fitted.train.coded)
    coefficients = refitted_table(terms, terms.design, fitted.train, fitted.groups, fitted.differences)
    adding_up = fitted.how_to_score(coefficients.served_column)
    return [coefficients.artifact(adding_up), *preparation_artifacts(terms, fitted.model.columns)]


def elastic_net_artifacts(fitted: FittedWinner[LinearState]) -> list[Artifact]:
    terms = linear_terms(fitted.model.pipeline, fitted.train.coded)
    coefficients = served_table(terms).artifact(_PENALISED, fitted.how_to_score("coefficient"))
    return [coefficients, *preparation_artifacts(terms, fitted.model.columns)]


def two_stage_artifacts(fitted: FittedWinner[TwoStageState]) -> list[Artifact]:
    if fitted.state["chance"]["kind"] != "linear":
        return []
    chance, size = (
        linear_terms(replace(fitted.model.pipeline, state=stage), fitted.train.coded) for stage in members(fitted.state)
    )
    frame = served_table(chance).frame.rename(columns={"coefficient": "chance_coefficient"})
    frame["size_coefficient"] = served_table(size).frame["coefficient"]
    in_either = replace(chance, served=np.abs(chance.served) + np.abs(size.served))
    return [
        table("stage_coefficients", "Coefficients of the two stages", frame, _STAGES_NOTE),
        *preparation_artifacts(in_either, fitted.model.columns),
    ]


def cox_artifacts(fitted: FittedWinner[CoxState]) -> list[Artifact]:
    state = fitted.state
    terms = linear_terms(fitted.model.pipeline, fitted.train.coded)
    differences = [*fitted.differences, *(["with a ridge penalty"] if fitted.params.get("penalty") != 0 else [])]
    coefficients = refitted_table(terms, terms.design, fitted.train, fitted.groups, differences)
    # The risk is 0 at these means, which stand in for an intercept.
    means = (state["means"] / terms.rescaling).round(14) + 0.0
    coefficients = replace(coefficients, frame=coefficients.frame.assign(term_mean=means))
    adding_up = f"To work out the risk, add up each {coefficients.served_column} times (its term minus the term mean)."
    artifacts = [
        coefficients.artifact(adding_up, *state["warnings"]),
        *preparation_artifacts(terms, fitted.model.columns),
    ]
    if "competing" not in state:
        return [*artifacts, table("baseline_survival", "Baseline survival", _baseline_survival(state), _BASELINE_NOTE)]
    other = state["competing"]
    columns = {"term": terms.names, "coefficient": other["coefficients"] * terms.rescaling, "term_mean": means}
    steps = {
        name: np.diff(one["cumulative_hazard"], prepend=0)
        for name, one in (("default_hazard", state), ("competing_hazard", other))
    }
    return [
        *artifacts,
        table("competing_coefficients", "Coefficients of the competing exit", pd.DataFrame(columns)),
        table("baseline_hazards", "Baseline hazards", pd.DataFrame({"time": state["knots"], **steps}), _HAZARDS_NOTE),
    ]


def _baseline_survival(state: CoxState) -> pd.DataFrame:
    hazard = state["cumulative_hazard"]
    steps = pd.DataFrame({"time": state["knots"], "cumulative_hazard": hazard, "baseline_survival": np.exp(-hazard)})
    return steps[np.diff(hazard, prepend=0) > 0]
