"""Reading from the store what is needed to compare the champion's lending with that of its successor."""

from contextlib import suppress
from dataclasses import replace
from zipfile import BadZipFile

from ...errors import UserError
from ...scoring import StoredModel
from ...tracking.registry.champion import Champion
from ...tracking.runs.stored_search import StoredSearch
from ...validation.evidence import EvaluatedModel
from ...validation.later_outcomes import DecidingModel
from ...validation.policy.change import Succession, succession
from .deciding_model import deciding_model

UNREADABLE = (UserError, ValueError, BadZipFile)  # what reading a deleted or damaged run raises


def predicts_the_same(first: StoredModel, second: StoredModel) -> bool:
    """Return whether both models predict the same two classes, so that one cut-off means the same for both."""
    if first.output["task"] != "binary" or second.output["task"] != "binary":
        return False
    if first.output.get("positive_is_good") != second.output.get("positive_is_good"):
        return False
    return str(first.output["labels"]).casefold() == str(second.output["labels"]).casefold()


def succession_of(champion: Champion, successor: StoredSearch | Champion) -> Succession | None:
    """Find applicants for the champion and its successor. Return None unless both give PDs of the same target."""
    after: EvaluatedModel | StoredModel
    if isinstance(successor, StoredSearch):
        after = successor.evaluated_model()
    else:
        after = successor.model
        with suppress(*UNREADABLE):
            after = replace(successor.search.evaluated_model(), model=successor.model)
    if isinstance(after, EvaluatedModel) and not after.summary.task.is_pd:
        return None
    if not predicts_the_same(champion.model, after.model if isinstance(after, EvaluatedModel) else after):
        return None
    before: DecidingModel | StoredModel | None = champion.model
    with suppress(*UNREADABLE):
        before = deciding_model(champion)
    return None if before is None else succession(before, after)
