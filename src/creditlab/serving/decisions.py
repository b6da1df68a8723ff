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
        "For a survival model: report survival at these times.",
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


def decide(model: StoredModel, body: RequestBody) -> list[Record]:
    options = {name: value for name, value in body.params.items() if name in PARAMETERS and value is not None}
    for name, value in options.items():
        if not PARAMETERS[name].accepts(value):
            raise invalid(f"The parameter '{name}' must be {PARAMETERS[name].must_be}.")
    strict = options.pop("strict", False)
    wants_flags = options.pop("flags", False)
    decisions = _score(model, body.rows, flags=strict or wants_flags, **options)
    if strict:
        _refuse_flagged(decisions)
    if strict and not wants_flags:
        for decision in decisions:
            del decision["flags"]
    return decisions


def _score(model: StoredModel, rows: BodyRows, **options: Any) -> list[Any]:
    if isinstance(rows, list) and len(rows) == 1:
        return [model.score(rows[0], **options)]
    frame = frame_of_records(rows, [column.name for column in model.inputs]) if isinstance(rows, list) else rows
    return model.predict(frame, **options).to_dict("records")


def _refuse_flagged(decisions: list[Record]) -> None:
    flagged = [row for row, decision in enumerate(decisions) if decision["flags"]]
    if flagged:
        first = flagged[0]
        raise invalid(
            f"{len(flagged)} rows are flagged; the first is row {first + 1}, with {decisions[first]['flags']}."
        )
