"""From a request's rows and parameters to a decision for each row."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..scoring import StoredModel
from ..scoring.records import frame_of_records
from .bodies import BodyRows, Record, RequestBody
from .refusals import invalid


@dataclass(frozen=True)
class RequestParameter:
    meaning: str
    schema: dict[str, Any]  # as OpenAPI describes it
    must_be: str
    accepts: Callable[[Any], bool]


def _switch(meaning: str) -> RequestParameter:
    return RequestParameter(meaning, {"type": "boolean"}, "true or false", lambda value: type(value) is bool)


PARAMETERS = {
    "reasons": RequestParameter(
        "Name up to this many reasons for each positive decision.",
        {"type": "integer", "minimum": 0},
        "a whole number",
        lambda value: type(value) is int,
    ),
    "explain": _switch("For a rules model: add each class's nearest rule."),
    "flags": _switch("Name the values that are unlike the training data."),
    "strict": _switch("Refuse a request with any value that is unlike the training data."),
    "times": RequestParameter(
        "For a survival model: report survival and the chance of default at these times.",
        {"type": "array", "items": {"type": "number"}},
        "a list of numbers",
        lambda value: type(value) is list and all(type(time) in (int, float) for time in value),
    ),
}


def parameter_warnings(params: dict[str, Any]) -> list[str]:
    return [
        f"The parameter '{name}' is unknown, and was ignored. Choose from: {', '.join(PARAMETERS)}."
        for name in params
        if name not in PARAMETERS
    ]


def decide(model: StoredModel, body: RequestBody) -> tuple[list[Record], list[str]]:
    """Return the decisions, and a warning about flagged values if the caller will not see their flags."""
    options = {name: value for name, value in body.params.items() if name in PARAMETERS and value is not None}
    for name, value in options.items():
        if not PARAMETERS[name].accepts(value):
            raise invalid(f"The parameter '{name}' must be {PARAMETERS[name].must_be}.")
    strict = options.pop("strict", False)
    wants_flags = options.pop("flags", False)
    decisions = _score(model, body.rows, flags=True, **options)
    flagged = _flagged_rows([decision["flags"] if wants_flags else decision.pop("flags") for decision in decisions])
    if strict and flagged:
        raise invalid(flagged)
    advice = "Set the parameter 'flags' to see them all, or 'strict' to refuse them."
    return decisions, [f"{flagged} {advice}"] if flagged and not wants_flags else []


def _score(model: StoredModel, rows: BodyRows, **options: Any) -> list[Any]:
    if isinstance(rows, list) and len(rows) == 1:
        return [model.score(rows[0], **options)]
    frame = frame_of_records(rows, [column.name for column in model.inputs]) if isinstance(rows, list) else rows
    return model.predict(frame, **options).to_dict("records")


def _flagged_rows(flags: list[str]) -> str | None:
    rows = [row for row, text in enumerate(flags) if text]
    if not rows:
        return None
    return f"{len(rows):,} of {len(flags):,} rows are flagged; the first is row {rows[0] + 1}, with {flags[rows[0]]}."
