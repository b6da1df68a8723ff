"""Gathering from the store what a fairness audit of protected groups needs."""

from dataclasses import replace

from ...metrics.shares import approved_at
from ...models import BASELINE
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import Store
from ...validation.fairness.alternatives import Alternative, AlternativeScorer, lowest_ratios
from ...validation.fairness.audit import Audit, audit
from ...validation.fairness.crossed import crossed_columns, with_crossed_groups
from ...validation.ranking.comparison import Comparison


def audit_of_ranking(store: Store, comparison: Comparison) -> Audit | None:
    """Audit the best model that had protected columns, if there is one."""
    for summary in comparison.summaries:
        if summary.family != BASELINE and summary.metadata_columns.get("protected"):
            return audit_with_alternatives(StoredSearch(store, summary.run_id), comparison)
    return None


def audit_with_alternatives(
    search: StoredSearch, comparison: Comparison, threshold: float | None = None
) -> Audit | None:
    """Audit a search, and compare it with the models that are not significantly different from the best.

    `comparison` ranks the search's split. `threshold` is by default the search's own.
    """
    found = audit(search.evaluated_model(), threshold)
    if found is None or search.validated is None:
        return None
    labels = {row.summary.run_id: row.label for row in comparison.rows if row.summary}
    as_good = [row.summary.run_id for row in comparison.level_with_leader if row.summary and not row.is_reference]
    scorer = AlternativeScorer(search.validated, found.approval_rate, found.references)
    alternatives = []
    for run_id in dict.fromkeys([search.run_id, *as_good]):
        other = StoredSearch(search.store, run_id)
        alternatives += _of_search(other, labels.get(run_id, found.label), scorer, search)
    return replace(found, label=alternatives[0].label, alternatives=alternatives)


def _of_search(other: StoredSearch, label: str, scorer: AlternativeScorer, audited: StoredSearch) -> list[Alternative]:
    """Return a search's winner, followed by its fairest trial if that is fairer."""
    trials, test_metadata = other.trial_scores(), audited.held_out.metadata
    approved = approved_at(scorer.approval_rate, other.held_out.predictions["rank"], test_metadata.weight)
    winner = scorer.judge(label, trials.scores[trials.winner])
    on_test = lowest_ratios(
        approved, with_crossed_groups(test_metadata), winner.references, crossed_columns(test_metadata)
    )
    winner = replace(winner, test_ratios=on_test)
    if not trials.numbers:
        return [winner]
    labels = [f"{label}, trial {number}" for number in trials.numbers]
    to_match = scorer.rows.predictions["rank"]
    trial = scorer.fairest_trial(labels, trials.scores, to_match, audited.summary.valid_to_train)
    return [winner, trial] if trial and trial.lowest_ratio > winner.lowest_ratio else [winner]
