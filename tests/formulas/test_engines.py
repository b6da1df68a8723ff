"""Random formulas give one result in NumPy, for one record, in exported queries and in PMML."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from creditlab.config import DataConfig
from creditlab.data.formulas.table_formulas import TableFormulas
from creditlab.data.schema.categories import with_levels
from creditlab.export.model_export.describe import describe
from creditlab.export.model_export.local_engine import LocalEngine
from creditlab.export.model_export.sql import QueryForm, write_query
from creditlab.export.sql.dialects import DIALECTS
from creditlab.scoring import StoredModel
from creditlab.scoring.features import Feature
from creditlab.scoring.flags import TrainingRange
from creditlab.scoring.formulas import _OPERATIONS, nodes
from creditlab.scoring.pipeline import Pipeline
from exported_models import in_duckdb, in_jpmml, in_server, in_sqlite, java  # noqa: F401
from random_formulas import awkward_rows, random_formulas
from servers import mariadb, postgres  # noqa: F401

ROWS = awkward_rows()
SEEDS = range(12)


@cache
def model_with(seed):
    return model_of_formulas(ROWS, random_formulas(20, seed))


def model_of_formulas(rows, formulas, **keys):
    """A linear model with a term for each formula. The terms are small, so that the probability shows every one."""
    named = {f"f{j}": text for j, text in enumerate(formulas)}
    columns = TableFormulas(rows, DataConfig(**keys), {}, {}).derive(named)
    columns = [with_levels(one, pd.DataFrame({one.name: one.work_out(rows)[0]})) for one in columns]
    features = [
        Feature(one.name, j, one.name, "blank") if one.nominal else Feature(one.name, j, one.name, "number", fill=0.0)
        for j, one in enumerate(columns)
    ]
    state = {"kind": "linear", "sizes": [0] * len(columns), "drop_first": True, "intercept": 0.0}
    state |= {"coefficients": np.full(len(columns), 1e-6), "means": np.zeros(len(columns))}
    output = {"task": "binary", "labels": [0, 1], "slope": 1.0, "intercept": 0.0, "shift": 0.0, "threshold": 0.5}
    seen = [TrainingRange(blanks=0.5)] * len(columns)
    return StoredModel(columns, np.zeros(len(columns)), Pipeline(features, state), output, seen)


def assert_each_formula_agrees(model, rows, result):
    for column in model.columns:
        expected, actual = column.work_out(rows)[0], result[f"cl_derived_{column.name}"]
        if column.nominal:
            assert actual.astype(object).where(actual.notna(), None).tolist() == expected.tolist(), column.formula
        else:
            # Libraries differ in the last digit of a logarithm, and in nothing else.
            tolerance = 1e-12 if "ln(" in column.formula else 0
            np.testing.assert_allclose(actual.astype(float), expected, tolerance, tolerance, err_msg=column.formula)


def query_of(model, dialect):
    return write_query(describe(model), QueryForm(dialect), "formulas")


def test_the_formulas_use_every_operation_and_give_both_values_and_blanks():
    columns = [column for seed in SEEDS for column in model_with(seed).columns]
    assert {node[0] for column in columns for node in nodes(column.tree)} >= set(_OPERATIONS)
    blank = np.array([column.work_out(ROWS)[0].isna().mean() for column in columns])
    assert ((blank > 0) & (blank < 1)).mean() > 0.5


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_one_record_is_read_as_in_a_batch(seed):
    model, rows = model_with(seed), ROWS.head(40)
    read = [model._record_reader.read(record).coded[0] for record in rows.to_dict("records")]
    np.testing.assert_array_equal(read, model.read(rows))


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in SEEDS[1:])])
@pytest.mark.parametrize(("dialect", "run"), [("sqlite", in_sqlite), ("duckdb", in_duckdb)])
def test_an_embedded_engine_agrees(seed, dialect, run):
    model = model_with(seed)
    assert_each_formula_agrees(model, ROWS, run(query_of(model, dialect).text, ROWS))


@pytest.mark.team
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("dialect", "server"), [("postgres", "postgres"), ("mysql", "mariadb")])
def test_a_server_agrees(seed, dialect, server, request):
    model = model_with(seed)
    result = in_server(request.getfixturevalue(server), query_of(model, dialect).text, ROWS)
    assert_each_formula_agrees(model, ROWS, result)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[:6])
def test_jpmml_agrees(seed, java, tmp_path):  # noqa: F811
    model = model_with(seed)
    rows = ROWS.astype(object).where(ROWS.notna(), None)
    actual = in_jpmml(describe(model), rows, java, tmp_path)
    assert "errors" not in actual, actual["errors"].dropna().iloc[0]
    np.testing.assert_allclose(actual["probability"].astype(float), model.predict(ROWS)["probability"], rtol=1e-13)


@pytest.mark.slow
@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_is_parsed_again_and_agrees(dialect):
    model = model_with(0)
    actual = LocalEngine(query_of(model, dialect)).run(ROWS.astype(object).where(ROWS.notna(), None))
    np.testing.assert_allclose(actual["probability"], model.predict(ROWS)["probability"], rtol=1e-13)


DATE_FORMS = ["%d/%m/%Y", "%m/%d/%Y %H:%M", "%-d.%-m.%y", "%Y%m%d", "%d%b%Y:00:00:00", "%B %-d, %Y", "%b-%y", "%Y-%m"]


def dated(form):
    days = pd.Series(pd.to_datetime("1961-01-31") + pd.to_timedelta(np.arange(120) * 173, "D"))
    rows = pd.DataFrame({"born": days.dt.strftime(form).where(days.index != 7), "on": "2024-02-29"})
    first = days if "d" in form else days.dt.to_period("M").dt.start_time
    expected = (pd.Timestamp("2024-02-29") - first).dt.days.where(days.index != 7)
    return rows, model_of_formulas(rows, ["days_between(born, on)"]), expected


@pytest.mark.parametrize("form", DATE_FORMS)
def test_dates_are_read_in_their_format_everywhere(form):
    rows, model, expected = dated(form)
    np.testing.assert_array_equal(model.read(rows)[:, 0], expected)
    for dialect, run in (("sqlite", in_sqlite), ("duckdb", in_duckdb)):
        np.testing.assert_array_equal(run(query_of(model, dialect).text, rows)["cl_derived_f0"].astype(float), expected)


@pytest.mark.slow
@pytest.mark.parametrize("form", DATE_FORMS)
def test_pmml_reads_dates_in_their_format(form, java, tmp_path):  # noqa: F811
    rows, model, _ = dated(form)
    actual = in_jpmml(describe(model), rows.astype(object).where(rows.notna(), None), java, tmp_path)
    np.testing.assert_allclose(actual["probability"].astype(float), model.predict(rows)["probability"], rtol=1e-13)


@pytest.mark.team
@pytest.mark.parametrize(("dialect", "server"), [("postgres", "postgres"), ("mysql", "mariadb")])
def test_a_server_may_hold_as_dates_what_training_had_as_text(dialect, server, request):
    rows, model, expected = dated("%d/%m/%Y")
    typed = rows.assign(born=pd.to_datetime(rows["born"], dayfirst=True), on=pd.to_datetime(rows["on"]).dt.date)
    for table in (rows, typed):
        result = in_server(request.getfixturevalue(server), query_of(model, dialect).text, table)
        np.testing.assert_array_equal(result["cl_derived_f0"].astype(float), expected)


@pytest.mark.parametrize("text", ["31/02/2024", "12/31/2024", "yesterday"])
def test_a_query_stops_on_a_date_that_the_model_flags(text):
    rows, model, _ = dated("%d/%m/%Y")
    odd = rows.head(1).assign(born=text)
    assert model.predict(odd, flags=True)["flags"].tolist() == ["f0: unreadable"]
    with pytest.raises(Exception, match="creditlab cannot read a date in born"):
        in_duckdb(query_of(model, "duckdb").text, odd)
