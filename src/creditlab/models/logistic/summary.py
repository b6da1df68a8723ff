"""The statistical report of a fitted logistic model, from statsmodels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ...prepare.sample import Sample
from ...scoring.scorers.linear import LogisticState
from . import refit_design
from .design import Design, Fit, build_design
from .influence import influence
from .selection import generalised_vif


@dataclass(frozen=True)
class LogisticSummary:
    coefficients: pd.DataFrame
    steps: pd.DataFrame
    vif: pd.DataFrame
    fit: pd.DataFrame
    influence: pd.DataFrame


def summarise(train: Sample, state: LogisticState) -> LogisticSummary:
    dropped = state["dropped_rows"]
    whole = build_design(train)
    selected = whole.fit(state["terms"])
    design = refit_design(train, selected.terms, dropped) if len(dropped) else whole
    fit = design.full_fit if len(dropped) else selected
    full = refit_design(train, whole.terms, dropped) if len(dropped) else whole
    result = _glm(design, fit)

    rows = pd.DataFrame({"row": train.origin, "weight": train.weight, **influence(whole, selected)})
    rows["dropped"] = rows.index.isin(dropped)
    vif = pd.DataFrame(
        [(design.term_names[t], gvif, df, gvif ** (1 / df)) for t, (gvif, df) in generalised_vif(design, fit).items()],
        columns=["term", "gvif", "df", "gvif_per_df"],
    )
    models = {"null": _glm(design, design.fit(())), "selected": result, "full": _glm(full, full.full_fit)}
    return LogisticSummary(
        coefficients=_coefficients(design, fit, result),
        steps=pd.DataFrame(state["steps"]),
        vif=vif,
        fit=_tests(models),
        influence=rows,
    )


def _glm(design: Design, fit: Fit) -> Any:
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    model = GLM(design.y, design.X[:, fit.columns], family=Binomial(), freq_weights=design.weight)
    return model.fit(start_params=fit.beta, tol=1e-10)


def _coefficients(design: Design, fit: Fit, result: Any) -> pd.DataFrame:
    to_input = design.to_input[:, fit.columns]
    contrasts = result.t_test(to_input[np.abs(to_input).sum(axis=1) > 0])
    estimate = np.ravel(contrasts.effect)
    low, high = contrasts.conf_int().T
    with np.errstate(over="ignore"):
        odds = {"odds_ratio": np.exp(estimate), "odds_ratio_low": np.exp(low), "odds_ratio_high": np.exp(high)}
    return pd.DataFrame(
        {
            "term": [design.names[j] for j in fit.columns],
            "coefficient": estimate,
            "standard_error": np.ravel(contrasts.sd),
            "z": np.ravel(contrasts.tvalue),
            "p": np.ravel(contrasts.pvalue),
            **odds,
        }
    )


def _tests(models: dict[str, Any]) -> pd.DataFrame:
    """Each model's fit, and its likelihood-ratio test against the selected one."""
    selected = models["selected"]
    rows = []
    for name, model in models.items():
        size = len(model.params)
        df = abs(size - len(selected.params))
        statistic = abs(model.deviance - selected.deviance)
        test = (statistic, df, chdtrc(df, statistic)) if df else (np.nan, 0, np.nan)
        rows.append((name, size, model.deviance, model.df_resid, model.deviance + 2 * size, *test))
    return pd.DataFrame(
        rows, columns=["model", "parameters", "deviance", "df_residual", "aic", "lr_statistic", "lr_df", "lr_p"]
    )
