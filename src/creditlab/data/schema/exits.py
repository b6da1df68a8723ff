"""Which labels of a time to default mean a default, a competing exit, or a loan that is still open."""

import re

import numpy as np

from ...config import DataConfig
from ...display.formats import setting_text
from ...errors import UserError, listing
from ...prepare.sample import CENSORED, COMPETING, DEFAULTED
from ...scoring.columns import Column
from .label_words import YES, badness, label_positions, label_words

_ENDED = re.compile(r"(fully |early )?(pre ?paid|prepay(ment)?|repaid|paid( off| in full)?|closed|settled|refinanced)")


def exit_codes(column: Column, counts: np.ndarray, data: DataConfig) -> list[int]:
    """Return how a row with each of the column's labels ends. `counts` has the rows of each label."""
    levels = column.levels
    positive, negative, competing = (
        label_positions(f"data.{key}", getattr(data, key), levels) for key in ("positive", "negative", "competing")
    )
    named = [*positive, *negative, *competing]
    if twice := [levels[i] for i in named if named.count(i) > 1]:
        raise UserError(f"'{twice[0]}' is in two of data.positive, data.negative and data.competing. Keep it in one.")
    rest = [i for i in range(len(levels)) if i not in named]
    if not positive:
        positive = _defaults_among(rest, column, counts, data)
        rest = [i for i in rest if i not in positive]
    ended = [levels[i] for i in rest if _ENDED.fullmatch(label_words(levels[i]))]
    if ended or len(rest) > (not negative):
        raise _unexplained(column, [levels[i] for i in rest], ended, data)
    if len(positive) == len(levels):
        raise UserError(f"Every label of '{column.name}' is a default. Remove one from data.positive.")
    return [DEFAULTED if i in positive else COMPETING if i in competing else CENSORED for i in range(len(levels))]


def _defaults_among(rest: list[int], column: Column, counts: np.ndarray, data: DataConfig) -> list[int]:
    levels = column.levels
    if len(rest) == 1 and (data.negative or badness(levels[rest[0]], "") > 0):
        return rest
    by_word = [i for i in rest if label_words(levels[i]) in YES] or [i for i in rest if badness(levels[i], "") > 0]
    if len(by_word) == 1:
        return by_word
    if len(levels) == len(rest) == 2:
        return [1 if counts[1] <= counts[0] else 0]
    raise UserError(
        f"'{column.name}' has the labels {listing(levels)}. Name those of a default in data.positive, and those of "
        "any other end of a loan, such as prepayment, in data.competing."
    )


def _unexplained(column: Column, rest: list[str], ended: list[str], data: DataConfig) -> UserError:
    example = setting_text([*data.competing, *ended] if ended else ["LABEL"])
    return UserError(
        f"'{column.name}' has labels that no key explains: {listing(rest)}. A loan that has ended cannot default, so "
        f'taking it as still open would overstate the PD. Name such exits with "data.competing={example}". '
        "Name the labels of open loans in data.negative, if there are several."
    )
