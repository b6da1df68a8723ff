"""An audit of protected groups, for the terminal and the page alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..metrics.significance import UNKNOWN, Estimate
from ..validation.fairness.audit import Audit
from ..validation.fairness.groups import MIN_ROWS, GroupFigures
from ..validation.fairness.proxies import PROXY_AUC

_MOST_PROXIES = 15


@dataclass(frozen=True)
class Part:
    text: str
    table: pd.DataFrame | None = None


def audit_parts(audit: Audit) -> Iterator[Part]:
    yield Part(
        f"Protected groups under {audit.label}, out of fold, at the threshold {audit.threshold:.3g}, which approves "
        f"{audit.approval_rate:.1%}. The impact ratio is a group's approval rate over that of the largest group.",
        pd.DataFrame(_decisions(figures, audit) for figures in audit.groups),
    )
    if judged := [figures for figures in audit.groups if figures.judged]:
        yield Part(
            "How well each group is scored. The score difference is from the largest group, in standard deviations.",
            pd.DataFrame(map(_scoring, judged)),
        )
    yield _proxies(audit)
    if len(audit.alternatives) > 1:
        yield Part(
            "Alternatives that cannot be told from it or from the leader, with each column's lowest impact ratio at "
            "the same approval rate. Choose out of fold; the test rows only confirm. A trial's settings are in its "
            "search's trials.csv.",
            _alternatives(audit),
        )
    else:
        yield Part("No other search is level with the leader, and no trial as good has a higher impact ratio.")
    yield Part("These are measurements. They do not show compliance with any law.")


def _text(estimate: Estimate, signed: bool = False) -> str:
    return "" if np.isnan(estimate.value) else estimate.text(signed)


def _decisions(figures: GroupFigures, audit: Audit) -> dict[str, Any]:
    on_test = audit.test_ratios.get((figures.column, figures.group), UNKNOWN)
    return {
        "column": figures.column,
        "group": figures.group,
        "rows": figures.rows,
        "approved": _text(figures.approval_rate) if figures.judged else f"too few to judge (under {MIN_ROWS})",
        "impact ratio": "reference" if figures.is_reference else _text(figures.impact_ratio),
        "on the test rows": "" if figures.is_reference or not figures.judged else _text(on_test) or "too few",
        "goods declined": _text(figures.goods_declined),
    }


def _scoring(figures: GroupFigures) -> dict[str, Any]:
    return {
        "column": figures.column,
        "group": figures.group,
        "score difference": _text(figures.score_difference, signed=True),
        "roc_auc": _text(figures.roc_auc),
        "observed rate": _text(figures.observed_rate),
        "predicted rate": figures.predicted_rate,
    }


def _proxies(audit: Audit) -> Part:
    if not audit.proxies:
        return Part(f"No single predictor tells a group from the largest with an AUC of {PROXY_AUC}, beyond chance.")
    shown = audit.proxies[:_MOST_PROXIES]
    table = pd.DataFrame(
        {
            "predictor": proxy.predictor,
            "column": proxy.protected,
            "group": proxy.group,
            "roc_auc": str(Estimate(proxy.roc_auc, proxy.low, proxy.high)),
            "in the model": "yes" if proxy.predictor in audit.used else "no",
        }
        for proxy in shown
    )
    of_all = f" These are the strongest of {len(audit.proxies)}." if len(shown) < len(audit.proxies) else ""
    return Part(f"Proxies: predictors that alone tell a group from the largest.{of_all}", table)


def _alternatives(audit: Audit) -> pd.DataFrame:
    rows = []
    for one in audit.alternatives:
        row: dict[str, Any] = {"model": one.label, "cv roc_auc": one.roc_auc}
        for column, ratio in one.ratios.items():
            row[f"{column}: out of fold"] = ratio.value
            row[f"{column}: test"] = one.test_ratios.get(column, UNKNOWN).value
        rows.append(row)
    return pd.DataFrame(rows)


def groups_table(audit: Audit) -> pd.DataFrame:
    """The groups as numbers, for data frames."""
    records = []
    for figures in audit.groups:
        record: dict[str, Any] = {}
        for name, value in vars(figures).items():
            record |= value.named(name) if isinstance(value, Estimate) else {name: value}
        records.append(
            record | audit.test_ratios.get((figures.column, figures.group), UNKNOWN).named("test_impact_ratio")
        )
    return pd.DataFrame(records)
