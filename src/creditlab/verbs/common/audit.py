"""Gathering from the store what a fairness audit of protected groups needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...models import BASELINE
from ...scoring import StoredModel
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import Store
from ...validation.fairness.alternatives import as_good_trials, with_alternatives
from ...validation.fairness.audit import Audit, Auditor, is_auditable
from ...validation.fairness.rivals import Rival, Role
from ...validation.ranking.comparison import Comparison, with_reference
from ...validation.ranking.contrasts import Significance
from ...validation.ranking.rows import RankingRow


def audited_row(comparison: Comparison) -> RankingRow | None:
    """Return the best model that had protected columns, if there is one."""
    searches = (row for row in comparison.rows if row.summary and row.family != BASELINE)
    return next((row for row in searches if row.source.metadata_columns.get("protected")), None)


def audit_of_ranking(store: Store, comparison: Comparison) -> Audit | None:
    """Audit the best model that had protected columns, at its own threshold."""
    row = audited_row(comparison)
    return audit_with_alternatives(StoredSearch(store, row.source.run_id), comparison) if row else None


def audit_with_alternatives(
    search: StoredSearch, comparison: Comparison, threshold: float | None = None, served: StoredModel | None = None
) -> Audit | None:
    """Audit a search, and compare it with the other models and the benchmarks at the same approval rate.

    `comparison` ranks the search's split. `threshold` is by default the search's own. `served` is the model with
    the policy whose final decisions are audited.
    """
    return next(iter(audits_at(search, comparison, [threshold], served=served)), None)


def audits_at(
    search: StoredSearch,
    comparison: Comparison,
    thresholds: Sequence[float | None],
    main: int = 0,
    served: StoredModel | None = None,
) -> list[Audit]:
    """Audit a search at each threshold, if it can be audited. Only audit `main` says how each group is scored."""
    evaluated = search.evaluated_model()
    if not is_auditable(evaluated):
        return []
    own = next(row for row in comparison.rows if row.summary and row.summary.run_id == search.run_id)
    auditor = Auditor(replace(evaluated, model=served or evaluated.model))
    audits = [
        replace(auditor.at(threshold, scoring=position == main), label=own.label)
        for position, threshold in enumerate(thresholds)
    ]
    if auditor.final_rows:  # other models have no stored scores for these rows
        return audits
    return with_alternatives(auditor, audits, list(_rivals(search, with_reference(comparison, own), own)))


def _rivals(search: StoredSearch, comparison: Comparison, own: RankingRow) -> Iterator[Rival]:
    """Yield the benchmarks, and then each search followed by those of its trials that are as good as `own`."""
    rows = search.validated
    assert rows is not None
    for row in sorted(comparison.rows, key=lambda row: (not row.benchmark, row is not own)):
        if row.family == BASELINE and row is not own:
            continue
        other = search if row.source.run_id == search.run_id else StoredSearch(search.store, row.source.run_id)
        theirs, test = other.validated, other.held_out
        # A stored search may hold the scores of a sample only.
        if theirs is None or not np.array_equal(theirs.y, rows.y):
            continue
        if row.benchmark:
            name = row.benchmark.name
            yield Rival(row.label, Role.BENCHMARK, theirs.benchmarks[name]["rank"], test.benchmarks[name]["rank"])
            continue
        role = _role_of(row, comparison, own)
        if role is not Role.AUDITED:
            yield Rival(row.label, role, theirs.predictions["rank"], test.predictions["rank"])
        if role in (Role.AUDITED, Role.AS_GOOD):
            yield from as_good_trials(_trials(other, row.label), rows, search.summary.valid_to_train)


def _role_of(row: RankingRow, comparison: Comparison, own: RankingRow) -> Role:
    if row is own:
        return Role.AUDITED
    if set(row.source.blocking) - set(own.source.blocking):
        return Role.BLOCKED
    return Role.WORSE if comparison.significance(row, own) is Significance.WORSE else Role.AS_GOOD


def _trials(search: StoredSearch, label: str) -> Iterator[Rival]:
    """Yield the trials that lost to the search's winner."""
    trials = search.trial_scores()
    for position, number in enumerate(trials.numbers):
        if position != trials.winner:
            yield Rival(f"trial {number} of {label}", Role.AS_GOOD, trials.scores[position], trial_of=label)
