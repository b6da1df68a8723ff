"""The words for a model's positive class and its cut-off: a lender's, or the class's own name if it is good."""

from dataclasses import dataclass

import numpy as np

from ...scoring import StoredModel
from ...scoring.values import read_numbers
from ...tasks import Binary, Task
from ..numbers import joined


@dataclass(frozen=True)
class ClassWords:
    """What pages call the positive class and the figures about it."""

    event: str = "default"
    probability: str = "probability of default"
    rate: str = "default rate"
    bad_rate: str = "bad rate"
    positives: str = "bads"
    negatives: str = "goods"


def class_words(task: Task) -> ClassWords:
    """Return a lender's words, unless the task has two classes and the positive one is good."""
    if not has_good_positive_class(task):
        return ClassWords()
    negative, positive = (f"'{label}'" for label in task.labels)
    rate = f"rate of {positive}"
    return ClassWords(positive, f"probability of {positive}", rate, rate, f"rows of {positive}", f"rows of {negative}")


def has_good_positive_class(task: Task) -> bool:
    return isinstance(task, Binary) and task.positive_is_good


def prediction_rule(task: Task, threshold: float) -> str:
    """Return the rule that follows "predicts", such as "'yes' when its probability is at least 11.7%"."""
    return f"'{task.labels[1]}' when its probability is at least {100 * threshold:.4g}%"


def meaning_of_cutoff(task: Binary) -> str:
    """Say in one sentence how the search's rule set its cut-off."""
    if task.threshold == "profit":
        return "It is the PD at which an average loan breaks even, from data.exposure, data.loss_rate and data.margin."
    if task.threshold == "cost":
        missed, mistaken = ("approving a loan that defaults", "declining a good one")
        if not task.is_pd:
            missed, mistaken = f"missing a '{task.labels[1]}'", "predicting one wrongly"
        return (
            f"It has the lowest expected cost under data.costs: {task.miss_cost:g} for {missed}, and "
            f"{task.alarm_cost:g} for {mistaken}."
        )
    if task.threshold == "rate":
        declined = ", so applicants who are riskier than that are declined" if task.is_pd else ""
        return f"It is the population's {class_words(task).rate} at the time of training{declined}."
    if task.threshold == "f1":
        return "It has the best F1 in cross-validation, and no business meaning."
    if task.threshold == "native":
        moves = " It moves with data.base_rate, so that no decision changes." if task.base_rate else ""
        return f"It is the model's own boundary, and has no business meaning.{moves}"
    return f"It was given as threshold={task.threshold}."


def missing_codes_text(model: StoredModel) -> str:
    """Name the numbers that the model reads as missing. The text is empty if there are none."""
    said = []
    for column in (*model.inputs, *model.derived):
        numbers = read_numbers(column.missing, ".")
        if codes := [f"{code:.15g}" for code in numbers[~np.isnan(numbers)]]:
            said.append(f"{joined(codes)} in '{column.name}'")
    return f"These values count as missing: {'; '.join(said)}." if said else ""
