"""The fairness audit of protected groups, as blocks and as a table of numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..display.blocks import Block, Table, Text
from ..display.formats import counted
from ..metrics.significance import UNKNOWN, Estimate
from ..validation.fairness.audit import Audit
from ..validation.fairness.groups import MIN_ROWS, GroupFigures
from ..validation.fairness.proxies import PROXY_AUC
from .numbers import with_interval

_MOST_PROXIES = 15


def lowest_impact_ratio(audit: Audit | None) -> Iterator[Block]:
    """Yield a sentence on the group that is approved least often, and one on the crossed groups."""
    if audit is None:
        return
    if groups := audit.compared(crossed=False):
        lowest = min(groups, key=lambda one: one.impact_ratio.value)
        yield Text(
            f"Fairness: the lowest impact ratio is for {lowest.column} '{lowest.group}', who are approved "
            f"{with_interval(lowest.impact_ratio, '.2f')} times as often as the largest group."
        )
    if crossed := audit.compared(crossed=True):
        lowest = min(crossed, key=lambda one: one.impact_ratio.high)
        yield Text(
            f"Crossing {lowest.column}, the clearest gap is for '{lowest.group}', who are approved "
            f"{with_interval(lowest.impact_ratio, '.2f')} times as often as '{audit.references[lowest.column]}'."
        )


def audit_blocks(audit: Audit) -> Iterator[Block]:
    """Yield the whole audit: decisions and scores by group, proxies, and fairer alternatives."""
    yield Text(
        f"Protected groups under {audit.label}, in cross-validation. The cut-off is a probability of "
        f"{100 * audit.threshold:.3g}%, which approves {audit.approval_rate:.1%} of applicants. The impact ratio is a "
        "group's approval rate divided by that of the largest group."
    )
    shown = [figures for figures in audit.groups if figures.judged or figures.column not in audit.crossed]
    yield Table(pd.DataFrame(_decisions(figures, audit) for figures in shown), kinds={"applicants": "count"})
    if audit.crossed:
        said = "Where two columns are crossed, the reference is the group that is most clearly approved most often."
        if small := len(audit.groups) - len(shown):
            said += f" Not shown, with under {MIN_ROWS} applicants: {counted(small, 'crossed group')}."
        yield Text(said, "note")
    if judged := [figures for figures in audit.groups if figures.judged]:
        yield Text("How well each group is scored. The score gap to the reference group is in standard deviations.")
        yield Table(pd.DataFrame(map(_scoring, judged)), kinds={"predicted default rate": "share"})
    yield from _proxies(audit)
    if len(audit.alternatives) > 1:
        yield Text(
            "These alternatives are not significantly worse than this model or the best model. The table gives their "
            "lowest impact ratios at the same approval rate. Choose by cross-validation, and use the test set only to "
            "confirm. A trial's hyperparameters are in trials.csv of its search."
        )
        yield Table(_alternatives(audit))
    else:
        yield Text("No other search is as good as the best model, and no equally good trial has a higher impact ratio.")
    yield Text("These are measurements. They do not show compliance with any law.", "note")


def _text(estimate: Estimate, signed: bool = False) -> str:
    return "" if np.isnan(estimate.value) else estimate.text(signed)


def _percent(share: Estimate) -> str:
    return "" if np.isnan(share.value) else f"{share.value:.1%} [{share.low:.1%}, {share.high:.1%}]"


def _decisions(figures: GroupFigures, audit: Audit) -> dict[str, Any]:
    on_test = audit.test_ratios.get((figures.column, figures.group), UNKNOWN)
    return {
        "column": figures.column,
        "group": figures.group,
        "applicants": figures.rows,
        "approved": _percent(figures.approval_rate) if figures.judged else f"too few (under {MIN_ROWS})",
        "impact ratio": "reference" if figures.is_reference else _text(figures.impact_ratio),
        "on the test set": "" if figures.is_reference or not figures.judged else _text(on_test) or "too few",
        "good customers declined": _percent(figures.goods_declined),
    }


def _scoring(figures: GroupFigures) -> dict[str, Any]:
    return {
        "column": figures.column,
        "group": figures.group,
        "score gap": _text(figures.score_difference, signed=True),
        "AUC": _text(figures.roc_auc),
        "observed default rate": _percent(figures.observed_rate),
        "predicted default rate": figures.predicted_rate,
    }


def _proxies(audit: Audit) -> Iterator[Block]:
    if not audit.proxies:
        yield Text(
            f"No feature alone separates a group from the largest significantly, with an AUC of {PROXY_AUC} or more."
        )
        return
    yield Text("Proxies are features that, on their own, separate a group from the largest group. Strongest first:")
    rows = (
        {
            "feature": proxy.predictor,
            "column": proxy.protected,
            "group": proxy.group,
            "AUC": str(Estimate(proxy.roc_auc, proxy.low, proxy.high)),
            "in the model": "yes" if proxy.predictor in audit.used else "no",
        }
        for proxy in audit.proxies
    )
    yield Table(pd.DataFrame(rows), max_rows=_MOST_PROXIES)


def _alternatives(audit: Audit) -> pd.DataFrame:
    rows = []
    for one in audit.alternatives:
        row: dict[str, Any] = {"model": one.label, "cross-validated AUC": one.roc_auc}
        for column, ratio in one.ratios.items():
            row[f"{column}: cross-validated"] = ratio.value
            row[f"{column}: test set"] = one.test_ratios.get(column, UNKNOWN).value
        rows.append(row)
    return pd.DataFrame(rows)


def groups_table(audit: Audit | None) -> pd.DataFrame | None:
    """Return every group's figures as numbers, or None without an audit."""
    if audit is None:
        return None
    records = []
    for figures in audit.groups:
        record: dict[str, Any] = {}
        for name, value in vars(figures).items():
            record |= value.named(name) if isinstance(value, Estimate) else {name: value}
        records.append(
            record | audit.test_ratios.get((figures.column, figures.group), UNKNOWN).named("test_impact_ratio")
        )
    return pd.DataFrame(records)
