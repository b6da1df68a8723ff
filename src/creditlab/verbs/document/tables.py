"""The tables that only the development document has."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from ...display.formats import count_text, p_text, share_text
from ...metrics.jeffreys import jeffreys_p
from ...metrics.rates import Bands
from ...metrics.significance import Estimate
from ...report.policy import cutoff_rule
from ...scoring.usage import used_columns
from ...tracking.registry.history import Entry, Move
from ...tracking.runs.repeat_runs import PastRepeat
from ...tracking.runs.test_set_uses import TestSetUse
from ...validation.policy.cutoffs import thinned
from ...validation.policy.sample_rates import SampleRates
from ...validation.policy.study import CutoffStudy
from ...validation.policy.swap_set import SwapSet
from .data import DocumentData
from .gaps import Gap

_CUTOFF_STEPS = 10


def moment_text(milliseconds: int) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).strftime("%Y-%m-%d %H:%M UTC")


def _shares(table: pd.DataFrame, *names: str) -> pd.DataFrame:
    return table.assign(**{name: table[name].map(share_text) for name in names if name in table})


def _share_with_interval(share: Estimate) -> str:
    return f"{share_text(share.value)} [{share_text(share.low)}, {share_text(share.high)}]"


def performance_table(dossier: DocumentData) -> pd.DataFrame:
    summary = dossier.summary
    performance = summary.performance
    return pd.DataFrame(
        {
            "metric": name,
            "cross-validated": performance.cv[name],
            "corrected": str(performance.corrected[name]),
            "test rows": str(performance.test_intervals[name]),
            "baseline, test rows": summary.baseline.test[name],
            **{f"{one.name}, test rows": one.performance.test[name] for one in summary.benchmarks},
        }
        for name in dict.fromkeys([summary.objective, *summary.task.shown])
    )


def rates_table(samples: list[SampleRates]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "sample": sample.rows,
            "rows": count_text(sample.count),
            "positive rows": count_text(sample.positives),
            "predicted rate": share_text(sample.predicted),
            "observed rate": _share_with_interval(sample.observed),
        }
        for sample in samples
    )


def bands_table(by_sample: dict[str, Bands]) -> pd.DataFrame:
    """Side by side; one of them is "test". Tied scores may leave one sample with fewer bands."""
    parts = [
        pd.DataFrame(
            {
                f"{name}: rows": map(count_text, bands.rows),
                f"{name}: predicted": map(share_text, bands.predicted),
                f"{name}: observed": map(share_text, bands.observed),
            }
        )
        for name, bands in by_sample.items()
    ]
    table = pd.concat(parts, axis=1)
    table["Jeffreys p, test"] = pd.Series(jeffreys_p(by_sample["test"])).map(p_text)
    table.insert(0, "band", range(1, len(table) + 1))
    return table


def swap_table(swap: SwapSet) -> pd.DataFrame:
    cells = _shares(swap.cells, "share", "bad_rate").assign(rows=swap.cells["rows"].map(count_text))
    return cells.rename(columns={"approved_by": "approved by", "bad_rate": "bad rate", "profit": "profit if approved"})


def history_table(history: list[Move]) -> pd.DataFrame:
    columns = ["when", "what", "version", "model", "by", "policy", "reason"]
    return pd.DataFrame(map(_move, history), columns=columns).astype({"version": "Int64"})


def _move(move: Move) -> dict[str, Any]:
    if not isinstance(move, Entry):
        what = "the champion was removed" if move.version is None else "the champion was changed"
        return {"when": "no record", "what": f"{what} outside creditlab and its gates", "version": move.version}
    threshold = "" if move.threshold is None else f"threshold {move.threshold:.3g}"
    return {
        "when": move.when,
        "what": f"{move.action}, FORCED" if move.forced else move.action,
        "version": move.version,
        "model": move.label,
        "by": move.who,
        "policy": "; ".join(filter(None, [threshold, move.policy])),
        "reason": move.reason,
    }


def looks_table(dossier: DocumentData) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "started": moment_text(look.run.started),
            "model": look.run.tag("label"),
            "run": look.run.id[:8],
            "share of the rows": "cannot be told" if look.share is None else f"{look.share:.0%}",
            "remark": _remark(look, dossier),
        }
        for look in dossier.looks
    )


def _remark(look: TestSetUse, dossier: DocumentData) -> str:
    remarks = {
        "this model": look.run.id == dossier.summary.run_id,
        "deleted": look.run.deleted,
        "extended since": look.run.tag("role") == "superseded",
        f"under the name {look.name}": look.name != dossier.name,
    }
    return "; ".join(remark for remark, applies in remarks.items() if applies)


def repeats_table(repeats: list[PastRepeat]) -> pd.DataFrame:
    return pd.DataFrame(
        {"when": moment_text(one.started), "by": one.who, "result": one.verdict, "run": one.run_id[:8]}
        for one in repeats
    )


def challengers_table(dossier: DocumentData) -> pd.DataFrame:
    comparison = dossier.comparison
    metric, contrasts = comparison.metric, comparison.contrasts[dossier.label]
    rows = []
    for row in comparison.rows:
        cells = {
            "model": f"{row.label} (this one)" if row.label == dossier.label else row.label,
            f"corrected {metric}": str(row.performance.corrected[metric]),
            f"test {metric}": str(row.performance.test_intervals[metric]),
        }
        if contrast := contrasts.get(row.label):
            cells["less this one"] = contrast.on_folds.text(signed=True)
            cells["p"] = "<0.001" if contrast.p < 0.001 else f"{contrast.p:.3f}"
            cells["less this one, test"] = contrast.on_test.text(signed=True) if contrast.on_test else ""
        rows.append(cells)
    return pd.DataFrame(rows)


def moves_table(dossier: DocumentData) -> pd.DataFrame:
    model = dossier.model
    used = {model.columns[j].name for j in used_columns(model.pipeline)}
    return pd.DataFrame(
        {
            "column": move["column"],
            "in the model": "yes" if move["column"] in used else "no",
            "PSI": move["psi"],
            "chance alone may give": move["by_chance"],
        }
        for move in dossier.summary.profile["moves"]
    )


def approvals_table(study: CutoffStudy) -> pd.DataFrame:
    """What the cut-off in force does, and the one that earns most or costs least, if there is such."""
    cutoffs = {"in force": study.present}
    if study.basis != "present" and cutoff_rule(study.recommended) == cutoff_rule(study.present):
        cutoffs = {f"in force, and best by {study.basis}": study.present}
    elif study.basis != "present":
        cutoffs[f"best by {study.basis}"] = study.recommended
    return pd.DataFrame(
        {
            "cut-off": f"{name}: {cutoff_rule(cutoff)}",
            "on": approval.rows,
            "approval rate": _share_with_interval(approval.approval_rate),
            "bad rate": _share_with_interval(approval.bad_rate) if approval.approval_rate.value else "",
            **({"profit an applicant": _amount(approval.profit)} if approval.profit else {}),
        }
        for name, cutoff in cutoffs.items()
        for approval in cutoff.approvals
    )


def _amount(amount: Estimate) -> str:
    return f"{amount.value:z,.2f} [{amount.low:z,.2f}, {amount.high:z,.2f}]"


def cutoffs_table(study: CutoffStudy) -> pd.DataFrame:
    table = _shares(thinned(study.table, _CUTOFF_STEPS, study.chosen), "approval_rate", "bad_rate")
    return table.rename(columns=lambda name: name.replace("_", " "))


def gaps_table(gaps: Mapping[str, Gap]) -> pd.DataFrame:
    return pd.DataFrame(
        {"not assessed": gap.topic, "why": gap.why, "to assess it": gap.remedy} for gap in gaps.values()
    )
