"""The routes, the token, the limit and the log, on a model with no store."""

import json
import socket
from datetime import UTC, datetime
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest

from creditlab.errors import UserError
from creditlab.serving import ServiceSettings, serve
from creditlab.serving.app import Service
from creditlab.serving.follower import ServedVersion
from creditlab.serving.settings import exposure_warning, read_token
from creditlab.tracking.registry.versions import Version
from creditlab.verbs.common.row_source import RowSource
from helpers import loans
from models_in_memory import ask, running
from stored import stored_fit

RECORD = {"income": 20_000, "age": 40, "debt": 0.6, "home": "rent", "region": "north"}
ONE = json.dumps({"inputs": [RECORD]}).encode()
JSON = {"Content-Type": "application/json"}
PARQUET = {"Content-Type": "application/vnd.apache.parquet"}


@pytest.fixture(scope="module")
def model():
    return stored_fit(loans(800), "scorecard")


def service(model, token=None, **settings):
    served = ServedVersion(Version(7, "", "scorecard"), model)
    return running(Service(ServiceSettings("loans", version=7, max_body_mb=1, **settings), served, token, print))


@pytest.fixture(scope="module")
def port(model):
    with service(model) as port:
        yield port


def test_the_released_routes_answer_as_they_did(port):
    assert ask(port, "/ping")[:2] == ask(port, "/health")[:2] == (200, b"\n")
    assert ask(port, "/version")[1].decode() == version("mlflow")
    assert [ask(port, path)[0] for path in ("/docs", "/redoc", "/invocations")] == [200, 200, 405]


def test_a_score_and_a_refusal_both_name_their_version(port):
    for content, expected in [(ONE, 200), (b"{}", 400)]:
        status, reply, headers = ask(port, "/invocations", content, JSON)
        assert (status, json.loads(reply)["model_version"], headers["Model-Version"]) == (expected, 7, "7")


def test_parquet_and_a_long_batch_give_the_numbers_of_predict(port, model):
    rows = loans(300, seed=1)
    split = json.dumps({"dataframe_split": rows.to_dict("split")}).encode()
    for content, headers in [(rows.to_parquet(), PARQUET), (split, JSON)]:
        reply = json.loads(ask(port, "/invocations", content, headers)[1])
        assert reply["predictions"] == model.predict(rows).to_dict("records")


def test_no_records_get_no_decisions(port):
    empty = json.dumps({"dataframe_split": {"columns": list(RECORD), "data": []}}).encode()
    assert json.loads(ask(port, "/invocations", empty, JSON)[1])["predictions"] == []


