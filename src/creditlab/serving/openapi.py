"""The service in OpenAPI 3.1, with the columns of the version that it serves."""

from typing import Any

from ..models.common.rare_categories import common_categories
from ..scoring import StoredModel
from ..scoring.columns import Column
from ..scoring.derived import FormulaInput
from .bodies import CSV, JSON, PARQUET, QUERY_KEYS
from .decisions import PARAMETERS
from .follower import ServedVersion
from .guard import OPEN_ROUTES

Schema = dict[str, Any]

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_TEXT = {"type": "string"}
_REFUSALS = {
    "400": "The body is malformed, or a record cannot be scored",
    "401": "The token is missing or wrong",
    "413": "The body is too large",
    "415": "The content type is not one of those listed",
    "503": "The decision could not be logged, or the service is stopping",
}
_OTHER_ROUTES = {
    "/health": "Whether the service can score",
    "/ping": "The same as /health",
    "/status": "The version being served, and any problem in following the champion",
    "/version": "The version of MLflow",
}


def describe(name: str, served: ServedVersion, guarded: bool) -> Schema:
    paths: Schema = {"/invocations": {"post": _invocations(served.model)}}
    for path, summary in _OTHER_ROUTES.items():
        paths[path] = {"get": {"summary": summary, "responses": {"200": {"description": "The service is up"}}}}
        if path in OPEN_ROUTES:
            paths[path]["get"]["security"] = []
    schemas = {
        "Record": _object({column.name: _input(served.model, column) for column in served.model.inputs}),
        "Decision": _decision(served.model),
        "Refusal": _object({"error_code": _TEXT, "message": _TEXT}),
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": name, "version": str(served.version.number)},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}] if guarded else [],
    }


def _invocations(model: StoredModel) -> Schema:
    params = {name: one.schema | {"description": one.meaning} for name, one in PARAMETERS.items()}
    if model.output.get("positive_is_good"):
        del params["reasons"]
    request = _object({"dataframe_records": _list_of("Record")}, optional={"params": _object({}, optional=params)})
    reply = _object(
        {"predictions": _list_of("Decision"), "model_version": {"type": "integer"}},
        optional={"warnings": {"type": "array", "items": _TEXT}},
    )
    example = {"dataframe_records": [model.typical_record]}
    responses = {"200": _response("A decision for each record, in order", reply)}
    responses |= {status: _response(meaning, _named("Refusal")) for status, meaning in _REFUSALS.items()}
    return {
        "operationId": "score",
        "summary": "Score records",
        "description": "MLflow's other JSON forms are also accepted: dataframe_split, instances and inputs.",
        "parameters": [
            {"name": key, "in": "query", "description": meaning, "schema": _TEXT} for key, meaning in QUERY_KEYS.items()
        ],
        "requestBody": {
            "required": True,
            "content": {JSON: {"schema": request, "example": example}, CSV: {"schema": _TEXT}, PARQUET: {}},
        },
        "responses": responses,
    }


def _input(model: StoredModel, column: Column) -> Schema:
    """Describe one input. Categories are examples and not an enumeration, since other categories are scored too."""
    if isinstance(column, FormulaInput) and column.nominal:
        about = column.date_format.in_words if column.date_format else "text"
        return {"type": ["string", "null"], "description": f"Formulas read it as {about}.", "examples": column.examples}
    if column.nominal:
        return {"type": ["string", "null"], "examples": common_categories(model, column)}
    return {"type": ["number", "null"]}


def _decision(model: StoredModel) -> Schema:
    outputs = {name: {"type": _TYPES[type(value)]} for name, value in model.score(model.typical_record).items()}
    return _object(outputs, optional={"flags": _TEXT}) | {"patternProperties": {"^reason_": _TEXT}}


def _object(required: Schema, optional: Schema | None = None) -> Schema:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


def _named(schema: str) -> Schema:
    return {"$ref": f"#/components/schemas/{schema}"}


def _list_of(schema: str) -> Schema:
    return {"type": "array", "items": _named(schema)}


def _response(meaning: str, schema: Schema) -> Schema:
    return {"description": meaning, "content": {JSON: {"schema": schema}}}
