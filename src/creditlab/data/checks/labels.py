"""The check for a positive class that may not be the bad outcome."""

from collections.abc import Iterator

from ...config import DataConfig
from ...tasks import Binary, Task
from ..dataset import Dataset
from ..schema.label_words import NO, YES, badness, label_words
from .finding import SEVERE, Finding


def positive_class(dataset: Dataset) -> Iterator[Finding]:
    """Find a positive class that is a doubtful guess, or that looks like the good outcome.

    Points, approvals and decline reasons all assume that the positive class is the bad outcome.
    """
    if isinstance(dataset.task, Binary):
        yield from doubts_on_class(dataset.task, dataset.table.data, dataset.table.target.column.name)


def doubts_on_class(task: Task, data: DataConfig, target: str) -> Iterator[Finding]:
    negative, positive = map(str, task.labels)
    is_guessed = not (data.positive or data.negative)
    if is_guessed and label_words(negative) in YES and label_words(positive) in NO:
        message = (
            f"'{positive}' was taken as the positive class of '{target}' only because it is the smaller one. If "
            f"'{negative}' is the bad outcome, every decision would be reversed. "
            f"Name the bad outcome: data.positive={negative} or data.positive={positive}."
        )
        yield Finding(SEVERE, "", message)
    elif data.positive_is is None and badness(positive, target) < badness(negative, target):
        message = (
            f"The positive class of '{target}', '{positive}', looks like the good outcome, so good customers would be "
            "declined. Name the bad outcome in data.positive. To predict the good outcome, with no lending decisions, "
            f"set data.positive_is=good. If '{positive}' is the bad outcome, set data.positive_is=bad."
        )
        yield Finding(SEVERE, "", message)
