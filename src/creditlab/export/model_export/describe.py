"""A stored model as a `Description`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import cast

import numpy as np
import pandas as pd

from ...errors import UserError, listing
from ...invocation import option
from ...models.common.rare_categories import scored_as_unseen
from ...models.scorecard.card import scorecard_of
from ...scoring import StoredModel
from ...scoring.boundaries import highest_in_grade, lowest_positive
from ...scoring.columns import find_column, plain_values
from ...scoring.derived import DerivedColumn
from ...scoring.flags import TrainingRange
from ...scoring.horizons import age_source
from ...scoring.outputs import BinaryOutput, require_declines
from ...scoring.pipeline import Pipeline
from ...scoring.scorers.blend import BlendState
from ...scoring.scorers.common import State
from ...scoring.scorers.hazard import HazardState, exits
from ...scoring.scorers.scorecard import points_table
from .description import (
    AmountDescription,
    Description,
    ExportedReason,
    FinalDecision,
    HazardDescription,
    ModelDescription,
    PointsFormula,
    SumOfTerms,
)
from .families import DESCRIBERS, ExportInput, amount_members, score_sum, tables_sum
from .hazard_formulas import MOST_EXPORTED_PERIODS
from .inputs import Input, formula_input, level_input, number_input
from .number_forms import shape_of

_EXPORTABLE = (
    "These can: scorecard, additive, logistic, linear, elastic_net, tree, boosting, two_stage, and a blend of them. "
    "For a time to default, only hazard can"
)
KINDS_WITH_REASONS = ("scorecard", "additive", "linear")  # their reasons are their terms


def describe(
    model: StoredModel, reasons: int = 0, rows: pd.DataFrame | None = None, more_rows: Iterable[pd.DataFrame] = ()
) -> Description:
    """Describe a model for export, with up to `reasons` reasons.

    The spellings of categories and the forms of numbers in `rows` and `more_rows` are recognised too.
    """
    _require_exportable(model, reasons)
    met = _texts_met(model, chain([] if rows is None else [rows], more_rows))
    inputs, conditions = _inputs(model, met)
    kind, output = model.pipeline.state["kind"], model.output
    if output["task"] == "survival":
        return _hazard(model.pipeline, inputs, list(output["times"]))
    if output["task"] != "binary":
        return AmountDescription(kind, list(inputs.values()), amount_members(model.pipeline, inputs))
    score = score_sum(model.pipeline, inputs)
    possible_reasons = _reasons(model, score) if reasons else []
    return ModelDescription(
        kind=kind,
        inputs=[*inputs.values(), *conditions],
        score=score,
        points=_points(model, inputs) if kind == "scorecard" else None,
        calibration=_calibration(model, output),
        threshold=lowest_positive(output["threshold"]),
        labels=np.array(output["labels"]).tolist(),
        grades=[replace(grade, upper=highest_in_grade(grade.upper)) for grade in model.policy.grades],
        reasons=possible_reasons,
        reason_count=min(reasons, len(possible_reasons)),
        decision=_decision(model, output, inputs, conditions) if model.gives_decisions else None,
    )


class UnsupportedFamily(UserError):
    """The model has no form in SQL or PMML, though another model of its data may."""


def is_exportable(model: StoredModel) -> bool:
    """Return whether a model's family, or that of each member of a blend, can be exported."""
    if model.output["task"] == "survival":
        return model.pipeline.state["kind"] == "hazard"
    return _has_sums(model.pipeline.state) and not _unsupported_members(model)


def _has_sums(state: State) -> bool:
    return state["kind"] in (*DESCRIBERS, "two_stage")


def _unsupported_members(model: StoredModel) -> list[str]:
    state = model.pipeline.state
    members = cast(BlendState, state)["members"] if state["kind"] == "blend" else []
    return [member["label"] for member in members if not _has_sums(member["pipeline"]["state"])]


def _require_exportable(model: StoredModel, reasons: int) -> None:
    state = model.pipeline.state
    if model.output["task"] == "multiclass":
        raise UserError("A model of more than two classes cannot be exported. Use creditlab predict or serve.")
    if not is_exportable(model):
        members = _unsupported_members(model)
        subject = f"This blend includes {listing(members)}, which" if members else "This family"
        raise UnsupportedFamily(f"{subject} cannot be exported as SQL or PMML. {_EXPORTABLE}.")
    if reasons < 0:
        raise UserError("The number of reasons cannot be negative.")
    if reasons:
        if model.output["task"] != "binary":
            raise UserError(f"Reasons need a two-class model. Leave out {option('reasons')}.")
        require_declines(model.output)
    if reasons and state["kind"] not in KINDS_WITH_REASONS:
        raise UserError(
            f"Only scorecard, additive, logistic and elastic_net can export reasons. Leave out {option('reasons')}."
        )


