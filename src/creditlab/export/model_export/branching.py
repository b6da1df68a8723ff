"""From a split of a prepared feature to conditions on the user's own column, in the user's own units."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise

import numpy as np

from ...scoring.features import LARGEST, Feature
from .description import BranchValue, Condition, InputSplit
from .inputs import Input, LevelInput, NumberInput

Router = Callable[[np.ndarray], np.ndarray]  # from a feature's values to the branch that each takes
Outcomes = Callable[[np.ndarray], list[BranchValue]]  # from values as read to the outcome of each


def branch(
    source: Input, feature: Feature, cuts: Iterable[float], route: Router, outcome_of: Callable[[int], BranchValue]
) -> BranchValue:
    """Express a split of a prepared feature as conditions on the raw column.

    `route` may change its answer only at `cuts`, each of which is the first value of a range.
    The model's own code prepares and routes one value of each range or category, so imputing, clipping, scaling and
    pooling are all accounted for, and the engine needs to do none of them.
    """
    outcome_once = cache(outcome_of)

    def outcomes(read: np.ndarray) -> list[BranchValue]:
        return [outcome_once(taken) for taken in route(feature.compute(read)).tolist()]

    if isinstance(source, LevelInput):
        return _by_level(source, outcomes)
    edges = {_first_reaching(feature, cut) for cut in cuts} if feature.kind == "number" else set()
    return _by_range(source, sorted(edge for edge in edges if abs(edge) < LARGEST), outcomes)


def _by_level(source: LevelInput, outcomes: Outcomes) -> BranchValue:
    *of_levels, unseen, blank = outcomes(source.codes)
    distinct: list[BranchValue] = []
    for outcome in (*of_levels, blank):
        if outcome != unseen and outcome not in distinct:
            distinct.append(outcome)
    cases = []
    for outcome in distinct:
        levels = tuple(level for level, own in zip(source.levels, of_levels, strict=True) if own == outcome)
        cases.append((Condition(source, blank=outcome == blank, among=levels), outcome))
    return InputSplit(cases, unseen) if cases else unseen


def _by_range(source: NumberInput, edges: list[float], outcomes: Outcomes) -> BranchValue:
    starts = [-LARGEST, *edges]
    *of_ranges, blank = outcomes(np.array([*starts, np.nan]))
    cases: list[tuple[Condition, BranchValue]] = []
    ranges: list[tuple[float, BranchValue]] = []
    for (start, end), outcome in zip(pairwise([*starts, np.inf]), of_ranges, strict=True):
        if np.nextafter(start, np.inf) == end:
            cases.append((Condition(source, equal=start), outcome))
        elif ranges and ranges[-1][1] == outcome:
            ranges[-1] = end, outcome
        else:
            ranges.append((end, outcome))
    *bounded, (_, highest) = ranges
    if all(outcome != blank for _, outcome in ranges):
        cases.insert(0, (Condition(source, blank=True), blank))
    cases += [(Condition(source, blank=outcome == blank, below=end), outcome) for end, outcome in bounded]
    return InputSplit(cases, highest) if cases else highest


def _first_reaching(feature: Feature, cut: float) -> float:
    """Return the least number whose prepared value is at least `cut`, by bisection.

    Preparing never reverses an order.
    """

    def reaches(number: float) -> bool:
        return bool(feature.compute(np.array([number]))[0] >= cut)

    if reaches(cut) and not reaches(np.nextafter(cut, -np.inf)):
        return float(cut)
    low, high = -LARGEST, LARGEST
    if reaches(low) or not reaches(high):
        return np.inf
    while low < (middle := (low + high) / 2) < high:
        if reaches(middle):
            high = middle
        else:
            low = middle
    return high