@pytest.mark.parametrize(
    ("content", "headers", "status", "words"),
    [
        (b"{", JSON, 400, "cannot be read"),
        (b"\xff", JSON, 400, "cannot be read"),
        (b"[" * 5_000, JSON, 400, "cannot be read"),
        (b"[]", JSON, 400, "exactly one of"),
        (b'{"inputs": {"age": [1], "debt": [1, 2]}}', JSON, 400, "differ in length"),
        (b'{"dataframe_split": {"columns": ["age"], "data": [[1, 2]]}}', JSON, 400, "Row 1 has 2 values"),
        (ONE[:-1] + b', "params": {"reasons": "3"}}', JSON, 400, "'reasons' must be a whole number"),
        (ONE[:-1] + b', "params": {"times": [1]}}', JSON, 400, "Only a survival model"),
        (b"", {"Content-Type": "text/csv"}, 400, "is empty"),
        (b"PAR1", PARQUET, 400, "cannot be read"),
        (ONE, {"Content-Type": "text/plain"}, 415, "Content-Type"),
        (ONE, {"Content-Type": "application/json; charset=latin-1"}, 415, "UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_told_why(port, content, headers, status, words):
    answer = ask(port, "/invocations", content, headers)
    assert answer[0] == status
    assert words in json.loads(answer[1])["message"]


@pytest.mark.parametrize(
    "rest",
    [b"Content-Length: 9000000000\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n200000\r\n" + b" " * (2**20 + 1)],
    ids=["declared", "undeclared"],
)
def test_a_large_body_is_refused_before_its_end(port, rest):
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(b"POST /invocations HTTP/1.1\r\nHost: localhost\r\n" + rest)
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_small_parquet_file_of_very_many_rows_is_refused(port):
    content = pd.DataFrame({"debt": np.zeros(2**20 + 1, dtype=np.int8)}).to_parquet()
    assert len(content) < 2**16
    assert ask(port, "/invocations", content, PARQUET)[0] == 413


def test_the_description_has_the_models_columns_and_an_example_that_works(port, model):
    from fastapi.openapi.models import OpenAPI

    description = json.loads(ask(port, "/openapi.json")[1])
    OpenAPI.model_validate(description)
    schemas = description["components"]["schemas"]
    assert schemas["Record"]["required"] == [column.name for column in model.inputs]
    assert set(schemas["Record"]["properties"]["home"]["examples"]) == {"own", "rent", "family"}
    example = description["paths"]["/invocations"]["post"]["requestBody"]["content"]["application/json"]["example"]
    [decision] = json.loads(ask(port, "/invocations", json.dumps(example).encode(), JSON)[1])["predictions"]
    assert list(decision) == schemas["Decision"]["required"] == ["probability", "prediction", "points", "decision"]


def test_a_token_guards_all_but_health(model):
    with service(model, token="sesame") as port:
        for given, status in [("", 401), ("Bearer sesam", 401), ("Basic sesame", 401), ("Bearer sesame", 200)]:
            assert ask(port, "/invocations", ONE, JSON | {"Authorization": given})[0] == status
        statuses = [ask(port, path)[0] for path in ("/openapi.json", "/status", "/version", "/health", "/ping")]
        assert statuses == [401, 401, 401, 200, 200]


def test_an_empty_token_is_a_mistake(monkeypatch):
    monkeypatch.setenv("CREDITLAB_TOKEN", " ")
    with pytest.raises(UserError, match="set but empty"):
        read_token()


def test_only_an_open_address_with_no_token_gets_a_warning():
    assert [exposure_warning(host, None) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    assert all("no token" in exposure_warning(host, None) for host in ("0.0.0.0", "::", "", "scoring.example"))
    assert exposure_warning("0.0.0.0", "sesame") is None


def test_the_warning_comes_before_any_listening(monkeypatch, capsys):
    def stop(host, port):
        raise UserError("stopped before binding")

    monkeypatch.delenv("CREDITLAB_TOKEN", raising=False)
    monkeypatch.setattr("creditlab.serving.server.require_free", stop)
    with pytest.raises(UserError, match="stopped before binding"):
        serve(ServiceSettings("loans", host="0.0.0.0"))
    assert "there is no token" in capsys.readouterr().err


def test_the_log_replays_to_the_same_decisions(model, tmp_path):
    log = tmp_path / "decisions.jsonl"
    shouted = {name.upper(): value for name, value in RECORD.items() if name in model.typical_record}
    records = [RECORD | {"id": "007", "points": 3, "tags": ["a"]}, shouted, RECORD | {"debt": None, "home": "boat"}]
    started = datetime.now(UTC).replace(microsecond=0)
    with service(model, log=str(log)) as port:
        given = json.loads(ask(port, "/invocations", json.dumps({"inputs": records}).encode(), JSON)[1])["predictions"]
        singles = loans(20).astype({"debt": "float32"}).to_parquet()
        given += json.loads(ask(port, "/invocations", singles, PARQUET)[1])["predictions"]
        assert ask(port, "/invocations", b'{"inputs": [{}]}', JSON)[0] == 400
    [(rows, read)] = RowSource(log).read(model)
    assert model.score_read(read).to_dict("records") == given
    assert rows["decision.probability"].tolist() == [decision["probability"] for decision in given]
    assert rows.loc[0, ["id", "points", "decision.version"]].tolist() == ["007", 3, 7]
    assert started <= datetime.fromisoformat(rows["decision.time"][0]) <= datetime.now(UTC)


def test_a_decision_that_cannot_be_logged_is_not_given(model, tmp_path):
    log = tmp_path / "decisions.jsonl"
    with service(model, log=str(log)) as port:
        log.unlink()
        log.mkdir()
        assert ask(port, "/invocations", ONE, JSON)[0] == 503
        log.rmdir()
        assert ask(port, "/invocations", ONE, JSON)[0] == 200
    assert len(log.read_text().splitlines()) == 1


@pytest.mark.parametrize(("name", "words"), [("loans.csv", "extension"), ("absent/log.jsonl", "cannot be written")])
def test_a_log_that_cannot_be_kept_is_refused_at_the_start(model, tmp_path, name, words):
    with pytest.raises(UserError, match=words):
        service(model, log=str(tmp_path / name))
