"""Learning how formulas read a raw column: as numbers, as dates in one format, or as text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...config import DataConfig
from ...errors import UserError
from ...scoring.dates import ISO, DateFormat, iso_text
from ...scoring.derived import FormulaInput
from ...scoring.formulas import DIGITS, Tree, columns_in, nodes
from ...scoring.values import level_key
from ..schema.column_stats import COMMON, MOSTLY, ColumnStats
from ..schema.dates import are_compact_dates, day_or_month_first, is_date
from ..schema.decimals import decimal_marks
from ..schema.kinds import infer_kind
from ..schema.learn_columns import number_column
from .trees import Type

_IN_DIGITS = (
    *(ISO, "YYYY-MM", "MM-YYYY", "YYYYMMDD", "YYYYMM", "MMYYYY"),
    *("DD-MM-YYYY", "MM-DD-YYYY", "DD-MM-YY", "MM-DD-YY", "DDMMYYYY", "MMDDYYYY"),
)
_WITH_MONTH_NAMES = (
    *("DD-MM-YYYY", "DD-MM-YY", "MM-DD-YYYY", "MM-YYYY", "MM-YY"),
    *("DDMMYYYY", "DDMMYY", "MMYYYY", "MMYY"),
)
_SAS_TIME = re.compile(r"(?i)^(\d\d[a-z]{3}\d+):.*")
_LATEST_SHORT_YEAR = 60  # the latest two-digit year of a column is in this century up to here
_QUANTILES = (0.5, 0.05, 0.25, 0.75, 0.95)
_MOST_EXAMPLES = 8
_LEAST_EXAMPLE_ROWS = 5  # a rarer text may identify someone


def learn_input(
    stats: ColumnStats, mark: str | None, data: DataConfig, labels: Mapping[str, str] | None = None
) -> FormulaInput:
    """Return the reader of one column. `mark` is its decimal mark, or None if it does not hold numbers."""
    name = stats.name
    text = FormulaInput(name, nominal=True, missing=stats.missing, labels=dict(labels or {}))
    if name not in (*data.nominal, *data.numeric) and _holds_dates(stats, mark):
        return replace(text, date_format=_learn_format(stats, data.day_first))
    is_numeric = mark and stats.is_number.any() and infer_kind(stats, mark).kind != "nominal"
    if mark and (is_numeric or name in data.numeric):
        return FormulaInput(**vars(number_column(stats, mark, text.labels)))
    if name not in data.nominal and stats.sample and all(str(one).lower() in ("true", "false") for one in stats.sample):
        return replace(text, nominal=False)
    return replace(text, decimal=data.decimal or _mark_within(stats))


def with_examples(source: FormulaInput, cells: pd.Series) -> FormulaInput:
    """Return the input with a few of its common values, from which synthetic rows are made."""
    values = pd.Series(source.read(cells.iloc[:: len(cells) // 20_000 + 1])[0]).dropna()
    if source.value_type == "text":
        counts = values.value_counts().head(_MOST_EXAMPLES)
        common = counts.index[counts >= max(_LEAST_EXAMPLE_ROWS, COMMON * len(values))].tolist()
        return replace(source, examples=common or ["text 1"])
    picked = dict.fromkeys(np.quantile(values, _QUANTILES, method="lower").tolist() if len(values) else ())
    return replace(source, examples=[iso_text(value) if source.date_format else value for value in picked])


def with_compared_texts(source: FormulaInput, trees: Sequence[Tree], cells: Iterable[object]) -> FormulaInput:
    """Return a text column's reader with the texts that formulas compare beside it, and their spellings in `cells`."""
    own = [node for tree in trees if source.name in columns_in(tree) for node in nodes(tree)]
    comparisons = [node for node in own if node[0] in ("text_in", "same_text")]
    named = {level_key(leaf[1]) for node in comparisons for leaf in nodes(node) if leaf[0] == "text"} - {
        *source.missing
    }
    if source.value_type != "text":
        return source
    return replace(
        source, levels=sorted(named), spellings=sorted({str(one) for one in cells if level_key(one) in named})
    )


