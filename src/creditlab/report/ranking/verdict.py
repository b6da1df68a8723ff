"""A comparison in a few sentences."""

from collections.abc import Sequence

from ...errors import listing
from ...models import BASELINE, FAMILIES, complexity
from ...validation.ranking.comparison import ALPHA, Comparison, Contrast
from ...validation.ranking.rows import RankingRow

_READABLE = {name for name, family in FAMILIES.items() if family.readable}


def verdict(comparison: Comparison) -> str:
    sentences = [_of_the_ranking(comparison), _why_the_blend(comparison)]
    sentences += [*contradictions(comparison), _cost_of_reading(comparison)]
    sentences += [_against(comparison, label) for label in list(comparison.contrasts)[1:]]
    if blocking := comparison.leader.blocking:
        sentences.append(f"Do not trust these figures yet: the data has severe findings ({listing(blocking, 5)}).")
    return " ".join(filter(None, sentences))


def simplest_level(comparison: Comparison) -> RankingRow:
    return min(comparison.level_with_leader, key=lambda row: complexity(row.family))


def _of_the_ranking(comparison: Comparison) -> str:
    metric, score = comparison.metric, comparison.leader_score
    first, *level = comparison.level_with_leader
    models = sum(not row.is_reference for row in comparison.rows)
    among = "" if first is comparison.rows[0] else " the models"
    lead = f"{first.label} leads{among} on corrected {metric}, with {score}"
    if models > 1:
        lead += f" once its choice among {models} models is allowed for"
    simplest = simplest_level(comparison)
    if simplest.family == BASELINE:
        floor = simplest.performance.corrected[metric].value
        if first is simplest or score.low <= floor <= score.high:
            return f"No model is shown to beat the baseline on {metric}. Use none of them on this evidence."
        return f"{lead}. That interval is clear of the baseline, but the folds are too few or too uneven to show it."
    if not level:
        return f"{lead}, and beats {'every other model here' if models > 1 else 'the baseline'} beyond chance."
    said = f"{lead}, but {joined([row.label for row in level])} cannot be told apart from it."
    which, row = ("None of them is simpler. The closest", level[0]) if simplest is first else ("The simplest", simplest)
    return f"{said} {which}, {row.label}, {_differs(comparison.against_leader[row.label])}."


def _why_the_blend(comparison: Comparison) -> str:
    """Where the leader has not the best score."""
    if len(comparison.models) < 2 or simplest_level(comparison).family == BASELINE:
        return ""
    leader, second = comparison.models[:2]
    if comparison.direction * comparison.against_leader[second.label].on_folds.value <= 1e-12:
        return ""
    return f"{second.label} scores a little better, but by less than a standard error, so {leader.label} leads."


def _differs(contrast: Contrast) -> str:
    said = f"differs by {contrast.on_folds.text(signed=True)} on the folds"
    if contrast.on_test:
        said += f" and by {contrast.on_test.text(signed=True)} on the test rows"
    return said


def _cost_of_reading(comparison: Comparison) -> str:
    """What the best model that a person can read gives up to a leader that they cannot."""
    simplest = simplest_level(comparison)
    best = next((row for row in comparison.models if row.family in _READABLE), None)
    if best is None or best is comparison.models[0] or best is simplest or simplest.family == BASELINE:
        return ""
    contrast = comparison.against_leader[best.label]
    return f"The best model that a person can read, {best.label}, {_differs(contrast)}."


def contradictions(comparison: Comparison) -> list[str]:
    """Where they contradict cross-validation: a model that beats the leader, or a simplest one that clearly trails."""
    simplest = simplest_level(comparison)
    gains = {}
    for row in comparison.models[1:]:
        on_test = comparison.against_leader[row.label].on_test
        if on_test and not on_test.holds_zero:
            gains[row.label] = comparison.direction * on_test.value
    sentences = []
    if better := [label for label, gain in gains.items() if gain > 0]:
        sentences.append(
            f"The test rows contradict this ranking: on them {joined(better)} did better than "
            f"{comparison.models[0].label}, beyond chance."
        )
    if simplest.family != BASELINE and gains.get(simplest.label, 0) < 0:
        sentences.append(f"The test rows contradict the tie: on them {simplest.label} is worse, beyond chance.")
    return sentences


def _against(comparison: Comparison, reference: str) -> str:
    """Every model against a benchmark, or against a row that was asked for."""
    contrasts = {
        row.label: comparison.contrasts[reference][row.label]
        for row in comparison.rows
        if not row.is_reference and row.label != reference
    }
    if not contrasts:
        return ""
    clear = {label: comparison.direction * one.on_folds.value for label, one in contrasts.items() if one.p < ALPHA}
    better = [label for label, gain in clear.items() if gain > 0]
    worse = [label for label, gain in clear.items() if gain < 0]
    best = next(iter(contrasts))
    said = f"Against {reference}, {best} {_differs(contrasts[best])}."
    said += f" Better than it beyond chance: {joined(better)}." if better else " No model is shown to beat it."
    return f"{said} Worse: {joined(worse)}." if worse else said


def joined(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
