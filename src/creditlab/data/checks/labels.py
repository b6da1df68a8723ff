"""The check for a positive class that may not be the bad outcome."""

import re
from collections.abc import Iterator

from ...config import DataConfig
from ...tasks import Binary, Task
from ..dataset import Dataset
from .finding import SEVERE, Finding

_NEGATION = r"\b(?P<negation>(?:not?|non|never) (?:\w+ )??)?"
_GOOD = re.compile(
    rf"{_NEGATION}(?:good|paid|repaid|current|performing|approved?|approval|accepted|granted|cured|survived|ok|healthy"
    r"|solvent|creditworthy|creditability|bom|bueno|gut|bon)\b"
)
_BAD = re.compile(
    rf"{_NEGATION}(?:bad|default(?:ed|er|s)?|charged? ?off|written off|delinquent|arrears|late|fraud|rejected|declined"
    r"|unpaid|insolvent|mau|malo|schlecht|mauvais)\b"
)
_YES = ("1", "yes", "y", "true")
_NO = ("0", "no", "n", "false")


def positive_class(dataset: Dataset) -> Iterator[Finding]:
    """Find a positive class that is a doubtful guess, or that looks like the good outcome.

    Points, approvals and decline reasons all assume that the positive class is the bad outcome.
    """
    if isinstance(dataset.task, Binary):
        yield from doubts_on_class(dataset.task, dataset.table.data, dataset.table.target.column.name)


def doubts_on_class(task: Task, data: DataConfig, target: str) -> Iterator[Finding]:
    negative, positive = map(str, task.labels)
    is_guessed = not (data.positive or data.negative)
    if is_guessed and _words(negative) in _YES and _words(positive) in _NO:
        message = (
            f"'{positive}' was taken as the positive class of '{target}' only because it is the smaller one. If "
            f"'{negative}' is the bad outcome, every decision would be reversed. "
            f"Name the bad outcome: data.positive={negative} or data.positive={positive}."
        )
        yield Finding(SEVERE, "", message)
    elif data.positive_is is None and _badness(positive, target) < _badness(negative, target):
        message = (
            f"The positive class of '{target}', '{positive}', looks like the good outcome, so good customers would be "
            "declined. Name the bad outcome in data.positive. To predict the good outcome, with no lending decisions, "
            f"set data.positive_is=good. If '{positive}' is the bad outcome, set data.positive_is=bad."
        )
        yield Finding(SEVERE, "", message)


def _badness(label: str, target: str) -> int:
    """Return 1 for a class that means bad, -1 for good, and otherwise 0. A yes or a no answers the target's name."""
    words = _words(label)
    if words in _YES + _NO:
        return _sense(_words(target)) * (1 if words in _YES else -1)
    return _sign(sum(_sense(_words(part)) for part in label.split(" | ")))


def _words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", text).casefold()
    return re.sub(r"\bnon(?=[a-z])", "non ", spaced).strip()


def _sense(words: str) -> int:
    found = ((sense, pattern.search(words)) for sense, pattern in ((1, _BAD), (-1, _GOOD)))
    return _sign(sum(-sense if match["negation"] else sense for sense, match in found if match))


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
