"""Exported queries, run in real engines against `predict`; and the proof, on planted faults."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sqlalchemy

from creditlab.errors import Refused, UserError
from creditlab.export.model_export.describe import describe
from creditlab.export.model_export.proof import QueryVerifier
from creditlab.export.model_export.sql import DIALECTS, QueryForm, write_query
from creditlab.export.model_export.synthetic_rows import checks_file, synthetic_rows
from exported_models import (
    HOME,
    SQL_MODELS,
    applicants,
    assert_same,
    description_of,
    in_duckdb,
    in_sqlite,
    model_named,
    read_checks,
    table_and_answers,
)
from helpers import for_task, loans
from models_in_memory import RIDGE, model_of
from servers import postgres  # noqa: F401


def query_of(name, dialect="sqlite", **form):
    return write_query(description_of(name), QueryForm(dialect, **form), "a title\nDROP TABLE applicants;")


def prove(model, description, query, rows=None):
    rows = synthetic_rows(model, description, exact=True) if rows is None else rows
    return QueryVerifier(model, description, query).prove("the rows", [(rows, model.inspect(rows))])


@pytest.mark.slow
@pytest.mark.parametrize("name", SQL_MODELS)
@pytest.mark.parametrize(("dialect", "run"), [("sqlite", in_sqlite), ("duckdb", in_duckdb)])
def test_an_embedded_engine_gives_the_answers_of_predict(name, dialect, run):
    table, expected = table_and_answers(name)
    assert_same(run(query_of(name, dialect).text, table), expected)


@pytest.mark.team
@pytest.mark.parametrize("name", SQL_MODELS)
def test_postgresql_gives_the_answers_of_predict(name, postgres):  # noqa: F811
    table, expected = table_and_answers(name)
    with sqlalchemy.create_engine(postgres, poolclass=sqlalchemy.NullPool).begin() as connection:
        table.to_sql("applicants", connection, index_label="id", if_exists="replace")
        cursor = connection.connection.cursor()
        cursor.execute(query_of(name, "postgres", keep=["id"]).text)
        actual = pd.DataFrame(cursor.fetchall(), columns=[column.name for column in cursor.description])
    assert_same(actual.sort_values("id"), expected)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_passes_its_proof_and_says_whether_it_was_run(dialect):
    for name in ("scorecard with a policy", "logistic"):
        query = query_of(name, dialect, table="risk.new applicants")
        assert prove(model_named(name), description_of(name), query).largest_gap < 1e-9
    assert ("not tested" in query.text) == (dialect not in ("sqlite", "duckdb", "postgres"))


def test_the_models_hold_what_these_tests_are_for():
    card = query_of("scorecard with a policy").text
    assert "cl_in_months = -7" in card
    assert "'refused'" in card
    assert "_by_" in query_of("additive").text
    assert "LN(" in query_of("elastic_net").text
    assert list(table_and_answers("scorecard with a policy")[1])[:4] == ["probability", "prediction", "points", "grade"]


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("scorecard", r"(cl_in_debt) < ", r"\1 <= "),
        ("tree", r"(cl_in_debt) < ", r"\1 <= "),
        ("boosting", r"(cl_in_debt) < ", r"\1 <= "),
        ("elastic_net", r"(cl_in_age IS NULL\s+THEN) ", r"\1 1 + "),
        ("scorecard", r"cl_in_months = -7", "cl_in_months = -8"),
        ("scorecard with a policy", r"'B'''", "'B'"),
        ("scorecard with a policy", r"cl_probability >= 0\.2", "cl_probability >= 0.3"),
        ("logistic", r"cl_probability AS probability", "cl_probability + 2e-9 AS probability"),
        ("logistic", r"cl_probability AS probability", "NULL AS probability"),
    ],
)
def test_the_proof_catches_a_planted_fault(name, right, wrong):
    query = query_of(name)
    faulty, changes = re.subn(right, wrong, query.text)
    assert changes
    with pytest.raises(Refused, match=r"differs from the model in row .* Nothing was written"):
        prove(model_named(name), description_of(name), replace(query, text=faulty))


def test_a_spelling_that_only_the_model_knows_fails_the_proof_until_the_query_is_told():
    model = model_named("elastic_net")
    rows = applicants().head(5).assign(**{HOME: "O'Brien\\  <&>  rents"})
    with pytest.raises(Refused, match="row 1 of the rows"):
        prove(model, description_of("elastic_net"), query_of("elastic_net"), rows)
    told = describe(model, rows=rows)
    assert prove(model, told, write_query(told, QueryForm(), ""), rows).rows == 5


def test_no_rows_prove_nothing():
    with pytest.raises(UserError, match="no rows"):
        prove(model_named("tree"), description_of("tree"), query_of("tree"), applicants().head(0))


def test_a_missing_column_is_an_error():
    with pytest.raises(pd.errors.DatabaseError, match=r"no such column: source\.debt"):
        in_sqlite(query_of("scorecard").text, table_and_answers("scorecard")[0].drop(columns="debt"))


@pytest.mark.parametrize("cell", ["see notes", np.inf])
def test_sqlite_takes_an_unreadable_number_for_a_blank_as_the_model_does(cell):
    rows = applicants().head(40).assign(debt=cell)
    assert_same(in_sqlite(query_of("logistic").text, rows), model_named("logistic").predict(rows))


def test_the_checks_hold_in_an_engine_and_no_real_row_is_among_them():
    name = "scorecard with a policy"
    query = query_of(name, keep=["id"])
    inputs, expected = read_checks(checks_file(model_named(name), description_of(name), query.outputs, ["id"]))
    actual = in_sqlite(query.text, inputs)
    assert list(actual) == ["id", *query.outputs]
    assert_same(actual, expected)
    numbers = ["debt", "balance", "months"]
    assert inputs[numbers].astype(float).merge(applicants()[numbers].astype(float)).empty


def test_the_checks_of_a_model_that_read_decimal_commas_hold_too():
    model = model_named("elastic_net")
    columns = [replace(column, decimal=",") for column in model.columns]
    typical = np.where([column.name == "limit" for column in columns], 1.234, model.typical)
    model = replace(model, columns=columns, typical=typical)
    description = describe(model)
    query = write_query(description, QueryForm("sqlite"), "")
    inputs, expected = read_checks(checks_file(model, description, query.outputs, []))
    assert_same(in_sqlite(query.text, inputs), expected)


def test_a_column_named_like_an_output_and_a_rare_default():
    frame = loans(4000).rename(columns={"home": "prediction"})
    frame["default"] = (frame["default"] == "yes") & (np.arange(4000) % 18 == 0)
    model, _ = model_of(frame, *RIDGE)
    actual = in_sqlite(write_query(describe(model), QueryForm(), "").text, frame)
    assert actual["prediction_input"].tolist() == frame["prediction"].tolist()
    assert_same(actual, model.predict(frame))


@pytest.mark.slow
def test_hundreds_of_trees_stay_within_the_engines_limits():
    model, _ = model_of(loans(), "model=boosting", "model.params.trees=1100", "model.params.leaves=2")
    query = write_query(describe(model), QueryForm("sqlite"), "")
    assert_same(in_sqlite(query.text, loans()), model.predict(loans()))


def test_what_cannot_be_exported_says_what_can():
    bayes, _ = model_of(loans(), "model=naive_bayes")
    with pytest.raises(UserError, match=r"cannot be exported\. SQL and PMML support scorecard, additive"):
        describe(bayes)
    member = {"label": "naive_bayes", "weight": 1, "slope": 1, "pipeline": bayes.pipeline.to_dict()}
    with pytest.raises(UserError, match="blend includes naive_bayes"):
        describe(replace(bayes, pipeline=replace(bayes.pipeline, state={"kind": "blend", "members": [member]})))
    with pytest.raises(UserError, match="two-class"):
        describe(model_of(for_task("regression")[0], "model=tree")[0])
    with pytest.raises(UserError, match="Leave out `reasons`"):
        describe(model_named("boosting"), reasons=2)
