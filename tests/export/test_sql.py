"""Exported queries, run in real engines against `predict`; and the proof, on planted faults."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sqlalchemy
import sqlglot
from sqlglot import exp

from creditlab.errors import Refused, UserError
from creditlab.export.model_export.describe import describe
from creditlab.export.model_export.description import Condition, InputSplit, ScoreTerm, SumOfTerms
from creditlab.export.model_export.sql import QueryForm, write_query
from creditlab.export.model_export.synthetic_rows import checks_file
from creditlab.export.sql.dialects import DIALECTS
from creditlab.scoring.scorers.boosting import booster
from exported_models import (
    EXPORTED_MODELS,
    HOME,
    applicants,
    assert_same,
    description_of,
    in_duckdb,
    in_server,
    in_sqlite,
    model_named,
    prove,
    read_checks,
    table_and_answers,
)
from helpers import for_task, loans
from models_in_memory import RIDGE, model_of
from servers import mariadb, postgres  # noqa: F401
from stored import stored_fit


def query_of(name, dialect="sqlite", **form):
    return write_query(description_of(name), QueryForm(dialect, **form), "a title\nDROP TABLE applicants;")


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPORTED_MODELS)
@pytest.mark.parametrize(("dialect", "run"), [("sqlite", in_sqlite), ("duckdb", in_duckdb)])
def test_an_embedded_engine_gives_the_answers_of_predict(name, dialect, run):
    table, expected = table_and_answers(name)
    assert_same(run(query_of(name, dialect).text, table), expected)


@pytest.mark.team
@pytest.mark.parametrize("name", EXPORTED_MODELS)
@pytest.mark.parametrize(("dialect", "server"), [("postgres", "postgres"), ("mysql", "mariadb")])
def test_a_server_gives_the_answers_of_predict(name, dialect, server, request):
    table, expected = table_and_answers(name)
    assert_same(in_server(request.getfixturevalue(server), query_of(name, dialect, keep=["id"]).text, table), expected)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_passes_its_proof_and_says_whether_it_was_run(dialect):
    for name in ("scorecard with a policy", "logistic"):
        query = query_of(name, dialect, table="risk.new applicants")
        assert prove(model_named(name), description_of(name), query).largest_gap < 1e-9
    assert ("not tested" in query.text) == (dialect not in ("sqlite", "duckdb", "postgres", "mysql"))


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
        ("scorecard with a policy", r"cl_probability >= 0\.1999", "cl_probability >= 0.2999"),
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


def test_an_infinite_number_is_a_blank_as_it_is_to_the_model():
    rows = applicants().head(40).assign(debt=np.inf)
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
    actual = in_sqlite(write_query(describe(model), QueryForm("sqlite"), "").text, frame)
    assert actual["prediction_input"].tolist() == frame["prediction"].tolist()
    assert_same(actual, model.predict(frame))


@pytest.mark.slow
def test_hundreds_of_trees_stay_within_the_engines_limits():
    model, _ = model_of(loans(), "model=boosting", "model.params.trees=1100", "model.params.leaves=2")
    query = write_query(describe(model), QueryForm("sqlite"), "")
    assert_same(in_sqlite(query.text, loans()), model.predict(loans()))


def test_a_leaf_does_not_repeat_its_path():
    """A tree with one more leaf than it has splits needs no more tests than that."""
    trees = booster(model_named("boosting").pipeline.state["text"]).dump_model()["tree_info"]
    stages = sqlglot.parse_one(query_of("boosting").text, "sqlite").ctes
    [terms] = [stage for stage in stages if stage.alias == "terms_stage"]
    assert len(list(terms.find_all(exp.LT, exp.In))) <= sum(tree["num_leaves"] - 1 for tree in trees)


def test_a_very_deep_tree_stays_within_the_nesting_of_sql_server_and_sqlite():
    description = description_of("tree")
    [debt] = [one for one in description.inputs if one.column.name == "debt"]
    tree = 0.0
    for edge in range(1, 41):
        tree = InputSplit([(Condition(debt, below=edge), tree)], float(edge))
    deep = replace(description, score=SumOfTerms(0, [ScoreTerm("tree", tree)]))
    table = table_and_answers("tree")[0].head(41).assign(debt=np.arange(41) + 0.5)
    assert in_sqlite(write_query(deep, QueryForm("sqlite"), "").text, table)["cl_score"].tolist() == list(range(41))
    depth = 0
    for word in re.findall(r"\b(CASE|END)\b", write_query(deep, QueryForm("sqlserver"), "").text):
        depth += 1 if word == "CASE" else -1
        assert depth <= 10


@pytest.mark.team
def test_postgresql_does_not_compile_a_large_models_trees(postgres):  # noqa: F811
    """Its JIT would take minutes, and cannot be interrupted."""
    rows = loans(2000)
    model = stored_fit(rows, "boosting", "model.params.trees=200", "model.params.leaves=31")
    text = write_query(describe(model), QueryForm(), "").text
    assert text.count("WHEN") > 5000
    assert len(text) < 1_000_000  # the limit of Snowflake and BigQuery
    assert_same(in_server(postgres, text, rows), model.predict(rows))
    with sqlalchemy.create_engine(postgres, poolclass=sqlalchemy.NullPool).connect() as connection:
        connection.exec_driver_sql("INSERT INTO applicants SELECT applicants.* FROM applicants, generate_series(1, 20)")
        connection.exec_driver_sql("ANALYZE applicants")
        [plan] = connection.exec_driver_sql(f"EXPLAIN (FORMAT JSON) {text}").scalar()
    assert plan["Plan"]["Total Cost"] < 100_000  # from which the JIT starts, unless it is set otherwise


def test_a_query_that_is_arranged_for_postgresqls_jit_can_be_translated():
    model = stored_fit(loans(2000), "boosting", "model.params.trees=60", "model.params.leaves=12")
    description = describe(model)
    query = write_query(description, QueryForm(), "")
    assert "LATERAL" in query.text
    assert prove(model, description, query, loans(100)).translated


@pytest.mark.parametrize("dialect", ["sqlserver", "oracle"])
def test_an_engine_without_truth_values_predicts_1_and_0(dialect):
    query = write_query(replace(description_of("tree"), labels=[False, True]), QueryForm(dialect), "")
    assert re.search(r"THEN 1\s+ELSE 0\s+END AS prediction", query.text)


@pytest.mark.parametrize("dialect", ["oracle", "snowflake"])
def test_a_lower_case_name_is_the_upper_case_one_that_these_engines_keep(dialect):
    text = query_of("logistic", dialect, keep=["id", "Account"]).text
    assert {"DEBT", "ID", "Account"} <= set(re.findall(r'\."(\w+)"', text))
    assert '"debt"' not in text


def test_a_row_on_the_cutoff_is_declined_by_the_query_too():
    model, _ = model_of(loans(), *RIDGE)
    rows = loans(4, seed=1)
    for row, probability in enumerate(model.predict(rows)["probability"]):
        cut = replace(model, output=model.output | {"threshold": probability * (1 + 1e-14)})
        text = write_query(describe(cut), QueryForm("sqlite"), "").text
        assert in_sqlite(text, rows)["prediction"][row] == cut.predict(rows)["prediction"][row] == "yes"


def test_what_cannot_be_exported_says_what_can():
    bayes, _ = model_of(loans(), "model=naive_bayes")
    with pytest.raises(UserError, match=r"cannot be exported as SQL or PMML\. These can: scorecard, additive"):
        describe(bayes)
    member = {"label": "naive_bayes", "weight": 1, "slope": 1, "pipeline": bayes.pipeline.to_dict()}
    with pytest.raises(UserError, match="blend includes naive_bayes"):
        describe(replace(bayes, pipeline=replace(bayes.pipeline, state={"kind": "blend", "members": [member]})))
    with pytest.raises(UserError, match="more than two classes"):
        describe(model_of(for_task("multiclass")[0], "model=tree")[0])
    with pytest.raises(UserError, match="Leave out `reasons`"):
        describe(model_named("boosting"), reasons=2)
