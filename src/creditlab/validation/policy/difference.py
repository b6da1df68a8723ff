"""What differs between two models with their policies: in what they read, and on the same applicants."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...metrics.shares import share_among
from ...metrics.significance import UNKNOWN, Estimate, delong_difference
from ...models.scorecard.card import points_frame
from ...prepare.row_metadata import RowMetadata, or_ones
from ...scoring import StoredModel
from ...scoring.columns import BadInput
from ...scoring.decisions import APPROVE, DECLINE, REFER
from ..evidence import EvaluatedModel
from ..fairness.groups import groups_of, guarded_auc, impact_ratio
from ..gates.shared_rows import unseen_by
from .applicants import screen, with_benchmarks
from .final_decisions import NO_OUTCOME, Screening
from .rows import points_scale_of


@dataclass(frozen=True)
class PairedRows:
    """The same applicants, as each of two models reads them."""

    name: str
    y: np.ndarray  # `NO_OUTCOME` where it is unknown, or where either model may have learned it
    metadata: RowMetadata
    sides: list[tuple[np.ndarray, Screening]]  # each model's coded rows, and what its rules catch


@dataclass(frozen=True)
class Effect:
    """Two policies on the same applicants. Counts are of rows, and shares and rates are weighted."""

    rows: str
    performance: pd.DataFrame  # a row for each model
    auc_gain: Estimate
    swap_set: pd.DataFrame  # by the final decision `before` and `after`
    migration: pd.DataFrame | None  # if both have grades
    changed_grade: float
    groups: pd.DataFrame
    unmeasured_rules: int


def feature_changes(before: StoredModel, after: StoredModel) -> pd.DataFrame:
    """Return each feature that either model uses, and whether it was added, removed, kept or given a new formula."""
    old, new = (
        {one.columns[j].name: getattr(one.columns[j], "formula", "") for j in one.used} for one in (before, after)
    )

    def change(name: str) -> str:
        if name in old and name in new:
            return "kept" if old[name] == new[name] else "new formula"
        return "added" if name in new else "removed"

    return pd.DataFrame([(name, change(name)) for name in old | new], columns=["feature", "change"])


def point_changes(before: StoredModel, after: StoredModel) -> pd.DataFrame | None:
    """Return the lines of two scorecards that differ. A line that one card lacks has no points there."""
    if not (points_scale_of(before) and points_scale_of(after)):
        return None
    old, new = (points_frame(one).set_index(["column", "bin"])["points"] for one in (before, after))
    lines = pd.concat({"before": old, "after": new}, axis=1).rename_axis(["feature", "bin"]).reset_index()
    lines = lines.iloc[np.argsort(pd.factorize(lines["feature"])[0], kind="stable")]
    return lines[lines["before"] != lines["after"]].astype({"before": "Int64", "after": "Int64"}).reset_index(drop=True)


def stored_pair(before: EvaluatedModel, after: EvaluatedModel) -> PairedRows | None:
    """Return the examples of the later search, or else of the earlier, if both models can read them."""
    found = []
    for owner, other, whose in ((after, before, "later"), (before, after, "earlier")):
        own = owner.examples
        frame = with_benchmarks(own.frame, own.metadata, owner)
        try:
            sides = [(one.model.read(frame), screen(one.model, frame)) for one in (before, after)]
            y = np.where(_new_to_both(owner, other), own.y, NO_OUTCOME)
        except BadInput:
            continue
        name = f"the {whose} model's {'test set' if owner.summary.has_test_set else 'training rows'}"
        found.append(PairedRows(name, y, own.metadata, sides))
    return next((one for one in found if (one.y == 1).sum() > 1), found[0] if found else None)


def _new_to_both(owner: EvaluatedModel, other: EvaluatedModel) -> np.ndarray:
    none = np.zeros(len(owner.examples.y), dtype=bool)
    if not owner.summary.has_test_set:
        return none
    if set(owner.identity.tables) & set(other.identity.tables):
        return np.isin(owner.identity.test_rows, other.identity.test_rows)
    unseen = unseen_by(other, owner)
    return none if unseen is None else unseen


def effect_of(before: StoredModel, after: StoredModel, rows: PairedRows) -> Effect:
    """Measure two models of default on the same rows."""
    y, metadata, weight = rows.y, rows.metadata, or_ones(rows.metadata.weight, len(rows.y))
    known, pds, decided, grades, performance = y != NO_OUTCOME, [], [], [], []
    for side, model, (coded, screening) in zip(("before", "after"), (before, after), rows.sides, strict=True):
        outputs = model.outputs(coded, model.pipeline.score(coded))
        pds.append(outputs["probability"])
        decided.append(screening.decide(model, pds[-1]))
        grades.append(outputs.get("grade"))
        figures = {"approval_rate": np.average(decided[-1] == APPROVE, weights=weight), "outcomes": int(known.sum())}
        figures |= guarded_auc(y[known], pds[-1][known], metadata.take(known)).named("auc")
        for name, values in {"predicted": pds[-1], "observed": y}.items():
            figures[name] = np.average(values[known], weights=weight[known]) if known.any() else np.nan
        performance.append({"model": side, **figures})
    gain = UNKNOWN
    if np.bincount(y[known], minlength=2).min() > 1:
        gain = delong_difference(y[known], pds[1][known], pds[0][known], weight[known])
    cells = []
    for old in (APPROVE, REFER, DECLINE):
        for new in (APPROVE, REFER, DECLINE):
            if (members := (decided[0] == old) & (decided[1] == new)).any():
                size = {"rows": int(members.sum()), "share": np.average(members, weights=weight)}
                cells.append(
                    {
                        "before": old,
                        "after": new,
                        **size,
                        **share_among(y == 1, members & known, metadata).named("bad_rate"),
                    }
                )
    unmeasured = sum(len(screening.unmeasured) for _, screening in rows.sides)
    effect = Effect(
        rows.name,
        pd.DataFrame(performance),
        gain,
        pd.DataFrame(cells),
        None,
        np.nan,
        _groups(decided, metadata),
        unmeasured,
    )
    if grades[0] is None or grades[1] is None:
        return effect
    scales = [[grade.name for grade in model.policy.grades] for model in (before, after)]
    table = pd.crosstab(grades[0], grades[1]).reindex(index=scales[0], columns=scales[1], fill_value=0)
    table = table.add_prefix("to ").rename_axis(index="grade", columns=None).reset_index()
    return replace(effect, migration=table, changed_grade=float(np.average(grades[0] != grades[1], weights=weight)))


def _groups(decided: list[np.ndarray], metadata: RowMetadata) -> pd.DataFrame:
    records = []
    for group in (one for one in groups_of(metadata) if one.judged):
        record: dict[str, object] = {"column": group.column, "group": group.name, "rows": int(group.members.sum())}
        for side, decisions in zip(("before", "after"), decided, strict=True):
            record[f"approved_{side}"] = share_among(decisions == APPROVE, group.members, metadata).value
            record |= impact_ratio(group, decisions == APPROVE, metadata).named(f"ratio_{side}")
        records.append(record)
    return pd.DataFrame(records)
