"""The section on the model itself: how it was found, what its features do, and its tables."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from ....config.run import PrepareConfig
from ....display.blocks import Answer, Block, Heading, Text
from ....display.formats import metric_name, params_text
from ....models import FAMILIES
from ....report.model.data import formulas_table
from ....report.model.scorecard import is_scorecard
from ....report.model.words import class_words, missing_codes_text
from ....report.policy import policy_text
from ....scoring.outputs import log_odds
from ..data import DocumentData


def model_text(data: DocumentData) -> str:
    """Say in one sentence what the model is, and what it predicts."""
    summary, family = data.summary, FAMILIES.get(data.summary.family)
    estimator = data.origin.config.model.estimator
    kind = family.help if family else estimator["_target_"] if isinstance(estimator, dict) else estimator
    return (
        f"{data.row.label} ({kind}) predicts '{summary.profile['target']}' from {len(data.details.used_features)} of "
        f"the {len(summary.offered_columns)} available features."
    )


def model_blocks(data: DocumentData) -> Iterator[Block]:
    """Yield the effects of the model's features, how it was built, and its points, coefficients, tree or rules."""
    summary, model = data.summary, data.model
    config = data.origin.config.with_trial(summary.params)
    trials = f"The best of {summary.trials:,} trials" if summary.trials > 1 else "One trial"
    failed = f" ({summary.failed_trials:,} failed)" if summary.failed_trials else ""
    measure = f"{metric_name(summary.objective)} in {data.fold_count}-fold cross-validation"
    if config.repeats > 1:
        measure += f", repeated {config.repeats} times"
    yield from data.details.feature_blocks()
    yield formulas_table(model)
    yield Heading("How it was built")
    yield Answer("Search", f"{trials}{failed}, measured by {measure}.")
    yield Answer("Hyperparameters", params_text(summary.params) or "None.")
    yield Answer("Inputs", ", ".join(column.name for column in model.inputs) or "None.")
    yield Answer("Preparation", _preparation(config.prepare))
    if summary.task.outcome.classes:
        yield Answer("Class balancing", f"{config.balance.text}, only on the training side of each fold.")
    yield Answer("Missing values", missing_codes_text(model))
    yield Answer("Calibration", _calibration(data))
    yield Answer("Policy", policy_text(model.policy, summary.task.threshold_of(model.output)))
    yield Answer("MLflow run", summary.run_id)
    yield from (Text(note, "note") for note in summary.notes)
    yield from data.details.artifact_blocks(complete=True)


def _preparation(prepare: PrepareConfig) -> str:
    """Name the preparation of the winning trial, where it is not the family's default."""
    usual = asdict(PrepareConfig())
    chosen = {f"prepare.{key}": value for key, value in asdict(prepare).items() if value != usual[key]}
    return f"{params_text(chosen)}, learned on the training side of each fold." if chosen else ""


def _calibration(data: DocumentData) -> str:
    """Say how what the model's tables add up to becomes the probability that is served."""
    model, words = data.model, class_words(data.summary.task)
    if model.output["task"] != "binary":
        return ""
    if is_scorecard(model):
        return f'The points give the {words.probability}, by the scale under "The scorecard".'
    # An additive model's tables are printed with the search's calibration in them.
    is_additive = model.pipeline.state["kind"] == "additive"
    own = np.array([0.0, 1.0]) if is_additive else log_odds(model.output, np.array([0.0, 1.0]))
    at_0, at_1 = model.policy.log_odds(own, None)
    score = "the sum of its tables" if is_additive else "the raw score"
    line = f"{at_1 - at_0:.7g} times {score}, {'minus' if at_0 < 0 else 'plus'} {abs(at_0):.7g}"
    since = "Since the recalibration, the" if model.policy.recalibration else "The"
    return (
        f"{since} log odds of {words.event} are {score if (at_0, at_1) == (0, 1) else line}. "
        f"The {words.probability} is 1 / (1 + exp(-log odds))."
    )
