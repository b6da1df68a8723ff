"""The log holds the decisions that were given and no others, and can be read whatever was sent."""

import json
import os
import resource
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from decimal import Decimal

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from creditlab.serving.bodies import JSON, PARQUET
from creditlab.serving.line_file import append_lines
from creditlab.verbs.common.row_source import RowSource
from creditlab.verbs.predict.scoring import ChunkScorer
from helpers import loans
from models_in_memory import RIDGE, ask, model_of, running, service_of

RECORD = {"income": 20_000, "age": 40, "debt": 0.6, "home": "rent", "region": "north"}
ODD_VALUES = [
    "\ud800",
    "\\ud800",
    "\N{GRINNING FACE}",
    "own\0",
    "a\nb\u2028",
    "",
    "1,250",
    "31.5%",
    10**400,
    1e999,
    True,
]
ODD_EXTRAS = [
    {"note": "x" * 10**5},  # first, since a file's format is recognised by its start
    {f"key {n}": n for n in range(2_001)},
    {"\ud800": 1, "": 2, " id": 3, "id": 4, "DEBT": 0.01},
    {"decision.probability": "mine", " decision.time": 1, "nested": {"a": [1, "\udfff"]}},
]


@pytest.fixture(scope="module")
def model():
    return model_of(loans(), *RIDGE)[0]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "decisions.jsonl"


@pytest.fixture
def post(model, log):
    def post(body):
        is_frame = isinstance(body, pd.DataFrame)
        content = body.to_parquet() if is_frame else json.dumps({"inputs": body}).encode()
        status, reply, _ = ask(port, "/invocations", content, {"Content-Type": PARQUET if is_frame else JSON})
        return status, [one["probability"] for one in json.loads(reply).get("predictions", [])]

    with running(service_of(model, [].append, log=str(log))) as port:
        yield post


@contextmanager
def files_limited_to(size):
    """The system then takes the part of a write that fits, and refuses the rest, as a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def assert_holds(log, model, given):
    rows = pd.concat(ChunkScorer(model).chunks(RowSource(log)))
    assert rows["decision.probability"].tolist() == given
    assert_allclose(rows["probability"], given, rtol=1e-12)
    return rows


def test_a_request_that_fills_the_disk_leaves_nothing_in_the_log(model, log, post):
    _, given = post([RECORD])
    with files_limited_to(int(3.5 * log.stat().st_size)):
        statuses = [post([RECORD | {"age": 41}] * 5)[0], post([RECORD])[0], post([RECORD] * 2)[0]]
    assert statuses == [503, 200, 503]
    assert_holds(log, model, given * 2 + post([RECORD | {"age": 42}])[1])


def test_whatever_is_accepted_can_be_read_and_gives_the_same_decisions(model, log, post):
    odd = [*ODD_EXTRAS, *({name: value} for name in ("income", "home", "id") for value in ODD_VALUES)]
    typed = pd.DataFrame([RECORD | {"debt": Decimal("1.125"), "at": pd.Timestamp(0), "raw": b"\xff", "tags": [1, 2]}])
    replies = [post(body) for body in [*([RECORD | extra] for extra in odd), typed]]
    assert {status for status, _ in replies} == {200}
    rows = assert_holds(log, model, [probability for _, [probability] in replies])
    assert rows["id"][-12:-9].tolist() == ["\N{REPLACEMENT CHARACTER}", "\\ud800", "\N{GRINNING FACE}"]


def test_keys_that_differ_in_every_request_do_not_add_up_to_a_refusal(model, log, post):
    _, given = post([RECORD | {f"key {n}.{j}": 1 for j in range(11)} for n in range(200)])
    assert [name for name in assert_holds(log, model, given) if name.startswith("key")] == []


def test_a_record_that_no_reader_would_take_is_not_decided(log, post):
    assert post([RECORD | {"note": "x" * 2**23}])[0] == 413
    assert log.read_bytes() == b""


@pytest.mark.parametrize(
    ("left", "kept"),
    [(b'{"a": 1}\n{"a": 2, "b', b'{"a": 1}\n'), (b'{"a', b""), (b'{"a": 1}', b'{"a": 1}\n'), (b"notes", b"notes\n")],
)
def test_only_half_an_object_is_removed_from_the_end(log, left, kept):
    log.write_bytes(left)
    append_lines(log, b'{"a": 3}\n')
    assert log.read_bytes() == kept + b'{"a": 3}\n'


def test_writers_at_the_same_time_lose_nothing(log):
    lines = [json.dumps({"id": n, "note": "x" * 50_000}).encode() + b"\n" for n in range(200)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda line: append_lines(log, line), lines))
    assert sorted(log.read_bytes().splitlines(keepends=True)) == sorted(lines)


def test_a_new_log_is_private_and_one_that_was_shared_stays_so(log, post):
    log.unlink()
    before = os.umask(0)
    try:
        post([RECORD])
    finally:
        os.umask(before)
    assert stat.S_IMODE(log.stat().st_mode) == 0o600
    log.chmod(0o640)
    post([RECORD])
    assert stat.S_IMODE(log.stat().st_mode) == 0o640
