"""Seeded random formulas of every operation, and awkward rows to work them out on."""

import numpy as np
import pandas as pd

_DAYS = ["2023-01-31", "2023-02-28", "2024-01-30", "2024-01-31", "2024-02-28", "2024-02-29", "2024-03-31", "2024-04-30"]
_DAYS += [
    "2025-02-28",
    "2000-02-29",
    "1900-02-28",
    "1900-03-01",
    "1999-12-31",
    "2024-03-01",
    "2023-06-15",
    "2024-06-15",
]
_COLUMNS = {
    "a": [0, 0, 1, -1, 2, 7, 0.1, 0.5, -0.5, 2.5, -2.675, 1234.5, 1e-3],
    "b": [0, 1, 2, 3, -4, 10, 36],
    "limit": [0.25, 0.3, 100, 250, -7.5, 0],
    "opened": _DAYS,
    "closed on": _DAYS,
    "home": ["own", "Rent", " rent ", "OWN", "family", "O'Brien"],
    "term": [
        "36 months",
        "60 Months",
        "< 1 year",
        "10+ years",
        "-2.5 points",
        "1,200 a month",
        "none",
        "5e3",
        "v1.2.3",
    ],
}
_LEAVES = {
    "number": ["a", "b", "limit", "a", "b", "0", "1", "2", "0.1", "-3", "12"],
    "date": ["opened", '"closed on"', "opened", '"closed on"', "'2024-02-29'", "'2023-01-31'"],
    "text": ["home", "term", "home", "term", "'rent'", "'Own'", "'36 months'"],
    "condition": ["a > b", "limit is null", "home = 'rent'", 'opened < "closed on"'],
}
_CHOICES = ["case when {condition} then {T} else {T} end", "case when {condition} then {T} end", "coalesce({T}, {T})"]
_ORDERED = ["least({T}, {T})", "greatest({T}, {T}, {T})"]
_FORMS = {
    "number": [
        *(f"({{number}} {sign} {{number}})" for sign in "+-*//"),
        *("{number} - {number} * {number}", "-({number})", "abs({number})", "floor({number})", "ln({number})"),
        *("round({number})", "round({number}, 2)", "round({number}, -1)", "nullif({number}, 0)", "({condition})"),
        *(f"{unit}_between({{date}}, {{date}})" for unit in ("days", "months", "months", "years")),
        *("month({date})", "number({text})", "length({text})", "case b when 1 then {number} when 2 then 5 else 0 end"),
        *_CHOICES,
        *_ORDERED,
    ],
    "date": [*_CHOICES, *_ORDERED],
    "text": _CHOICES,
    "condition": [
        *(f"{{number}} {sign} {{number}}" for sign in ("=", "<>", "<", "<=", ">", ">=")),
        *("({condition} and {condition})", "({condition} or {condition})", "not ({condition})", "not ({condition})"),
        *("{number} in (0, 1, -1)", "{number} not in (2, 0.5)", "{number} between {number} and {number}"),
        *("home in ('own', 'O''Brien')", "{text} <> home", "coalesce(home, {text}) not in ('RENT')"),
        *("opened >= {date}", "{number} is null", "{text} is not null"),
    ],
}


def awkward_rows(count=150, seed=0):
    """Blanks, zeros, halves, month ends, leap days and several spellings of one text."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            name: pd.Series(values).sample(count, replace=True, random_state=rng).to_numpy()
            for name, values in _COLUMNS.items()
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.12)


def random_formulas(count, seed):
    rng = np.random.default_rng(seed)

    class Parts(dict):
        def __missing__(self, kind):
            return formula(kind, self["depth"] - 1)

    def formula(kind, depth):
        if depth == 0 or (depth < 3 and rng.random() < 0.25):
            return rng.choice(_LEAVES[kind])
        return rng.choice(_FORMS[kind]).replace("{T}", f"{{{kind}}}").format_map(Parts(depth=depth))

    # Adding a column keeps a formula of constants alone from being refused.
    endings = {
        "number": "{} + 0 * coalesce(b, 0)",
        "condition": "({}) and coalesce(b, 0) < 99",
        "text": "coalesce({}, home)",
    }
    kinds = rng.choice(list(endings), count, p=[0.65, 0.25, 0.1])
    return [endings[kind].format(formula(kind, 3)) for kind in kinds]
