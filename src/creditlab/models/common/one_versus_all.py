"""More than two classes, for families that are binary by nature."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ...prepare.sample import Outcome, Sample
from ...scoring.scorers.common import State
from ...scoring.scorers.one_versus_all import OneVersusAllState
from ..family import Family, Params, StateT


class TwoClassFamily(Family[StateT]):
    """Marks a family whose `fit` handles only two classes."""


class OneVersusAll(Family[OneVersusAllState]):
    def __init__(self, inner: Family) -> None:
        self.inner = inner
        self.needs = inner.needs
        self.budget = inner.budget
        self.shares_exactly = inner.shares_exactly

    def check_setup(self, params: Params, columns: Sequence[str], balance: str) -> None:
        self.inner.check_setup(params, columns, balance)

    def complete(self, params: Params) -> Params:
        return self.inner.complete(params)

    def share_key(self, params: Params) -> Hashable:
        return self.inner.share_key(params)

    def fit(self, train: Sample, params: Params) -> OneVersusAllState:
        return _joined([self.inner.fit(sample, params) for sample in _two_class_samples(train)])

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[OneVersusAllState]:
        self.inner.memory_bytes = self.memory_bytes
        by_class = [self.inner.fit_many(sample, group) for sample in _two_class_samples(train)]
        return [_joined(members) for members in zip(*by_class, strict=True)]


def _two_class_samples(train: Sample) -> list[Sample]:
    return [replace(train, y=(train.y == k).astype(int), outcome=Outcome()) for k in range(train.outcome.classes)]


def _joined(members: Sequence[State]) -> OneVersusAllState:
    return {
        "kind": "one_versus_all",
        "members": list(members),
        "warnings": list(dict.fromkeys(warning for member in members for warning in member.get("warnings", []))),
        "converged": all(member.get("converged", True) for member in members),
    }
