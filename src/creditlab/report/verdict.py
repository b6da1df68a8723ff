"""A comparison in a few sentences."""

from collections.abc import Sequence

from ..errors import listing
from ..models import BASELINE, complexity
from ..validation.comparison import Comparison


def verdict(comparison: Comparison) -> str:
    said = _of_the_ranking(comparison)
    if blocking := comparison.leader.blocking:
        said += f" Do not trust these figures yet: the data has severe findings ({listing(blocking, 5)})."
    return said


def _of_the_ranking(comparison: Comparison) -> str:
    metric, level = comparison.metric, comparison.level_with_leader
    first = level[0]
    estimate = first.performance.corrected[metric]
    lead = f"{first.label} leads on corrected {metric}, with {estimate}"
    simplest = min(level, key=lambda row: complexity(row.family))
    if simplest.family == BASELINE:
        floor = simplest.performance.corrected[metric].value
        if first is simplest or estimate.low <= floor <= estimate.high:
            return f"No model is shown to beat the baseline on {metric}. Use none of them on this evidence."
        return f"{lead}. That interval is clear of the baseline, but the folds are too few or too uneven to show it."
    if len(level) == 1:
        return f"{lead}, and beats every other model here beyond chance."
    names = _joined([row.label for row in level[1:]])
    return f"{lead}, but {names} cannot be told apart from it. Of these, none is simpler than {simplest.label}."


def _joined(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
