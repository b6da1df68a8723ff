"""How a column has moved: its shares before and now, in the bins that were frozen at training."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from ...errors import listing
from ...metrics.stability import Distribution
from ...prepare.learn import MISSING_LEVEL
from ...prepare.row_metadata import or_ones
from ...scoring.columns import Column
from .rows import LaterSample

_NAMED_LEVELS = 5


@dataclass(frozen=True)
class Move:
    column: str
    nominal: bool
    periods: list[str]  # those that "now" stands for; none for the whole file
    shares: pd.DataFrame  # `values`, `before` and `now`: a row for each bin that holds any rows
    new_categories: dict[str, float]  # the commonest, each with its share of the rows


def move_of(column: Column, position: int, frozen: Distribution, rows: LaterSample, periods: list[str]) -> Move:
    """`position` is the column's among the model's, and `rows` are those of `periods`."""
    values, weight = rows.coded[:, position], or_ones(rows.metadata.weight, len(rows.coded))
    before = np.array(frozen.counts) / sum(frozen.counts)
    counts = frozen.count(values, weight)
    now = counts / counts.sum()
    if frozen.level_bins is None:
        shares = pd.DataFrame({"values": [*_range_names(frozen), MISSING_LEVEL], "before": before, "now": now})
        return Move(column.name, False, periods, _filled(shares), {})

    # Training's rarest levels share their bin with the new ones, which are shown apart.
    unseen = float(np.average(values == len(column.levels), weights=weight))
    now[frozen.level_bins[-1]] -= unseen
    shares = pd.DataFrame({"values": [*_level_names(column, frozen), MISSING_LEVEL], "before": before, "now": now})
    new_categories = _commonest(rows.new_levels.get(column.name), weight)
    added = {f"{level} (new)": share for level, share in new_categories.items()}
    added["(other new categories)"] = unseen - sum(new_categories.values())
    new = pd.DataFrame({"values": list(added), "before": 0.0, "now": list(added.values())})
    known = shares.sort_values("before", ascending=False, kind="stable")
    return Move(column.name, True, periods, _filled(pd.concat([known, new])), new_categories)


def _filled(shares: pd.DataFrame) -> pd.DataFrame:
    kept = shares[shares["before"] + shares["now"] > 1e-9]
    return kept.assign(now=kept["now"].clip(lower=0)).reset_index(drop=True)


def _commonest(levels: pd.Series | None, weight: np.ndarray) -> dict[str, float]:
    if levels is None:
        return {}
    shares = pd.Series(weight / weight.sum()).groupby(levels).sum()
    return {str(level): share for level, share in shares.nlargest(_NAMED_LEVELS).items()}


def _level_names(column: Column, frozen: Distribution) -> list[str]:
    assert frozen.level_bins is not None
    held: list[list[str]] = [[] for _ in frozen.counts[:-1]]
    for level, position in zip(column.levels, frozen.level_bins[:-1], strict=True):
        held[position].append(level)
    return [listing(levels, 3) for levels in held]


def _range_names(frozen: Distribution) -> list[str]:
    """A bin ends with its edge. An edge just below a value is there to give that value a bin, or to start the range."""
    if not frozen.edges:
        return ["any value"]
    starts = {*frozen.edges, *(frozen.span or ())}
    just_below = {edge: above for edge in frozen.edges if (above := float(np.nextafter(edge, np.inf))) in starts}
    texts = _distinct_texts([just_below.get(edge, edge) for edge in frozen.edges])

    def upper(edge: float) -> str:
        return f"< {texts[just_below[edge]]}" if edge in just_below else texts[edge]

    def between(low: float, high: float) -> str:
        if low in just_below:
            return texts[high] if just_below[low] == high else f"{texts[just_below[low]]} to {upper(high)}"
        return f"> {texts[low]} to {upper(high)}"

    first, last = frozen.edges[0], frozen.edges[-1]
    lowest = upper(first) if first in just_below else f"up to {upper(first)}"
    return [lowest, *(between(low, high) for low, high in pairwise(frozen.edges)), f"> {texts[last]}"]


def _distinct_texts(numbers: list[float]) -> dict[float, str]:
    """With three significant digits, or as many more as tell the numbers apart. Whole digits are never rounded."""
    for digits in range(3, 18):
        texts = {
            number: f"{number:,.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number:z,.{digits}g}"
            for number in numbers
        }
        if len(set(texts.values())) == len(texts):
            break
    return texts
