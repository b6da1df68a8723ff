"""A scorecard, its scale and its policy, as the blocks of a workbook."""

from collections.abc import Iterator

import pandas as pd

from ...display.blocks import Answer, Block, Heading, NumberCell, Section, Table, Text
from ...report.decisions import referral_text, rules_table
from ...report.model.data import formulas_table
from ...report.model.scorecard import card_frame, rare_categories, scale_blocks, scale_text, served_scale
from ...report.model.tables import model_table
from ...report.model.words import class_words, missing_codes_text, prediction_rule
from ...report.policy import policy_text, reasons_table
from ...scoring import StoredModel
from ...tasks import Task
from ...validation.evidence import HoldoutSet
from ...validation.policy.rows import binary_output


def card_blocks(title: str, model: StoredModel, task: Task, test: HoldoutSet | None) -> Iterator[Block]:
    """Yield all that is needed to score an applicant in a spreadsheet."""
    words, threshold = class_words(task), binary_output(model)["threshold"]
    yield Heading(title)
    yield Answer("How to score", scale_text(model, words))
    yield Answer("Missing values", missing_codes_text(model))
    yield Answer("Decision", f"It predicts {prediction_rule(task, threshold)}.")
    yield Answer("Policy", policy_text(model.policy, threshold))
    if model.gives_decisions:
        yield Answer("Referrals", referral_text(model.policy.decisions, threshold))
    yield Section("Scorecard", [model_table(card_frame(model, test), words)])
    if model.policy.decisions.rules:
        yield Section("Rules", [rules_table(model.policy.decisions)])
    if model.derived:
        yield Section("Derived features", [formulas_table(model)])
    if len(rare := rare_categories(model)):
        note = Text("These do not score like a new category. Their names may identify people.", "warning")
        yield Section("Rare categories", [note, Table(rare)])
    yield Section(
        "Scale and policy", [_settings_table(model), *scale_blocks(model, words), reasons_table(model.policy)]
    )


def _settings_table(model: StoredModel) -> Table:
    scale, threshold = served_scale(model), binary_output(model)["threshold"]
    settings = {
        "base score": scale.base_score,
        "odds at the base score": scale.base_odds,
        "points to double the odds": scale.points_to_double,
        "cut-off probability": NumberCell(threshold, "share"),
        "cut-off points": model.policy.lowest_approved(threshold),
    }
    rows = [(name, value) for name, value in settings.items() if value is not None]
    return Table(pd.DataFrame(rows, columns=["setting", "value"]), "Scale and cut-off")
