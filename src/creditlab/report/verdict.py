"""A comparison in a few sentences."""

from collections.abc import Sequence

from ..errors import listing
from ..models import BASELINE, complexity
from ..validation.comparison import Comparison, Row


def verdict(comparison: Comparison) -> str:
    sentences = [_of_the_ranking(comparison), *_of_the_test_rows(comparison)]
    if blocking := comparison.leader.blocking:
        sentences.append(f"Do not trust these figures yet: the data has severe findings ({listing(blocking, 5)}).")
    return " ".join(sentences)


def _simplest(comparison: Comparison) -> Row:
    return min(comparison.level_with_leader, key=lambda row: complexity(row.family))


def _of_the_ranking(comparison: Comparison) -> str:
    metric, score = comparison.metric, comparison.leader_score
    first, *level = comparison.level_with_leader
    models = sum(row.family != BASELINE for row in comparison.rows)
    lead = f"{first.label} leads on corrected {metric}, with {score}"
    if models > 1:
        lead += f" once its choice among {models} models is allowed for"
    simplest = _simplest(comparison)
    if simplest.family == BASELINE:
        floor = simplest.performance.corrected[metric].value
        if first is simplest or score.low <= floor <= score.high:
            return f"No model is shown to beat the baseline on {metric}. Use none of them on this evidence."
        return f"{lead}. That interval is clear of the baseline, but the folds are too few or too uneven to show it."
    if not level:
        return f"{lead}, and beats {'every other model here' if models > 1 else 'the baseline'} beyond chance."
    said = f"{lead}, but {_joined([row.label for row in level])} cannot be told apart from it."
    if simplest is first:
        return f"{said} None of them is simpler. The nearest, {_against_leader(level[0])}"
    return f"{said} The simplest, {_against_leader(simplest)}"


def _against_leader(row: Row) -> str:
    assert row.difference is not None
    said = f"{row.label}, differs by {row.difference.text(signed=True)} on the folds"
    if row.test_difference:
        said += f" and by {row.test_difference.text(signed=True)} on the test rows"
    return f"{said}."


def _of_the_test_rows(comparison: Comparison) -> list[str]:
    """Where they contradict cross-validation: a row that beats the leader, or a simplest one that clearly trails."""
    simplest = _simplest(comparison)
    gains = {
        row.label: row.test_difference.scaled(comparison.direction)
        for row in comparison.rows
        if row.test_difference and not row.test_difference.holds_zero
    }
    sentences = []
    if better := [label for label, gain in gains.items() if gain.value > 0]:
        sentences.append(
            f"The test rows contradict this ranking: on them {_joined(better)} did better than "
            f"{comparison.rows[0].label}, beyond chance."
        )
    if simplest.family != BASELINE and simplest.label in gains and simplest.label not in better:
        sentences.append(f"The test rows contradict the tie: on them {simplest.label} is worse, beyond chance.")
    return sentences


def _joined(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
