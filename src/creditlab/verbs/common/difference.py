"""Comparing two models on the rows that their searches keep."""

from contextlib import suppress
from dataclasses import replace

from ...report.difference import Difference
from ...validation.policy.difference import effect_of, stored_pair
from .resolver import ResolvedModel
from .succession import UNREADABLE, predicts_the_same


def are_comparable(before: ResolvedModel, after: ResolvedModel) -> bool:
    """Return whether both are models of the same default."""
    return before.model.gives_decisions and predicts_the_same(before.model, after.model)


def stored_difference(before: ResolvedModel, after: ResolvedModel) -> Difference:
    rows = None
    if are_comparable(before, after):
        with suppress(*UNREADABLE):
            rows = stored_pair(*(replace(one.search.evaluated_model(), model=one.model) for one in (before, after)))
    return Difference(before.model, after.model, effect_of(before.model, after.model, rows) if rows else None)
