"""Amounts, fractions and hazards as SQL, in real engines."""

import functools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from creditlab.errors import Refused, UserError
from creditlab.export.model_export.describe import describe
from creditlab.export.model_export.sql import QueryForm, write_query
from creditlab.export.sql.dialects import DIALECTS
from creditlab.scoring.horizons import at_times, from_age
from exported_models import in_duckdb, in_server, in_sqlite, prove, read_checks
from helpers import for_task
from lifetimes import BY_LOAN, loan_months, monthly_model, whole_loans
from models_in_memory import model_of
from servers import mariadb, postgres  # noqa: F401

_QUICK = {"additive": ["model.params.bags=2"], "boosting": ["model.params.trees=20"]}
AMOUNTS = [
    f"{family} {task}" for family in ("linear", "tree", "additive", "boosting") for task in ("regression", "fraction")
]
NAMES = [*AMOUNTS, "two_stage fraction", "hazard by month", "hazard of new loans", "hazard without prepayment"]


@functools.cache
def case(name):
    """A model, and rows for it with a blank and an extreme value."""
    if name == "hazard by month":
        rows = loan_months(30).assign(months=lambda rows: (rows["months"] * 1.5 - 2).mask(rows.index == 3))
        model = at_times(monthly_model(), [0, 1, 12.5, 120])
    elif name == "hazard of new loans":
        rows = whole_loans()
        model = model_of(rows, *BY_LOAN, "model=hazard")[0]
    elif name == "hazard without prepayment":
        rows, keys = for_task("survival")
        model = from_age(model_of(rows, *keys, "model=hazard", "prepare.clip=false")[0], "months")
    else:
        family, task = name.split()
        rows = for_task(task)[0]
        model = model_of(rows, f"model={family}", *_QUICK.get(family, ()))[0]
    rows = rows[[column.name for column in model.inputs]].head(200).copy()
    rows.iloc[:3, [dtype.kind for dtype in rows.dtypes].index("f")] = [np.nan, 1e12, -1e12]
    return model, rows


def assert_same(actual, name):
    model, rows = case(name)
    expected = model.predict(rows)
    assert_allclose(actual[list(expected)].astype(float), expected, rtol=1e-9, atol=1e-9)


def text_of(name, dialect, **form):
    return write_query(describe(case(name)[0]), QueryForm(dialect, **form), "a title").text


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("dialect", "run"), [("sqlite", in_sqlite), ("duckdb", in_duckdb)])
def test_an_embedded_engine_gives_the_answers_of_predict(name, dialect, run):
    assert_same(run(text_of(name, dialect), case(name)[1]), name)


@pytest.mark.team
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("dialect", "server"), [("postgres", "postgres"), ("mysql", "mariadb")])
def test_a_server_gives_the_answers_of_predict(name, dialect, server, request):
    assert_same(in_server(request.getfixturevalue(server), text_of(name, dialect, keep=["id"]), case(name)[1]), name)


@pytest.mark.slow
@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_passes_its_proof(dialect):
    for model in (monthly_model(), case("two_stage fraction")[0]):
        description = describe(model)
        assert prove(model, description, write_query(description, QueryForm(dialect), "")).largest_gap < 1e-9


def test_the_proof_catches_one_wrong_age_and_a_missing_link():
    model = monthly_model()
    right = describe(model)
    (risk, curve), other = right.exits
    wrong = replace(right, exits=[(risk, curve + 1e-4 * (np.arange(len(curve)) == 20)), other])
    with pytest.raises(Refused, match="its survival_12 is"):
        prove(model, right, write_query(wrong, QueryForm("sqlite"), ""))
    model = case("linear fraction")[0]
    right = describe(model)
    wrong = replace(right, members=[(1.0, [replace(right.members[0][1][0], is_log_odds=False)])])
    with pytest.raises(Refused, match="its prediction is"):
        prove(model, right, write_query(wrong, QueryForm("sqlite"), ""))


def test_what_has_no_query_is_refused():
    with pytest.raises(UserError, match="only hazard can"):
        describe(model_of(whole_loans(), *BY_LOAN, "model=tree")[0])
    with pytest.raises(UserError, match="at most 120 periods"):
        describe(at_times(monthly_model(), [121]))
    with pytest.raises(UserError, match="Reasons need a two-class model"):
        describe(monthly_model(), reasons=2)


@pytest.mark.slow
def test_the_command_exports_a_hazard_from_an_age_column(folder):
    whole_loans().to_csv(folder.path / "loans.csv", index=False)
    folder.run(*BY_LOAN, "model=hazard")
    folder.call("promote", "loans")
    flags = "--times", "6", "--age", "seen"
    folder.call("export", "loans", "-o", "model.sql", "--dialect", "sqlite", *flags)
    inputs, expected = read_checks((folder.path / "model.sql.checks.csv").read_bytes())
    assert set(range(25)) <= set(inputs["seen"])
    inputs.to_csv(folder.path / "new.csv", index=False)
    folder.call("predict", "loans", "new.csv", "-o", "scored.csv", *flags)
    for actual in (in_sqlite((folder.path / "model.sql").read_text(), inputs), folder.csv("scored.csv")):
        pd.testing.assert_frame_equal(actual[list(expected)], expected, atol=1e-9, rtol=0)
    assert "only as SQL" in folder.call("export", "loans", "-o", "model.pmml", status=2).err


@pytest.mark.slow
def test_the_command_exports_a_blend_of_fractions(folder):
    for_task("fraction", 800)[0].to_csv(folder.path / "loans.csv", index=False)
    for family in ("linear", "two_stage", "tree", "ensemble"):
        folder.run(f"model={family}", "search.trials=1")
    folder.call("promote", "loans", "--model", "ensemble")
    result = folder.call("export", "loans", "-o", "model.sql", "--verify", "loans.csv", "--json").result
    assert (result["outputs"], len(result["proof"])) == (["prediction"], 3)
    assert (folder.path / "model.sql").read_text().count("AS cl_probability") >= 2
