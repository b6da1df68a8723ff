"""Reading dates for formulas, in a format that was fixed at training. A date is a number such as 20240131."""

import calendar
import math
import re
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Literal

ISO = "YYYY-MM-DD"
END = "$"  # marks the end of a text, in its shape
DIGITS_AS_ZERO = dict.fromkeys("123456789", "0")
_SHAPE = str.maketrans(DIGITS_AS_ZERO)
_SEPARATORS = {",": "", "/": "-", ".": "-", " ": "-"}
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WORDS = {
    "months": {
        name[:size]: f"{month:02}"
        for month, name in enumerate(_MONTHS, start=1)
        for size in (len(name), 4 if month == 9 else 3, 3)
    },
    "quarters": {f"q{quarter}": f"{3 * quarter - 2:02}" for quarter in range(1, 5)},
}


@dataclass(frozen=True)
class DateLayout:
    """The place of each digit in one way of writing a date, such as D-MM-YYYY."""

    template: str

    @property
    def shapes(self) -> list[str]:
        """How a text in this layout starts, with every digit as 0. A time of day may follow a day."""
        may_go_on = "D" in self.template or "-" not in self.template
        return [re.sub("[YMD]", "0", self.template) + tail for tail in (END, *("-t:" * may_go_on))]

    def span(self, field: str) -> tuple[int, int]:
        """Return where the field Y, M or D starts, and its width, which is 0 if there is no such field."""
        return self.template.find(field), self.template.count(field)


@dataclass(frozen=True)
class DateFormat:
    """How a column writes its dates. ISO dates are read too, because that is how date cells print."""

    pattern: str = ISO  # every separator is written as a dash
    words: Literal["months", "quarters"] | None = None  # what stands in place of the month's digits
    first_year: int = 1950  # of the hundred that a year of two digits can mean

    @property
    def replacements(self) -> dict[str, str]:
        """What to replace in a lower-case text, in turn, before it is matched to the layouts."""
        return _WORDS[self.words] | _SEPARATORS if self.words else _SEPARATORS

    @property
    def layouts(self) -> list[DateLayout]:
        return _layouts(self.pattern, bool(self.words))

    @property
    def in_words(self) -> str:
        examples = dict.fromkeys([self.write(20241231), "2024-12-31"])
        return f"dates such as {' or '.join(examples)}"

    def read(self, value: object) -> float:
        """Return the day that a cell names, or NaN. A date without a day is the first of its month."""
        text = str(value).strip(" ").lower()
        for old, new in self.replacements.items():
            text = text.replace(old, new)
        shape = text.translate(_SHAPE) + END
        for shapes, spans in _matchers(self.pattern, bool(self.words)):
            if shape.startswith(shapes):
                year, month, day = (int(text[start : start + width]) if width else 1 for start, width in spans)
                if spans[0][1] == 2:
                    year = self.first_year + (year - self.first_year) % 100
                exists = year > 0 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
                return float(year * 10_000 + month * 100 + day) if exists else math.nan
        return math.nan

    def write(self, day: float) -> str:
        """Write a day in this format. A pattern with no day loses it."""
        year, month, date = iso_text(day).split("-")
        if self.words:
            month = _MONTHS[int(month) - 1][:3] if self.words == "months" else f"Q{(int(month) + 2) // 3}"
        return self.pattern.replace("YYYY", year).replace("YY", year[2:]).replace("DD", date).replace("MM", month)


def iso_text(day: float) -> str:
    digits = f"{day:08.0f}"
    return f"{digits[:4]}-{digits[4:6]}-{digits[6:]}"


@cache
def _layouts(pattern: str, has_words: bool) -> list[DateLayout]:
    """List ISO, and then the pattern with and without leading zeros. Without separators, only the first can be lost."""

    def forms(field: str) -> list[str]:
        is_short = ("-" in pattern or pattern.startswith(field)) and not (field == "MM" and has_words)
        return [field, field[0]] if is_short else [field]

    own = [pattern.replace("DD", day).replace("MM", month) for day, month in product(forms("DD"), forms("MM"))]
    return [DateLayout(template) for template in dict.fromkeys([ISO, *own])]


@cache
def _matchers(pattern: str, has_words: bool) -> list[tuple[tuple[str, ...], list[tuple[int, int]]]]:
    return [(tuple(one.shapes), [one.span(field) for field in "YMD"]) for one in _layouts(pattern, has_words)]
