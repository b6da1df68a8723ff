"""MLflow's scoring server, with each record of a request read by itself.

MLflow makes one frame of a request first. There a lacking key has become a null, and a cell's type depends on the
other cells. So the well-formed JSON and CSV requests are read here, and MLflow answers all others.
"""

import asyncio
import io
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from fastapi import Request, Response

from ..scoring.columns import BadInput
from ..scoring.records import frame_of_records
from .registry import load_as_served

_PATH = "/invocations"
_FORMS = ("dataframe_records", "dataframe_split", "instances", "inputs")
_CONTENT_TYPE = re.compile(r"(application/json|text/csv)\s*(?:;\s*charset=(?i:utf-8))?")
_DECIMAL_NUMBER = re.compile(r"-?\d+\.\d+")
_TRUTHS = {"true": True, "false": False}


class _Parsed(NamedTuple):
    records: list[dict[str, Any]]
    params: dict[str, Any]


def serve(folder: Path, host: str, port: int) -> None:
    import uvicorn

    uvicorn.run(scoring_app(load_as_served(folder)), host=host, port=port, log_level="warning")


def scoring_app(model: Any) -> Any:
    """`model` is as MLflow loads it."""
    from mlflow.pyfunc import scoring_server

    app = scoring_server.init(model)
    [mlflows_route] = [route for route in app.router.routes if route.path == _PATH]
    app.router.routes.remove(mlflows_route)

    @app.post(_PATH)
    async def invocations(request: Request) -> Response:
        reply = await asyncio.to_thread(_answer, model, await request.body(), request.headers.get("content-type", ""))
        return reply or await mlflows_route.endpoint(request)

    return app


def _answer(model: Any, body: bytes, content_type: str) -> Response | None:
    from mlflow.exceptions import MlflowException
    from mlflow.pyfunc.scoring_server import predictions_to_json

    parsed = _parse(body, content_type)
    if parsed is None:
        return None
    try:
        try:
            rows = frame_of_records(parsed.records, list(model.metadata.metadata["columns"]))
        except BadInput as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        predictions = model.predict(rows, params=parsed.params)
    except MlflowException as error:
        return Response(error.serialize_as_json(), error.get_http_status_code(), media_type="application/json")
    known = [param.name for param in model.metadata.get_params_schema().params]
    warnings = [
        f"The parameter '{name}' is unknown, and was ignored. Choose from: {', '.join(known)}."
        for name in parsed.params
        if name not in known
    ]
    reply = io.StringIO()
    predictions_to_json(predictions, reply, {"warnings": warnings} if warnings else None)
    return Response(reply.getvalue(), media_type="application/json")


def _parse(body: bytes, content_type: str) -> _Parsed | None:
    form = _CONTENT_TYPE.fullmatch(content_type.strip())
    if form is None:
        return None
    try:
        parsed = _from_csv(body) if form[1] == "text/csv" else _from_json(json.loads(body))
    except (ValueError, TypeError, KeyError, AttributeError):  # MLflow says what is malformed
        return None
    are_records = isinstance(parsed.records, list) and all(isinstance(record, dict) for record in parsed.records)
    return parsed if are_records and parsed.records and isinstance(parsed.params, dict) else None


def _from_json(request: dict[str, Any]) -> _Parsed:
    [form] = [name for name in _FORMS if name in request]
    given = request[form]
    if form == "dataframe_split":
        names = given["columns"]
        if len(set(names)) < len(names):
            raise ValueError("a name is repeated")
        given = [dict(zip(names, cells, strict=True)) for cells in given["data"]]
    elif form != "dataframe_records" and isinstance(given, dict):
        is_by_column = all(isinstance(cells, list) for cells in given.values())
        rows = zip(*given.values(), strict=True) if is_by_column else [tuple(map(_lone, given.values()))]
        given = [dict(zip(given, cells, strict=True)) for cells in rows]
    return _Parsed(given, request.get("params") or {})


def _lone(cell: Any) -> Any:
    if isinstance(cell, list):
        raise ValueError("lists beside single values")
    return cell


def _from_csv(body: bytes) -> _Parsed:
    """The words for missing are the model's, not pandas'. The decimal mark is the point, as in JSON."""
    cells = pd.read_csv(io.BytesIO(body), dtype=object, keep_default_na=False, na_values=[""])
    records = [{str(name): _typed(cell) for name, cell in row.items()} for row in cells.to_dict("records")]
    return _Parsed(records, {})


def _typed(cell: Any) -> Any:
    if not isinstance(cell, str):
        return None
    return float(cell) if _DECIMAL_NUMBER.fullmatch(cell) else _TRUTHS.get(cell.lower(), cell)
