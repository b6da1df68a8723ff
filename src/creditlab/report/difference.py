"""The difference between two models, as blocks. `diff` and the document of a later version show it."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ..display.blocks import Answer, Block, Table, Text
from ..display.charts import Kind
from ..display.formats import counted
from ..errors import listing
from ..scoring import StoredModel
from ..validation.policy.difference import Effect, feature_changes, point_changes
from .decisions import rules_table
from .intervals import with_intervals
from .numbers import with_interval
from .policy import policy_text

_SHARES = ("approval_rate", "predicted", "observed", "share", "bad_rate", "approved_before", "approved_after")
_KINDS: dict[str, Kind] = dict.fromkeys(_SHARES, "share")
_KINDS |= {"rows": "count", "outcomes": "count"}
_HEADINGS = {name: name.replace("_", " ") for name in ("approval_rate", "approved_before", "approved_after")} | {
    "auc": "AUC",
    "rows": "applicants",
    "outcomes": "outcomes used",
    "predicted": "their mean PD",
    "observed": "their default rate",
    "bad_rate": "known bad rate",
    "ratio_before": "impact ratio before",
    "ratio_after": "impact ratio after",
}


@dataclass(frozen=True)
class Difference:
    """Two models, and their effect on the same applicants if both are models of default that can read some."""

    before: StoredModel
    after: StoredModel
    effect: Effect | None

    def answers(self) -> Iterator[Answer]:
        changes = feature_changes(self.before, self.after).query("change != 'kept'").groupby("change")["feature"]
        yield Answer("Features", "; ".join(f"{change}: {listing(names, 8)}" for change, names in changes) or "the same")
        if (effect := self.effect) is None:
            yield Answer(
                "Applicants",
                "not compared: that needs two models of one default, and rows that both can read",
                "warning",
            )
            return
        if pd.isna(effect.auc_gain.value):
            yield Answer(
                "Performance", "not compared, because too few rows have an outcome and are known to be new to both"
            )
        else:
            chance = ", which is not significant" if effect.auc_gain.holds_zero else ""
            yield Answer(
                "Performance", f"the AUC changes by {with_interval(effect.auc_gain, '.3f', signed=True)}{chance}"
            )
        moved = effect.swap_set.query("before != after")["share"].sum()
        old, new = effect.performance["approval_rate"]
        yield Answer("Decisions", f"{moved:.1%} change, and approvals go from {old:.1%} to {new:.1%}, on {effect.rows}")
        if effect.migration is not None:
            yield Answer("Grades", f"{effect.changed_grade:.1%} of the applicants change grade")

    def blocks(self) -> Iterator[Block]:
        sides = {"before": self.before, "after": self.after}
        yield Table(
            pd.DataFrame(
                {"model": side, "kind": one.pipeline.state["kind"], "policy": _policy(one)}
                for side, one in sides.items()
            ),
            "Models and policies",
        )
        if self.before.policy.decisions.rules != self.after.policy.decisions.rules:
            yield from (Table(rules_table(one.policy.decisions).frame, f"Rules {side}") for side, one in sides.items())
        if self.effect:
            yield from self._effect_blocks(self.effect)
        yield Table(feature_changes(self.before, self.after), "Features", brief_rows=20)
        lines = point_changes(self.before, self.after)
        yield Table(
            lines,
            "Lines of the scorecard that differ, with their points",
            {"before": "count", "after": "count"},
            brief_rows=12,
        )

    def _effect_blocks(self, effect: Effect) -> Iterator[Block]:
        yield Table(
            with_intervals(effect.performance).dropna(axis="columns", how="all"), f"On {effect.rows}", _KINDS, _HEADINGS
        )
        yield Text("An outcome is used only if it is known, and its row is new to both models.", "note")
        yield Table(with_intervals(effect.swap_set), "The swap set of the final decisions", _KINDS, _HEADINGS)
        if effect.unmeasured_rules:
            yield Text(
                f"This leaves out {counted(effect.unmeasured_rules, 'rule')} whose columns were not stored.", "warning"
            )
        if effect.migration is not None:
            yield Table(
                effect.migration,
                "Applicants by earlier and later grade",
                dict.fromkeys(effect.migration.columns[1:], "count"),
            )
        yield Table(with_intervals(effect.groups), "Protected groups", _KINDS, _HEADINGS)


def _policy(model: StoredModel) -> str:
    if model.output["task"] != "binary":
        return ""
    threshold = model.output["threshold"]
    return "; ".join(filter(None, [f"cut-off {threshold:.2%}", policy_text(model.policy, threshold)]))
