"""Models on awkward columns, and the engines that run their exports."""

import io
import os
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import sqlalchemy

from creditlab.data.sources.rules_file import match_rules, read_rules
from creditlab.export.model_export.describe import KINDS_WITH_REASONS, describe
from creditlab.export.model_export.local_engine import LocalEngine
from creditlab.export.model_export.pmml import write_document
from creditlab.export.model_export.proof import QueryVerifier
from creditlab.export.model_export.proof_tables import as_table
from creditlab.export.model_export.synthetic_rows import synthetic_rows
from creditlab.scoring.decisions import DecisionRules
from creditlab.scoring.features import Feature
from creditlab.scoring.pipeline import Pipeline
from creditlab.scoring.policy import Grade, PointsScale, Policy, ReasonText, Recalibration
from helpers import loans
from models_in_memory import RIDGE, model_of

HOME = 'it\'s "home"; --'
FAMILIES = {
    "scorecard": ("model=scorecard", "model.params.special_codes={months: [-7]}"),
    "additive": ("model=additive", "model.params.pairs=3"),
    "logistic": ("model=logistic",),
    "elastic_net": RIDGE,
    "tree": ("model=tree", "model.params.leaves=25", "prepare.transform=log"),
    "boosting": ("model=boosting", "model.params.trees=12", "model.params.leaves=12", "model.params.learning_rate=0.3"),
}
RULES = [
    {"when": "band = 'low' and months > 50", "then": "decline", "reason": "It's a low band", "code": "P1"},
    {"when": "debt / income > 0.5 or balance is null", "then": "refer", "reason": "Check <debts>"},
]
WITH_POLICY = ("scorecard with a policy", "additive with a policy", "elastic_net with a policy")
EXPORTED_MODELS = (*FAMILIES, *WITH_POLICY, "blend")


@cache
def applicants():
    """Quotes and accents, a missing code, a special code, words among numbers, ordered levels, and a heavy tail."""
    frame, rng = loans(900), np.random.default_rng(1)
    bad = frame["default"] == "yes"

    def some(of_bads, of_goods):
        return rng.random(len(frame)) < np.where(bad, of_bads, of_goods)

    frame["home"] = frame["home"].replace({"rent": "O'Brien\\ <&> rents", "family": "ÉCOLE"})
    frame["months"] = np.where(some(0.3, 0.08), -7, rng.integers(0, 60, len(frame)))
    frame["balance"] = np.where(some(0.2, 0.05), -999, (100 * rng.standard_t(2, len(frame)) - 60 * bad).round(2))
    frame["limit"] = rng.integers(100, 900, len(frame)).astype(str)
    frame.loc[some(0.25, 0.03), "limit"] = "refused"
    frame.loc[some(0.02, 0.15), "limit"] = "none yet"
    frame["band"] = np.where(some(0.5, 0.15), "low", rng.choice(["mid", "high"], len(frame)))
    frame["branch"] = np.where(some(0.5, 0.2), 7, rng.integers(1, 4, len(frame)))
    return frame.rename(columns={"home": HOME})


@cache
def model_named(name):
    if name == "blend":
        return _blend()
    if name in WITH_POLICY:
        return _with_policy(model_named(name.split()[0]))
    keys = "data.missing=[-999]", "data.ordinal={band: [low, mid, high]}", "data.nominal=[branch]"
    return model_of(applicants(), *FAMILIES[name], *keys)[0]


def _blend():
    model = model_named("tree")
    members = [
        {"label": name, "weight": weight, "slope": 0.9, "pipeline": model_named(name).pipeline.to_dict()}
        for name, weight in {"tree": 0.1, "boosting": 0.4, "elastic_net": 0.3, "scorecard": 0.2}.items()
    ]
    as_read = [Feature(column.name, j, column.name, "number") for j, column in enumerate(model.columns)]
    return replace(model, pipeline=Pipeline(as_read, {"kind": "blend", "members": members}))


