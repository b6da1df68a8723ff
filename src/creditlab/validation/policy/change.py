"""What a change of champion does to lending, measured on rows that both models have scored."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...data.later.booking import find_booking
from ...scoring import StoredModel
from ...scoring.boundaries import lowest_positive
from ...scoring.columns import BadInput
from ..evidence import EvaluatedModel
from ..gates.shared_rows import unseen_by
from ..later_outcomes import DecidingModel
from .rows import Declined, ScoredRows, binary_output, cross_validation_rows

_LEAST_UNSEEN = 200  # with fewer rows that are new to both models, their training rows are used too


@dataclass(frozen=True)
class Change:
    """The effect of a new model or policy on some rows. Each pair holds the value before and the value after."""

    name: str  # of the rows
    rows: int
    newly_declined: int
    newly_approved: int
    mean_probability: tuple[float, float]
    approval_rate: tuple[float, float]

    @property
    def decisions(self) -> int:
        return self.newly_declined + self.newly_approved

    def numbers(self) -> dict[str, str | float]:
        """Return the name of the rows, and the rates under the names that results give them."""
        names = "approval_rate_before", "approval_rate_after", "mean_pd_before", "mean_pd_after"
        return {"rows": self.name, **dict(zip(names, [*self.approval_rate, *self.mean_probability], strict=True))}


@dataclass(frozen=True)
class CommonRows:
    """The same applicants, as the model before and the model after a change score them."""

    before: ScoredRows
    after: ScoredRows

    def change(self, before: StoredModel, after: StoredModel) -> Change:
        """Measure the change between the two models, each with its policy."""

        def mean(values: np.ndarray) -> float:
            return float(np.average(values, weights=self.after.door.weight))

        old, new = self.before.door.probability(before.policy), self.after.door.probability(after.policy)
        was_approved = old < lowest_positive(binary_output(before)["threshold"])
        is_approved = new < lowest_positive(binary_output(after)["threshold"])
        return Change(
            name=self.after.name + " and the declined" * bool(self.after.declined),
            rows=len(old),
            newly_declined=int((was_approved & ~is_approved).sum()),
            newly_approved=int((is_approved & ~was_approved).sum()),
            mean_probability=(mean(old), mean(new)),
            approval_rate=(mean(was_approved), mean(is_approved)),
        )


@dataclass(frozen=True)
class Succession:
    """What is known about the applicants on whom one PD model would replace another."""

    common: CommonRows | None  # None if neither model can read the other's applicants
    is_booked: bool = False  # whether the new model's own rows are loans that the old one approved


def succession(before: DecidingModel | StoredModel, after: EvaluatedModel | StoredModel) -> Succession:
    """Find applicants for both models. A model that has lost its search is given alone.

    Two searches of one split share their cross-validation rows. Otherwise the rows are the new model's test set, or
    the old model's if the new one was built on booked loans, which say nothing of the approval rate. A search
    without a test set gives a sample of its training rows instead.
    """
    found = _accepted_by_both(before, after)
    old = before.evaluated if isinstance(before, DecidingModel) else before
    return replace(found, common=_with_declined(found.common, old, after)) if found.common else found


def _with_declined(common: CommonRows, *pair: EvaluatedModel | StoredModel) -> CommonRows:
    """Give both sides the same declined applicants, if either search has them and the other model can read them."""
    models = [one.model if isinstance(one, EvaluatedModel) else one for one in pair]
    sides: list[Declined | None] = [None, None]
    for owner in pair:
        if isinstance(owner, EvaluatedModel) and owner.validated and (stored := owner.validated.declined):
            with suppress(BadInput):
                sides = [Declined.scored(model, stored, by_another=model is not owner.model) for model in models]
    return CommonRows(replace(common.before, declined=sides[0]), replace(common.after, declined=sides[1]))


def _accepted_by_both(before: DecidingModel | StoredModel, after: EvaluatedModel | StoredModel) -> Succession:
    old = before.evaluated if isinstance(before, DecidingModel) else before
    if isinstance(old, EvaluatedModel) and isinstance(after, EvaluatedModel) and _share_folds(old, after):
        return Succession(CommonRows(*(cross_validation_rows(one.model, one.validated) for one in (old, after))))
    on_new = _examples_of(after, old, "the new model")
    is_booked = False
    if on_new and isinstance(before, DecidingModel):
        decided = before.decisions(on_new[1].probability(before.evaluated.model.policy), on_new[1].metadata.weight)
        no_blanks = np.zeros(len(on_new[1].y), dtype=bool)
        is_booked = find_booking(decided.rows, no_blanks, decided.validation, decided.cutoffs, None) is not None
    if on_new and not is_booked:
        return Succession(CommonRows(before=on_new[1], after=on_new[0]))
    on_old = _examples_of(old, after, "the earlier model")
    return Succession(CommonRows(*on_old) if on_old else None, is_booked)


def _share_folds(first: EvaluatedModel, second: EvaluatedModel) -> bool:
    assert first.validated is not None and second.validated is not None
    is_same_split = first.summary.split_id == second.summary.split_id
    return is_same_split and np.array_equal(first.validated.rows, second.validated.rows)


def _examples_of(
    owner: EvaluatedModel | StoredModel, other: EvaluatedModel | StoredModel, who: str
) -> tuple[ScoredRows, ScoredRows] | None:
    """Return the owner's examples as the owner and as the other model score it, if the other can read it."""
    if not isinstance(owner, EvaluatedModel):
        return None
    test, name = owner.examples, f"{who}'s {'test set' if owner.summary.has_test_set else 'training rows'}"
    models = owner.model, other.model if isinstance(other, EvaluatedModel) else other
    try:
        # Some families give their own training rows more extreme scores.
        unseen = unseen_by(other, owner) if isinstance(other, EvaluatedModel) else None
        kept = unseen if unseen is not None and unseen.sum() >= _LEAST_UNSEEN else np.ones(len(test.y), dtype=bool)
        y, metadata, frame = test.y[kept], test.metadata.take(kept), test.frame[kept]
        own, others = (ScoredRows.from_coded(name, model, y, metadata, model.read(frame)) for model in models)
    except BadInput:
        return None
    if owner.sample:
        own = ScoredRows.from_scores(name, owner.model, y, metadata, owner.sample.expected_scores[kept], None)
    return own, others
