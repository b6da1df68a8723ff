"""A hazard model's coefficients and curves, and all else that is needed to score a loan by hand."""

from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd
from scipy.special import expit

from ...display.charts import Axis, Figure, Series
from ...display.pictures.plots import chart_png
from ...models.hazard.likelihood import LoanPeriods
from ...prepare.sample import COMPETING, DEFAULTED
from ...scoring.scorers.common import State
from ...scoring.scorers.hazard import HazardState, exits
from ..artifacts.artifact import Artifact, table
from .coefficients.terms import linear_terms, preparation_artifacts
from .fitted import FittedWinner, StoredWinner

_EXITS = {"default": DEFAULTED, "competing": COMPETING}
_COEFFICIENTS_NOTE = (
    "The risk of an exit is the sum of each coefficient times (its term minus the term mean). The odds ratio is that "
    "of a default in one period. The coefficients are penalised, so they have no standard errors or p-values."
)
_CURVE_NOTE = (
    "For the period that ends at each age, and a loan whose risks are 0. Add an exit's risk to its log odds. Those of "
    "a competing exit are among the loans that did not default in the period. Later ages take the last line."
)


def hazard_artifacts(fitted: FittedWinner[HazardState]) -> list[Artifact]:
    state, pipeline = fitted.state, fitted.model.pipeline
    features = [j for j in range(len(pipeline.features)) if j != state["age"]]
    terms, *others = (
        linear_terms(replace(pipeline, state=cast(State, one)), fitted.train.coded, features) for one in exits(state)
    )
    sample = fitted.sample()
    coefficients = pd.DataFrame({"term": terms.names, "unit": terms.units, "coefficient": terms.served + 0.0})
    coefficients["odds_ratio"] = np.exp(terms.served)
    if others:
        coefficients["competing_coefficient"] = others[0].served + 0.0
    coefficients["term_mean"] = np.average(terms.design(fitted.train.coded), axis=0, weights=fitted.train.weight).round(
        14
    )

    periods = LoanPeriods.from_sample(sample)
    curves = pd.DataFrame(
        {"age": state["first_age"] + np.arange(periods.ages), "open_loans": np.bincount(periods.place)}
    )
    for (name, code), one in zip(_EXITS.items(), exits(state), strict=False):
        curves[f"{name}_count"] = np.bincount(periods.place, periods.end == code).astype(int)
        curves[f"{name}_log_odds"] = one["curve"]
    in_either = replace(terms, served=np.abs([one.served for one in (terms, *others)]).sum(axis=0))
    return [
        table("hazard_coefficients", "Coefficients and odds ratios", coefficients, _COEFFICIENTS_NOTE),
        table("age_curves", "The curves over age", curves, _CURVE_NOTE),
        *preparation_artifacts(in_either, fitted.model.columns),
    ]


def hazard_pictures(winner: StoredWinner) -> list[Artifact]:
    curves = winner.table("age_curves")
    series = [
        Series(name, curves["age"], expit(curves[f"{name}_log_odds"]), "marked")
        for name in _EXITS
        if f"{name}_log_odds" in curves
    ]
    axes = Axis("Age", "count"), Axis("Chance in one period", "share", (0, None))
    figure = Figure("Hazards by age, for a loan with average features", *axes, series)
    return [Artifact("hazards.png", figure.title, chart_png(figure))]