def _with_policy(model):
    state = model.pipeline.state
    shared = {"income": "Can't afford it", "debt": "Can't afford it"}
    texts = [shared.get(column.name, f"Your {column.name}") for column in model.inputs]
    rules = match_rules(read_rules(RULES), model, dict.fromkeys(applicants(), "number"), {})
    policy = Policy(
        decisions=DecisionRules(rules, refer_from=0.15, refer_to=0.3),
        recalibration=Recalibration(slope=0.9, shift=0.3, error=0, basis="a given rate"),
        grades=[Grade("A", 0.05), Grade("B'", 0.3), Grade("C", 1.0)],
        reason_texts=[
            ReasonText(column.name, f"R{texts.index(text)}", text)
            for column, text in zip(model.inputs, texts, strict=True)
        ],
    )
    if state["kind"] == "scorecard":
        scale = PointsScale(state["base_score"], state["base_odds"], state["points_to_double"])
        policy = replace(policy, points_scale=scale)
    return replace(model, policy=policy, output=model.output | {"threshold": 0.2})


@cache
def description_of(name):
    model = model_named(name)
    return describe(model, reasons=3 if model.pipeline.state["kind"] in KINDS_WITH_REASONS else 0)


@cache
def table_and_answers(name):
    """Real and made-up rows in typed columns, and what `predict` gives for them."""
    model, description = model_named(name), description_of(name)
    rows = pd.concat([applicants().head(200), synthetic_rows(model, description, exact=True)], ignore_index=True)
    table = as_table(model, rows, model.inspect(rows))
    for column in table:
        holds_text = any(isinstance(cell, str) for cell in table[column])
        table[column] = table[column].map(str, na_action="ignore") if holds_text else table[column].astype(float)
    return table, model.predict(rows, reasons=description.reason_count)


def assert_same(actual, expected):
    np.testing.assert_allclose(actual["probability"].astype(float), expected["probability"], rtol=0, atol=1e-9)
    assert expected["prediction"].nunique() == 2
    for output in expected.columns.drop("probability"):
        assert actual[output].tolist() == expected[output].tolist(), output


def prove(model, description, query, rows=None):
    rows = synthetic_rows(model, description, exact=True) if rows is None else rows
    return QueryVerifier(model, description, query, LocalEngine(query)).prove("the rows", [(rows, model.inspect(rows))])


def in_sqlite(text, table, name="applicants"):
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql(name, database, index=False)
        return pd.read_sql(text, database)


def in_duckdb(text, table):
    import duckdb

    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as database:
        database.register("applicants", table)
        return database.sql(text).df()


def in_server(address, text, table):
    """Load the table `applicants` into PostgreSQL or MariaDB, and run a query on it."""
    with sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool).begin() as connection:
        doubles = dict.fromkeys(table.select_dtypes("float64"), sqlalchemy.Double)
        table.to_sql("applicants", connection, index_label="id", if_exists="replace", dtype=doubles)
        result = connection.execution_options(no_parameters=True).exec_driver_sql(text)
        return pd.DataFrame(result.all(), columns=list(result.keys())).sort_values("id", ignore_index=True)


@pytest.fixture(scope="module")
def java():
    """In a process of its own, which leaves this one free to fork and to take signals."""
    from jpmml_evaluator import _package_classpath
    from jpmml_evaluator.py4j import Py4JBackend
    from py4j.java_gateway import JavaGateway

    quick_start = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    classpath = os.pathsep.join(_package_classpath())
    gateway = JavaGateway.launch_gateway(classpath=classpath, javaopts=quick_start, die_on_exit=True)
    yield Py4JBackend(gateway)
    gateway.shutdown()
    gateway.java_process.kill()


def in_jpmml(description, table, java, folder):
    from jpmml_evaluator import make_evaluator

    path = folder / "model.pmml"
    path.write_text(write_document(description, "a <title>").text, "utf-8")
    return make_evaluator(path, backend=java).verify().evaluateAll(table.astype(object), parallelism=1)


def read_checks(content):
    """The inputs, and the expected outputs under their own names."""
    checks = pd.read_csv(io.BytesIO(content), keep_default_na=False, na_values=[""])
    expected = checks.filter(regex="^expected_")
    return checks.drop(columns=expected.columns), expected.fillna("").rename(
        columns=lambda name: name.removeprefix("expected_")
    )
