"""The report's sections on the cut-off and on fairness, which follow one slider."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from ...display.blocks import Answer, Block, Bullets, NextStep, Section, Text
from ...models import BASELINE
from ...report.cutoff_control import STEPS, cutoff_slider, fairness_slider
from ...report.fairness import fairness_concerns, fairness_conclusion
from ...report.fairness_tables import score_blocks
from ...report.model.details import ModelDetails
from ...report.policy import cutoff_rule, meaning_of_labels, recommendation, whose_rates
from ...report.ranking.charts import charted_rows, featured
from ...report.ranking.verdict import is_fit_to_promote
from ...scoring.policy import Policy
from ...tasks.binary import Binary
from ...tracking.registry.champion import load_version
from ...tracking.registry.versions import Registry, Unusable
from ...tracking.runs.stored_search import StoredSearch
from ...validation.fairness.audit import Audit
from ...validation.policy.cutoffs import every_cutoff, nearest_to, thinned
from ...validation.policy.study import CutoffStudy, by_whole_points, study_cutoffs
from ...validation.ranking.comparison import Comparison
from ...validation.ranking.rows import RankingRow
from ..common.audit import audited_row, audits_at
from ..common.gates import among_its_rivals
from ..common.scored_rows import out_of_fold, search_samples
from ..promote.policy import PolicyRequest, choose_policy

_RECALIBRATED = (
    "The champion's recalibration would carry over, so the command gives the cut-off on the recalibrated PDs. "
    "It approves the same applicants."
)


@dataclass(frozen=True)
class CutoffReport:
    """What the report says of the best model's cut-offs. `details` are by run id."""

    comparison: Comparison
    details: Mapping[str, ModelDetails]
    best: RankingRow
    study: CutoffStudy

    @classmethod
    def from_comparison(cls, comparison: Comparison, details: Mapping[str, ModelDetails]) -> "CutoffReport | None":
        """Study the best model's cut-offs. Return None unless it predicts default."""
        task, best = comparison.leader.task, charted_rows(comparison)[0]
        if not isinstance(task, Binary) or not task.is_pd or best.family == BASELINE:
            return None
        own = details[best.source.run_id]
        samples = [replace(rows, rivals={}) for rows in search_samples(own.search, own.model)]
        if samples[0].declined and not all(
            (rows := StoredSearch(own.search.store, row.source.run_id).validated) and rows.declined
            for row in charted_rows(comparison)
        ):  # one slider cannot mix two kinds of approval rate
            samples = [replace(rows, declined=None) for rows in samples]
        return cls(comparison, details, best, study_cutoffs(samples, own.model, task, best.label, approve=None))

    @cached_property
    def _stops(self) -> pd.DataFrame:
        """The best model's cut-off at each position of the slider."""
        return thinned(self.study.table, STEPS, self.study.chosen)

    @property
    def _start(self) -> int:
        return list(self._stops.index).index(self.study.chosen)

    @cached_property
    def _tables(self) -> dict[str, pd.DataFrame]:
        others = charted_rows(self.comparison)[1:]
        return {self.best.label: self._stops} | {row.label: self._every_cutoff_of(row) for row in others}

    def _details_of(self, row: RankingRow) -> ModelDetails:
        # The search that keeps a benchmark's scores, or the one that is audited, may not be described.
        run_id = row.source.run_id
        return self.details.get(run_id) or ModelDetails(StoredSearch(self._search.store, run_id))

    def _every_cutoff_of(self, row: RankingRow) -> pd.DataFrame:
        source = self._details_of(row)
        rows = out_of_fold(source.search, source.model)
        declined = rows.declined if self.study.door else None
        if not row.benchmark:
            rows = replace(rows, declined=declined)
            return every_cutoff(rows, by_whole_points(source.model))
        if declined:
            scores = row.benchmark.scale.scores(declined.rows.metadata.benchmarks[row.benchmark.name])
            declined = replace(declined, rows=replace(declined.rows, log_odds=scores, points=None))
        of_benchmark = replace(rows, log_odds=rows.rivals[row.benchmark.name], points=None, declined=declined)
        return every_cutoff(of_benchmark, Policy()).drop(columns="threshold")

    @property
    def _search(self) -> StoredSearch:
        return self.details[self.best.source.run_id].search

    @cached_property
    def _inherited_policy(self) -> Policy:
        """The policy that a promotion would keep from the champion, whose recalibration changes what a PD means."""
        registry = Registry(self._search.store, self.comparison.name)
        with suppress(Unusable):
            if version := registry.champion():
                request = PolicyRequest(threshold=0.5, reason_texts=[], rules=[], band=[])  # so that these cannot fail
                return choose_policy(self._search, request, load_version(registry, version), None).model.policy
        return Policy()

    def _command(self, stop: int, purpose: str) -> NextStep:
        cutoff = self._stops.iloc[stop]
        if "points" in cutoff:
            rule = ["--points", f"{cutoff['points']:.0f}"]
        else:
            rule = ["--threshold", str(self._inherited_policy.recalibrated(float(cutoff["threshold"])))]
        return NextStep(["promote", self.comparison.name, "--run", self._search.run_id[:8], *rule], purpose)

    @property
    def _is_recommended(self) -> bool:
        """Whether the model is fit to use, and profit or costs choose its cut-off."""
        makes_a_loss = self.study.basis == "profit" and self.study.table["profit"].max() <= 0
        return is_fit_to_promote(self.comparison) and self.study.basis != "present" and not makes_a_loss

    @cached_property
    def _audits(self) -> list[Audit]:
        """The audit at each position of the slider, if a search had protected columns."""
        row = audited_row(self.comparison)
        if row is None:
            return []
        search = self._details_of(row).search
        table = self._tables[row.label] if row.label in self._tables else self._every_cutoff_of(row)
        thresholds = [float(table["threshold"][nearest_to(table, rate)]) for rate in self._stops["approval_rate"]]
        # As in a promotion, a fairer model counts even if the ranking was narrowed, or is by another metric.
        return audits_at(search, among_its_rivals(search), thresholds, self._start)

    def next_step(self) -> NextStep | None:
        """Return the command that deploys the recommended cut-off, if one is recommended."""
        return self._command(self._start, "make it the champion, with this cut-off") if self._is_recommended else None

    def answers(self) -> Iterator[Answer]:
        """Yield the lines of the report's opening on the cut-off and on fairness."""
        if self._is_recommended:
            rate = self.study.recommended.approvals[0].approval_rate.value
            rule = cutoff_rule(self.study.recommended)
            yield Answer("Cut-off", f"approve {rule}; that is {rate:.1%} of applicants in cross-validation")
        if self._audits:
            audit = self._audits[self._start]
            yield Answer(
                "Fairness", fairness_conclusion(audit), "warning" if fairness_concerns(audit, None) else "plain"
            )

    def sections(self) -> Iterator[Section]:
        """Yield the section on the cut-off, and then that on fairness if there is an audit."""
        yield Section("The cut-off", self._cutoff_blocks())
        if audits := self._audits:
            slider = fairness_slider(audits, self._stops["approval_rate"].tolist(), self._start)
            note = Text("Every stored search of this split is compared, in a ranking of them all by AUC.", "note")
            yield Section("Fairness", [slider, note, *score_blocks(audits[self._start])])

    def _cutoff_blocks(self) -> Iterator[Block]:
        study, label, is_fit = self.study, self.best.label, is_fit_to_promote(self.comparison)
        rule, (_, *effects) = cutoff_rule(study.recommended), recommendation(study)
        if study.basis == "present":
            said = "No cut-off can be recommended without data.exposure or data.costs. The slider starts at the one "
            said += f"nearest to {label}'s own threshold: approve {rule}."
        else:
            aim = f"profit of {label} is highest" if study.basis == "profit" else f"cost of {label} is lowest"
            choice = f"The {aim} if you approve {rule}."
            said = f"{choice} This is the recommended cut-off."
            if not self._is_recommended:
                said = (
                    f"No cut-off is recommended{'' if is_fit else ', for the reason that opens this report'}. {choice}"
                )
        yield Text(said)
        yield Bullets(effects)
        stops = range(len(self._stops) if is_fit else 0)
        commands = [self._command(stop, f"promote {label} at this approval rate") for stop in stops]
        yield cutoff_slider(self._tables, self._start, featured(self.comparison), commands)
        notes = [
            f"The table and charts use the cross-validation rows. Each score is at its cut-off nearest to {label}'s "
            "approval rate.",
            _RECALIBRATED if commands and "points" not in self._stops and self._inherited_policy.recalibration else "",
            meaning_of_labels(study.present),
            whose_rates(study),
        ]
        yield Text(" ".join(filter(None, notes)), "note")