def _hazard(pipeline: Pipeline, inputs: Mapping[int, Input], times: list[float]) -> HazardDescription:
    if max(times) > MOST_EXPORTED_PERIODS:
        raise UserError(
            f"A query reaches at most {MOST_EXPORTED_PERIODS} periods ahead. Give earlier {option('times')}."
        )
    state, fitted = cast(HazardState, pipeline.state), ExportInput(inputs, pipeline.features)
    sums = [(DESCRIBERS["linear"](one, fitted), one["curve"]) for one in exits(state)]
    source = age_source(pipeline)
    age = None if source is None else inputs[source]
    return HazardDescription("hazard", list(inputs.values()), sums, state["first_age"], age, times)


def _texts_met(model: StoredModel, chunks: Iterable[pd.DataFrame]) -> dict[str, list[str]]:
    """Return the distinct texts of each input. Of a numeric column's, one of each form is enough."""
    met: dict[str, dict[str, str]] = {column.name: {} for column in model.inputs}
    for rows in chunks:
        for column in model.inputs:
            if (label := find_column(column.name, rows.columns)) is None:
                continue
            values = plain_values(pd.Index(rows[label].dropna().unique()))
            if column.nominal:
                met[column.name] |= {text: text for text in map(str, values)}
            else:
                met[column.name] |= {shape_of(value): value for value in values if isinstance(value, str)}
    return {name: sorted(texts.values()) for name, texts in met.items()}


def _inputs(model: StoredModel, met: Mapping[str, list[str]]) -> tuple[dict[int, Input], list[Input]]:
    """Return the input of each column that the model uses, by its position, and the input of each rule."""
    readers: dict[str, Input] = {}

    def with_sources(result: Input, column: DerivedColumn) -> Input:
        new = {repr(one): formula_input(one, met[one.name]) for one in column.sources if repr(one) not in readers}
        readers.update(new)
        return replace(result, sources=tuple(readers[repr(one)] for one in column.sources))

    inputs = {}
    for j in model.used:
        column = model.columns[j]
        if isinstance(column, DerivedColumn):
            inputs[j] = with_sources(_input(model, j, []), column)
        else:
            inputs[j] = _input(model, j, met[column.input_name])
    return inputs, [with_sources(number_input(one), one) for one in model.policy.decisions.conditions]


def _decision(
    model: StoredModel, output: BinaryOutput, inputs: Mapping[int, Input], conditions: list[Input]
) -> FinalDecision:
    decisions = model.policy.decisions
    ranges = [(one, model.seen[j] if model.seen else TrainingRange(blanks=1.0)) for j, one in inputs.items()]
    rules = list(zip(conditions, decisions.rules, strict=True))
    return FinalDecision(rules, decisions.band(output["threshold"]), ranges if decisions.refers_flagged else [])


def _input(model: StoredModel, position: int, met: list[str]) -> Input:
    column = model.columns[position]
    if not column.nominal:
        beside = [other for other in model.columns if other.words_of == column.name]
        return number_input(column, [word for other in beside for word in (*other.levels[1:], *other.spellings)], met)
    # Beside a number column, a text that is not listed is read as a number, and not as an unseen category.
    return level_input(column, met, () if column.words_of else scored_as_unseen(model, position))


def _points(model: StoredModel, inputs: Mapping[int, Input]) -> PointsFormula:
    state, output = scorecard_of(model)
    base, tables = points_table(state, output)
    return PointsFormula(
        whole=tables_sum(ExportInput(inputs, model.pipeline.features), base, state["parts"], tables),
        per_score=-output["slope"] * state["points_to_double"] / np.log(2),
        decide=model.policy.points_scale is not None,
    )


def _calibration(model: StoredModel, output: BinaryOutput) -> list[tuple[float, float]]:
    """Return the calibration in the model's own steps, so that a score on the cut-off is rounded in the same way."""
    policy = model.policy
    if policy.points_scale:
        steps = [(-np.log(2) / policy.points_scale.points_to_double, float(policy.points_scale.log_odds(0)))]
    else:
        steps = [(output["slope"], output["intercept"]), (1.0, output["shift"])]
    if policy.recalibration:
        steps.append((policy.recalibration.slope, policy.recalibration.shift))
    return steps


def _reasons(model: StoredModel, score: SumOfTerms) -> list[ExportedReason]:
    wording = {text.code: text.text for text in model.policy.reason_texts}
    by_code = {code: ExportedReason(text, code, {}) for code, text in wording.items()}
    by_column = [ExportedReason(column.name, None, {}) for column in model.columns]
    for position, term in enumerate(score.terms):
        for j in term.columns:
            text = model.policy.reason_of(model.columns[j].input_name)
            shares = (by_code[text.code] if text else by_column[j]).shares
            shares[position] = shares.get(position, 0) + 1 / len(term.columns)
    return [reason for reason in (by_code.values() if wording else by_column) if reason.shares]
