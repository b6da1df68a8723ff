"""The section on the model itself: how it was found, what its features do, and its tables."""

from collections.abc import Iterator

from ....display.blocks import Answer, Block, Text
from ....display.formats import metric_name, params_text
from ....models import FAMILIES
from ....report.model.words import class_words
from ....report.policy import policy_text
from ..data import DocumentData


def model_text(data: DocumentData) -> str:
    """Say in one sentence what the model is, and what it predicts."""
    summary, family = data.summary, FAMILIES.get(data.summary.family)
    kind = family.help if family else data.origin.config.model.estimator
    return (
        f"{data.row.label} ({kind}) predicts '{summary.profile['target']}' from {len(data.details.used_features)} of "
        f"the {len(summary.offered_columns)} available features."
    )


def model_blocks(data: DocumentData) -> Iterator[Block]:
    """Yield the model's facts, the effects of its features, and its points, coefficients, tree or rules."""
    summary, config, model = data.summary, data.origin.config, data.model
    trials = f"The best of {summary.trials:,} trials" if summary.trials > 1 else "One trial"
    failed = f" ({summary.failed_trials:,} failed)" if summary.failed_trials else ""
    measure = f"{metric_name(summary.objective)} in {config.folds}-fold cross-validation"
    yield Answer("Search", f"{trials}{failed}, measured by {measure}.")
    yield Answer("Hyperparameters", params_text(summary.params) or "None.")
    yield Answer("Inputs", ", ".join(column.name for column in model.inputs) or "None.")
    if summary.task.outcome.classes:
        yield Answer("Class balancing", f"balance={config.balance.method}, only on the training side of each fold.")
    yield Answer("Calibration", _calibration(data))
    yield Answer("Policy", policy_text(model.policy, summary.task.threshold_of(model.output)))
    yield Answer("MLflow run", summary.run_id)
    yield from (Text(note, "note") for note in summary.notes)
    if model.policy.recalibration:
        yield Text("The probabilities in the rest of this section are from before the recalibration.", "note")
    yield from data.details.feature_blocks()
    yield from data.details.artifact_blocks(complete=True)


def _calibration(data: DocumentData) -> str:
    output, line = data.model.output, data.model.policy.recalibration
    if output["task"] != "binary":
        return ""
    intercept = output["intercept"] + output["shift"]
    event = class_words(data.summary.task).event
    said = f"The log odds of {event} are {output['slope']:.4g} times the raw score, {_plus(intercept)}."
    return f"{said} After recalibration they are {line.slope:.4g} times that, {_plus(line.shift)}." if line else said


def _plus(number: float) -> str:
    return f"{'minus' if number < 0 else 'plus'} {abs(number):.4g}"
