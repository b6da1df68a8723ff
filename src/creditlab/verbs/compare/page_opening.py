"""The report's first screen: what a manager asks of a ranking, answered in plain words."""

import shlex
from dataclasses import dataclass

import numpy as np

from ...display.formats import metric_name
from ...errors import listing
from ...metrics.significance import Estimate
from ...models import BASELINE, FAMILIES
from ...report.numbers import joined
from ...report.ranking.charts import best_readable
from ...report.ranking.verdict import contradictions, simplest_as_good
from ...validation.ranking.comparison import ALPHA, Comparison
from ...validation.ranking.rows import RankingRow

_MOST_NAMED = 4


@dataclass(frozen=True)
class FirstAnswers:
    comparison: Comparison

    @property
    def _leader(self) -> RankingRow:
        return self.comparison.models[0]

    @property
    def _beats_baseline(self) -> bool:
        return simplest_as_good(self.comparison).family != BASELINE

    def _gain_over(self, benchmark: RankingRow) -> float:
        """Above 0 where the leader is better beyond chance, below 0 where it is worse, and otherwise 0."""
        contrast = self.comparison.contrasts[benchmark.label][self._leader.label]
        return self.comparison.direction * contrast.on_folds.value if contrast.p < ALPHA else 0

    @property
    def _unbeaten(self) -> list[str]:
        return [row.label for row in self.comparison.rows if row.benchmark and self._gain_over(row) <= 0]

    @property
    def _stand_in(self) -> RankingRow | None:
        """A readable model that is as good as a leader that is not, as far as can be told."""
        readable = best_readable(self.comparison)
        is_level = any(row is readable for row in self.comparison.level_with_leader[1:])
        return readable if is_level and not contradictions(self.comparison) else None

    @property
    def is_warning(self) -> bool:
        return bool(self.comparison.leader.blocking or not self._beats_baseline or self._unbeaten)

    @property
    def headline(self) -> str:
        label = self._leader.label
        if self.comparison.leader.blocking:
            return "Do not trust these figures yet: the data has severe findings."
        if not self._beats_baseline:
            return "No model is shown to beat the baseline."
        if self._unbeaten:
            return f"{label} leads the models, but is not shown to beat {joined(self._unbeaten)}."
        benchmarks = [row.label for row in self.comparison.rows if row.benchmark]
        return f"{label} leads, and beats {joined(benchmarks or ['the baseline'])} beyond chance."

    @property
    def by_question(self) -> dict[str, str]:
        return {
            "Which model?": self._which(),
            "How sure?": self._how_sure(),
            "Against what?": self._against_what(),
            "What next?": self._what_next(),
        }

    @property
    def command(self) -> str:
        """That which promotes the leader, if it is fit for that."""
        if self.is_warning:
            return ""
        comparison = self.comparison
        which = ["--run", comparison.leader.run_id] if comparison.other_splits else ["--model", self._leader.label]
        return shlex.join(["creditlab", "promote", comparison.name, *which])

    def _which(self) -> str:
        comparison, leader = self.comparison, self._leader
        if leader.family == BASELINE:
            return "None: the baseline scores best."
        what = f" ({FAMILIES[leader.family].help})" if leader.family in FAMILIES else ""
        count = sum(not row.is_reference for row in comparison.rows)
        among = f"leads the {count} models tried" if count > 1 else "is the only model tried"
        score = f"{metric_name(comparison.metric)} is {_value(comparison.leader_score)}"
        if comparison.metric == "roc_auc" and "gini" in comparison.leader.task.directions:
            score += f", a Gini of {2 * comparison.leader_score.value - 1:.3f}"
        said = f"{leader.label}{what} {among}. Its {score}."
        readable = best_readable(comparison)
        if readable and readable is not leader:
            said += f" The best that a person can read is {readable.label}, at {self._score(readable)}."
            gap = readable.performance.corrected[comparison.metric].value - comparison.leader_score.value
            if comparison.direction * gap > 0:
                said += " That is too close to take the lead."
        return said

    def _how_sure(self) -> str:
        comparison = self.comparison
        tested = self._leader.performance.test_intervals[comparison.metric]
        sentences = []
        if not np.isnan(comparison.leader_score.low):
            sentences.append(f"The true figure plausibly lies {_span(comparison.leader_score)}.")
        rows = comparison.leader.profile["test_rows"]
        sentences.append(f"On {rows:,} test rows it was {_value(tested)}.")
        if level := [row.label for row in comparison.level_with_leader[1:]]:
            names = joined(level) if len(level) <= _MOST_NAMED else f"{len(level)} of the others"
            sentences.append(f"The data cannot tell it from {names}.")
        elif sum(not row.is_reference for row in comparison.rows) > 1:
            sentences.append("It beats the other models beyond chance.")
        return " ".join(sentences + contradictions(comparison))

    def _against_what(self) -> str:
        sentences = []
        for row in self.comparison.rows:
            if row.benchmark:
                gain = self._gain_over(row)
                relation = "better, beyond chance" if gain > 0 else "worse, beyond chance"
                relation = relation if gain else "not clearly better or worse"
                sentences.append(f"The benchmark {row.label} scores {self._score(row)}: the leader is {relation}.")
        if not sentences:
            sentences.append("No score in use was given to compare with.")
        floor = next((row for row in self.comparison.rows if row.family == BASELINE), None)
        if floor:
            sentences.append(f"The baseline scores {self._score(floor)}.")
        return " ".join(sentences)

    def _what_next(self) -> str:
        leader = self.comparison.leader
        if leader.blocking:
            return f"Mend the data, or accept the findings if they are sound: {listing(leader.blocking, 5)}."
        if not self._beats_baseline:
            return "Use none of them on this evidence. Look for more rows or better columns, or use more folds."
        if self._unbeaten:
            return f"Keep {joined(self._unbeaten)} for now. More rows or better columns may change that."
        said = "Promote it, which runs the gates." if leader.threshold is None else "Choose a cut-off and promote it."
        if stand_in := self._stand_in:
            said += f" If people must read the model, take {stand_in.label}: the data shows no loss in that."
        return said

    def _score(self, row: RankingRow) -> str:
        return _value(row.performance.corrected[self.comparison.metric])


def _value(estimate: Estimate) -> str:
    return f"{estimate.value:z.{estimate.decimals}f}"


def _span(estimate: Estimate) -> str:
    return f"between {estimate.low:z.{estimate.decimals}f} and {estimate.high:z.{estimate.decimals}f}"