def as_type(empty: FormulaInput, assumed: Type) -> FormulaInput:
    """Return the reader of a column without values, as the type that its formula needs."""
    return replace(empty, nominal=assumed != "number", date_format=DateFormat() if assumed == "date" else None)


def _holds_dates(stats: ColumnStats, mark: str | None) -> bool:
    if mark and stats.is_number.any():
        return bool(are_compact_dates(stats.numbers).mean() >= MOSTLY)
    return stats.share([is_date(_SAS_TIME.sub(r"\1", str(value))) for value in stats.sample]) >= MOSTLY


def _learn_format(stats: ColumnStats, day_first: bool | None) -> DateFormat:
    """Return the format that reads the most rows. Refuse if the day and the month could be in either order."""
    if not np.isnan([DateFormat().read(value) for value in stats.sample]).any():
        return DateFormat()
    texts = [str(value).lower() for value in stats.sample]
    if any(re.search(r"\dq[1-4]|[- ]q[1-4]", text) for text in texts):
        formats = [DateFormat(pattern, "quarters") for pattern in ("YYYY-MM", "YYYYMM")]
    elif stats.share([bool(re.match(r"[\d\W]{0,3}[a-z]{3}", text)) for text in texts]) > 1 - MOSTLY:
        formats = [DateFormat(pattern, "months") for pattern in _WITH_MONTH_NAMES]
    else:
        ruled_out = {True: r"MM-?DD", False: "DD", None: "^$"}[day_first]
        formats = [DateFormat(pattern) for pattern in _IN_DIGITS if not re.match(ruled_out, pattern)]
    days = {one: np.array([one.read(value) for value in stats.sample]) for one in formats}
    shares = {one: stats.share(~np.isnan(days[one])) for one in formats}
    best = max(formats, key=shares.__getitem__)
    if best.pattern.startswith("DD") or best.pattern.startswith(("MM-DD", "MMDD")):
        swapped = replace(best, pattern=re.sub(r"^(..)(-?)(..)", r"\3\2\1", best.pattern))
        # Each order must read every date that the other does. Otherwise they tie, or the column mixes both.
        if not best.words and swapped in days:
            only_best, only_swapped = np.isnan(days[swapped]), np.isnan(days[best])
            if (only_best & ~only_swapped).any() == (only_swapped & ~only_best).any():
                raise day_or_month_first(stats.name, str(stats.sample[0]))
    if shares[best] < MOSTLY:
        example = stats.sample[int(np.isnan(days[best]).argmax())]
        raise UserError(
            f"'{stats.name}' has dates in several formats or in an unknown one, such as '{example}'. Write them all "
            "as in 2024-01-31, or check day_first."
        )
    if "YYYY" in best.pattern:
        return best
    return replace(best, first_year=_first_year(days[best][~np.isnan(days[best])] // 10_000 % 100))


def _first_year(short_years: np.ndarray) -> int:
    """Place two-digit years so that the hundred years end in the middle of the longest run that the column lacks."""
    years = np.unique(short_years).astype(int)
    gaps = np.diff(years, append=years[0] + 100)
    latest = int(years[gaps.argmax()])
    return (2000 if latest <= _LATEST_SHORT_YEAR else 1900) + latest + int(gaps.max()) // 2 - 99


def _mark_within(stats: ColumnStats) -> str:
    """Return the decimal mark of the numbers within a column's texts. It is the point unless they show otherwise."""
    runs = [found[0].rstrip(".,") for value in stats.sample if (found := re.search(r"\d[\d.,]*", str(value)))]
    with_comma = [run for run in runs if not re.fullmatch(DIGITS, run)]
    try:
        return decimal_marks({stats.name: runs}, ",")[stats.name] if with_comma else "."
    except UserError:  # as in 1,200
        return "."
