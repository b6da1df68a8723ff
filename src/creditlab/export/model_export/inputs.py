"""How another engine reads each column: the part of `Column.read` that a list of spellings can express."""

import string
from collections.abc import Container, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...scoring.columns import Column
from ...scoring.values import level_key, read_number

UNSEEN_TEXT = "an unseen category"
_INFINITE = ("inf", "-inf", "infinity", "-infinity")  # as engines print it; the model takes it for a blank
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True, eq=False)
class NumberInput:
    column: Column
    blank_words: list[str]  # texts that stand for no number, trimmed and in lower case
    blank_codes: list[float]  # numbers that do


@dataclass(frozen=True, eq=False)
class LevelInput:
    """Read as trimmed text in lower case. Any text that is not listed here is an unseen category."""

    column: Column
    levels: list[str]  # one text for each category
    variants: dict[str, list[str]]  # a category's other spellings, if it has any
    blank_words: list[str]
    codes: np.ndarray  # (categories + 2,) what the model reads for each category, for an unseen one, and for a blank


Input = NumberInput | LevelInput


def number_input(column: Column, words: Iterable[str] = ()) -> NumberInput:
    """Describe how to read a numeric column. `words` are the texts that it holds among its numbers."""
    texts = _lowered(["", *_INFINITE, *column.missing, *column.spellings, *column.labels, *words])
    blanks = [text for text, value in zip(texts, _read(column, texts), strict=True) if np.isnan(value)]
    numbers = {text: read_number(text, ".") for text in blanks}
    return NumberInput(
        column,
        blank_words=[text for text, number in numbers.items() if np.isnan(number)],
        blank_codes=sorted({number for number in numbers.values() if not np.isnan(number)}),
    )


def level_input(column: Column, met: Iterable[str] = (), omitted: Container[int] = ()) -> LevelInput:
    """Describe how to read a categorical column.

    `met` holds more spellings to recognise. `omitted` holds the codes of categories that need not be listed, because
    they score like an unseen one.
    """
    keys = [level_key(text) for text in (*column.levels, *column.missing, *column.labels)]
    as_floats = [f"{key}.0" for key in keys if key.removeprefix("-").isdecimal()]
    known = [*column.levels, *keys, *column.spellings, *as_floats, "", "true", "false", "1", "0"]
    texts = _lowered([*known, *met])
    unseen, blank = _read(column, [UNSEEN_TEXT, None])
    blank_words = []
    spellings: dict[float, list[str]] = {}
    for text, code in zip(texts, _read(column, texts), strict=True):
        if np.isnan(code):
            blank_words.append(text)
        elif code != unseen and code not in omitted:
            spellings.setdefault(code, []).append(text)
    return LevelInput(
        column,
        levels=[first for first, *_ in spellings.values()],
        variants={first: others for first, *others in spellings.values() if others},
        blank_words=blank_words,
        codes=np.array([*spellings, unseen, blank]),
    )


def _lowered(texts: Iterable[str]) -> list[str]:
    """Return each distinct result of LOWER(TRIM()) on `texts`. Some engines lower every letter, and some only ASCII."""
    trimmed = [text.strip(" ") for text in texts if "\0" not in text]
    return list(dict.fromkeys(form for text in trimmed for form in (text.lower(), text.translate(_ASCII_LOWER))))


def _read(column: Column, cells: Iterable[str | None]) -> np.ndarray:
    return column.read(pd.Series(list(cells), dtype=object))[0]
