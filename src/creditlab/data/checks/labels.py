"""The check for a positive class that was guessed wrongly."""

import re
from collections.abc import Iterator

from ..dataset import Dataset
from .finding import SEVERE, Finding

_GOOD = re.compile(
    r"\b(?:good|paid|repaid|current|performing|approved?|accepted|ok|healthy|solvent|creditworthy|bom|bueno|gut|bon)\b"
)
_BAD = re.compile(
    r"\b(?:bad|default(?:ed|er|s)?|charged? ?off|written off|delinquent|arrears|late|fraud|rejected|declined"
    r"|unpaid|insolvent|mau|malo|schlecht|mauvais)\b"
)
_NEGATED = re.compile(r"\b(?:not?|non|never) ")
_YES = ("1", "yes", "y", "true")
_NO = ("0", "no", "n", "false")


def positive_class(dataset: Dataset) -> Iterator[Finding]:
    """Find a guessed positive class that looks like the good outcome. Points and approvals assume that it is bad."""
    table, labels = dataset.table, dataset.task.labels
    if dataset.task.outcome.classes != 2 or table.data.positive or table.data.negative:
        return
    negative, positive = (_badness(str(label), table.target.column.name) for label in labels)
    if positive < negative:
        message = (
            f"'{labels[1]}' was chosen as the positive class because it is the smaller one, but it looks like the good "
            f"outcome, so points and approvals would be reversed. Set data.positive='{labels[0]}'."
        )
        yield Finding(SEVERE, "", message)


def _badness(label: str, target: str) -> int:
    """Return 1 for a label that means bad, -1 for good, and otherwise 0. A yes or a no answers the target's name."""
    words = _words(label)
    if words in _YES + _NO:
        return _sense(_words(target)) * (1 if words in _YES else -1)
    return _sense(words)


def _words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", text).casefold()
    return re.sub(r"\bnon(?=[a-z])", "non ", spaced).strip()


def _sense(words: str) -> int:
    sense = int(bool(_BAD.search(words))) - int(bool(_GOOD.search(words)))
    return -sense if _NEGATED.search(words) else sense
