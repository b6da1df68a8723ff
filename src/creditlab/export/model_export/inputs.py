"""How another engine reads each column: the part of `Column.read` that lists of spellings and forms express."""

import string
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from ...scoring.columns import Column
from ...scoring.derived import DerivedColumn, FormulaInput
from ...scoring.values import TRUTH_WORDS, as_fraction, is_percent, level_key, read_number
from .number_forms import NumberForms, learn_forms

UNSEEN_TEXT = "an unseen category"
_INFINITE = ("inf", "-inf", "infinity", "-infinity")  # as engines print it; the model takes it for a blank
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
# Text with one of these letters may come with the other, which no change of case leads to.
_RELATED_LETTERS = {
    "\N{GREEK CAPITAL LETTER SIGMA}\N{GREEK SMALL LETTER SIGMA}": "\N{GREEK SMALL LETTER FINAL SIGMA}",
    "\N{LATIN SMALL LETTER DOTLESS I}ŞşĞğ": "İ",
}


@dataclass(frozen=True, eq=False)
class NumberInput:
    column: Column
    blank_words: list[str]  # texts that stand for no number, trimmed and in lower case
    blank_codes: list[float]  # numbers that do
    letters: dict[str, str]  # see `folded`
    forms: NumberForms
    sources: tuple["Input", ...] = ()  # of a derived feature, in the order of its column's


@dataclass(frozen=True, eq=False)
class LevelInput:
    """Read as trimmed text in lower case. Any text that is not listed here is an unseen category."""

    column: Column
    levels: list[str]  # one text for each category
    variants: dict[str, list[str]]  # a category's other spellings, if it has any
    blank_words: list[str]
    codes: np.ndarray  # (categories + 2,) what the model reads for each category, for an unseen one, and for a blank
    letters: dict[str, str]  # see `folded`
    sources: tuple["Input", ...] = ()

    @property
    def gives_text(self) -> bool:
        """Whether a derived feature's formula gives text, and not numbers that are used as categories."""
        return isinstance(self.column, DerivedColumn) and self.column.gives_text


Input = NumberInput | LevelInput


def raw_inputs(inputs: Iterable[Input]) -> list[Input]:
    """Return the inputs that read the user's own columns, with each derived feature replaced by its sources."""
    return list(dict.fromkeys(raw for one in inputs for raw in one.sources or [one]))


def formula_input(source: FormulaInput, met: Collection[str] = ()) -> Input:
    """Describe how formulas read a raw column. A date is read as text first."""
    column = Column(**{part.name: getattr(source, part.name) for part in fields(Column)})
    if not source.nominal:
        return number_input(column, met=[*met, *TRUTH_WORDS])
    # A category may be spelled true for yes, but formulas compare only the texts themselves.
    read = level_input(column, met)

    def is_spelling(text: str, level: str) -> bool:
        return level_key(column.labels.get(level_key(text), text)) == level_key(level)

    variants = {level: [text for text in texts if is_spelling(text, level)] for level, texts in read.variants.items()}
    return replace(read, variants={level: texts for level, texts in variants.items() if texts})


def number_input(column: Column, words: Iterable[str] = (), met: Collection[str] = ()) -> NumberInput:
    """Describe how to read a numeric column. `words` are the texts that it holds among its numbers.

    `met` holds real cells, which show how its numbers and its words for missing are written.
    """
    missing = set(column.missing)
    spelled = sorted(text for text in met if level_key(text) in missing and np.isnan(read_number(text, ".")))
    known = ["", *_INFINITE, *column.missing, *column.spellings, *column.labels, *words, *spelled]
    letters = _letters(known)
    texts = _lowered(known, letters)
    blanks = [text for text, value in zip(texts, _read(column, texts), strict=True) if np.isnan(value)]
    numbers = {text: read_number(text, ".") for text in blanks}
    return NumberInput(
        column,
        blank_words=[text for text, number in numbers.items() if np.isnan(number)],
        blank_codes=sorted({number for number in numbers.values() if not np.isnan(number)}),
        letters=letters,
        forms=learn_forms(column, met),
    )


def level_input(column: Column, met: Iterable[str] = (), omitted: Container[int] = ()) -> LevelInput:
    """Describe how to read a categorical column.

    `met` holds more spellings to recognise. `omitted` holds the codes of categories that need not be listed, because
    they score like an unseen one.
    """
    keys = [level_key(text) for text in (*column.levels, *column.missing, *column.labels)]
    keys += [level_key(as_fraction(read_number(key, "."))) for key in keys if is_percent(key)]
    as_floats = [f"{key}.0" for key in keys if key.removeprefix("-").isdecimal()]
    in_capitals = [level.upper() for level in column.levels]
    known = [*column.levels, *keys, *column.spellings, *in_capitals, *as_floats, "", "true", "false", "1", "0", *met]
    unseen, blank = _read(column, [UNSEEN_TEXT, None])

    def listed(texts: list[str]) -> list[tuple[str, float]]:
        read = zip(texts, _read(column, texts), strict=True)
        return [(text, code) for text, code in read if code != unseen and code not in omitted]

    known = [text for text, _ in listed(known)]
    letters = _letters(known)
    blank_words = []
    spellings: dict[float, list[str]] = {}
    for text, code in listed(_lowered(known, letters)):
        if np.isnan(code):
            blank_words.append(text)
        else:
            spellings.setdefault(code, []).append(text)
    return LevelInput(
        column,
        levels=[first for first, *_ in spellings.values()],
        variants={first: others for first, *others in spellings.values() if others},
        blank_words=blank_words,
        codes=np.array([*spellings, unseen, blank]),
        letters=letters,
    )


def folded(text: str, letters: Mapping[str, str]) -> str:
    """Return a text as a query compares it: trimmed, with `letters` replaced, and with A to Z in lower case.

    Engines disagree on the lower case of every other letter, so a query replaces those that its column needs.
    """
    return "".join(letters.get(letter, letter) for letter in text.strip(" ")).translate(_ASCII_LOWER)


def _letters(texts: Iterable[str]) -> dict[str, str]:
    """Return what the model makes of each letter beyond ASCII in `texts`, and of that letter in the other case."""
    own = {letter for letter in set("".join(texts)) if not letter.isascii()}
    own.update(*(related for group, related in _RELATED_LETTERS.items() if own.intersection(group)))
    cased = {form for letter in own for form in (letter, letter.upper(), letter.lower()) if len(form) == 1}
    lowered = {letter: letter.casefold().lower() for letter in sorted(cased) if not letter.isascii()}
    return {letter: lower for letter, lower in lowered.items() if lower != letter}


def _lowered(texts: Iterable[str], letters: Mapping[str, str]) -> list[str]:
    """Return each distinct form of `texts` in lower case: a query's, then PMML's. Engines trim different spaces."""
    trimmed = [form for text in texts if "\0" not in text for form in (text.strip(" "), text.strip())]
    return list(dict.fromkeys(form for text in trimmed for form in (folded(text, letters), text.lower())))


def _read(column: Column, cells: Iterable[str | None]) -> np.ndarray:
    return column.read(pd.Series(list(cells), dtype=object))[0]
