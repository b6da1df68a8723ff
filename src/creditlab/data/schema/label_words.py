"""An outcome's labels: which ones a key names, and whether their words mean something good or something bad."""

import re
from collections.abc import Sequence

from ...errors import unknown
from ...scoring.values import level_key

_NEGATION = r"\b(?P<negation>(?:not?|non|never) (?:\w+ )??)?"
_GOOD = re.compile(
    rf"{_NEGATION}(?:good|paid|repaid|current|performing|approved?|approval|accepted|granted|cured|survived|ok|healthy"
    r"|solvent|creditworthy|creditability|bom|bueno|gut|bon)\b"
)
_BAD = re.compile(
    rf"{_NEGATION}(?:bad|default(?:ed|er|s)?|charged? ?off|written off|delinquent|arrears|late|fraud|rejected|declined"
    r"|unpaid|insolvent|mau|malo|schlecht|mauvais)\b"
)
YES = ("1", "yes", "y", "true")
NO = ("0", "no", "n", "false")


def badness(label: str, target: str) -> int:
    """Return 1 for a class that means bad, -1 for good, and otherwise 0. A yes or a no answers the target's name."""
    words = label_words(label)
    if words in YES + NO:
        return _sense(label_words(target)) * (1 if words in YES else -1)
    return _sign(sum(_sense(label_words(part)) for part in label.split(" | ")))


def label_words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", text).casefold()
    return re.sub(r"\bnon(?=[a-z])", "non ", spaced).strip()


def _sense(words: str) -> int:
    found = ((sense, pattern.search(words)) for sense, pattern in ((1, _BAD), (-1, _GOOD)))
    return _sign(sum(-sense if match["negation"] else sense for sense, match in found if match))


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def label_positions(key: str, given: Sequence[object], levels: list[str]) -> list[int]:
    """Return the positions in `levels` of the labels that a key names, and refuse any other."""
    keys = [level_key(level) for level in levels]
    for label in given:
        if level_key(label) not in keys:
            raise unknown(f"label in {key}", label, levels)
    return sorted({keys.index(level_key(label)) for label in given})
