"""A record's reply does not depend on the others in its request."""

import pytest

from helpers import loans
from models_in_memory import RIDGE, model_of, serving

RECORD = {"income": 20_000, "age": 40, "debt": 0.3, "home": "own", "region": "north", "arrears": True}


@pytest.fixture(scope="module")
def model():
    frame = loans()
    return model_of(frame.assign(arrears=frame["debt"] > 0.4), *RIDGE)[0]


@pytest.fixture(scope="module")
def ours(model, tmp_path_factory):
    with serving(model, tmp_path_factory.mktemp("ours")) as post:
        yield post


@pytest.fixture(scope="module")
def mlflows(model, tmp_path_factory):
    """As `mlflow models serve` would run it."""
    with serving(model, tmp_path_factory.mktemp("mlflows"), ours=False) as post:
        yield post


def probabilities(answer):
    status, reply = answer
    assert status == 200, reply
    return [one["probability"] for one in reply["predictions"]]


@pytest.mark.parametrize("server", ["ours", "mlflows"])
@pytest.mark.parametrize("form", ["dataframe_records", "inputs", "instances"])
def test_neighbours_change_nothing(request, server, form):
    post = request.getfixturevalue(server)
    records = [RECORD | {"arrears": 1}, RECORD, RECORD | {"age": None, "region": None}, RECORD | {"arrears": 0}]
    if (server, form) != ("mlflows", "instances"):  # there MLflow itself refuses it
        records.append({name.upper(): value for name, value in RECORD.items()})
    alone = [probabilities(post({form: [record], "params": {"strict": True}}))[0] for record in records]
    assert alone[0] == alone[1] != alone[3]
    assert probabilities(post({form: records, "params": {"strict": True}})) == pytest.approx(alone, rel=1e-12)


@pytest.mark.parametrize("form", ["dataframe_records", "inputs", "instances"])
def test_a_lacking_key_is_refused_in_a_batch_as_it_is_alone(ours, form):
    lacking = {name: value for name, value in RECORD.items() if name != "age"}
    for records in ([lacking], [RECORD, lacking]):
        status, reply = ours({form: records})
        assert status == 400
        assert f"Record {len(records)} lacks the column 'age'" in reply["message"]


def test_strict_names_the_row_and_the_column(ours):
    status, reply = ours({"inputs": [RECORD, RECORD | {"income": -99_999_999}], "params": {"strict": True}})
    assert status == 400
    assert "row 2, with income: out of range" in reply["message"]


def test_a_value_that_was_not_understood_is_named_unasked(ours):
    records = [RECORD, RECORD | {"home": "rent."}]
    status, reply = ours({"inputs": records})
    assert (status, list(reply["predictions"][1])) == (200, ["probability", "prediction", "decision"])
    assert "row 2, with home: unseen level" in reply["warnings"][0]
    assert "warnings" not in ours({"inputs": records, "params": {"flags": True}})[1]


def test_a_misspelt_parameter_is_named(ours):
    status, reply = ours({"inputs": [RECORD], "params": {"strcit": True}})
    assert status == 200
    assert "'strcit' is unknown" in reply["warnings"][0]
    assert list(ours({"inputs": [RECORD], "params": {"strict": True}})[1]) == ["predictions", "model_version"]


def test_a_lone_record_is_scored_and_a_malformed_request_refused(ours):
    assert probabilities(ours({"inputs": RECORD})) == probabilities(ours({"inputs": [RECORD]}))
    for body in ({"dataframe_records": RECORD}, {"inputs": [RECORD | {"age": [1, 2]}]}, {"dataframe_split": []}):
        assert ours(body)[0] == 400


def test_a_model_of_no_columns_asks_for_none(tmp_path):
    baseline, _ = model_of(loans(), "model=baseline")
    with serving(baseline, tmp_path) as post:
        assert len(probabilities(post({"dataframe_records": [RECORD, {"other": 1}]}))) == 2
