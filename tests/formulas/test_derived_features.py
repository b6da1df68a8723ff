"""Derived features and exclusions in a search, and in everything that uses its model."""

import json
import shlex
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import creditlab
from creditlab.data.checks import run_checks
from creditlab.data.proposals import propose
from creditlab.errors import UserError
from creditlab.export.model_export.describe import describe
from creditlab.export.model_export.sql import QueryForm, write_points_query, write_query
from creditlab.scoring import StoredModel
from exported_models import assert_same, in_duckdb, in_jpmml, in_sqlite, java, prove, read_checks  # noqa: F401
from helpers import dataset_of
from models_in_memory import RIDGE, model_of, serving

DERIVE = (
    "data.derive={age: months_between(first_line, applied), referred: referred_by is not null, months: number(term), "
    "load: debt / income, size: case when load > 0.3 then 'High' when home = 'rent' then 'Tenant' else home end, "
    "season: month(applied)}",
    "data.drop=[term,debt]",
    "data.nominal=[season]",
)


@cache
def applicants(count=1_500, seed=0):
    rng = np.random.default_rng(seed)
    applied = pd.Series(pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 365, count), "D"))
    days = rng.integers(30, 9_000, count)
    frame = pd.DataFrame(
        {
            "applied": applied.dt.strftime("%d/%m/%Y"),
            "first_line": (applied - pd.to_timedelta(days, "D")).dt.strftime("%b-%Y").mask(rng.random(count) < 0.05),
            "referred_by": pd.Series([f"R{code:x}z" for code in rng.integers(2**40, size=count)]).mask(
                rng.random(count) < 0.7
            ),
            "term": rng.choice([" 36 months", " 60 months"], count),
            "debt": rng.integers(0, 900, count),
            "income": rng.choice([0, *range(1_000, 3_000, 10)], count),
            "home": rng.choice(["own", "rent", "École"], count),
        }
    )
    risk = -days / 3_000 - 1.5 * frame["referred_by"].notna() + (frame["term"] == " 60 months") + frame["debt"] / 600
    return frame.assign(default=(rng.random(count) < expit(risk - 1)) * 1)


@cache
def model_named(family):
    return model_of(applicants(), *(RIDGE if family == "ridge" else [f"model={family}"]), *DERIVE)[0]


def test_a_derived_feature_equals_the_same_column_in_the_file():
    rows = applicants()
    by_hand = rows[["income", "home", "default"]].assign(
        referred=rows["referred_by"].notna() * 1.0, load=rows["debt"] / rows["income"].replace(0, np.nan)
    )
    keys = "data.derive={referred: referred_by is not null, load: debt / income}", "data.drop=[term,debt]"
    derived, plain = model_of(rows, *RIDGE, *keys)[0], model_of(by_hand, *RIDGE)[0]
    assert [column.name for column in derived.inputs] == ["income", "home", "referred_by", "debt"]
    pd.testing.assert_frame_equal(derived.predict(rows, reasons=2), plain.predict(by_hand, reasons=2))


def test_a_stored_model_scores_raw_columns_alone_in_a_batch_and_over_rest(tmp_path):
    (tmp_path / "model.npz").write_bytes(model_named("ridge").to_bytes())
    model, rows = StoredModel.load(tmp_path / "model.npz"), applicants().head(60).drop(columns="default")
    expected = model_named("ridge").predict(rows, reasons=2, flags=True)
    assert {"age", "months"} <= set(expected["reason_1"])
    records = json.loads(rows.to_json(orient="records"))
    pd.testing.assert_frame_equal(pd.DataFrame([model.score(one, reasons=2, flags=True) for one in records]), expected)
    with serving(model, tmp_path) as post:
        for body in ({"dataframe_records": records}, rows.to_csv(index=False)):
            np.testing.assert_allclose(
                pd.DataFrame(post(body)[1]["predictions"])["probability"], expected["probability"]
            )


def test_the_date_format_is_that_of_training_and_date_cells_are_read_too():
    model, rows = model_named("ridge"), applicants()
    doubtful = rows[rows["applied"].str[:2] <= "12"]  # alone, these could have the month first
    typed = doubtful.assign(applied=pd.to_datetime(doubtful["applied"], format="%d/%m/%Y"))
    for table in (doubtful, typed, typed.assign(applied=typed["applied"].astype(str))):
        np.testing.assert_array_equal(model.read(table), model.read(rows)[doubtful.index])


def test_flags_name_the_derived_feature():
    model, record = model_named("ridge"), applicants().iloc[0].to_dict() | {"debt": 100, "income": 2_000}
    for change, flags in (
        ({"applied": "12/31/2023"}, "age: unreadable; season: unreadable"),
        ({"term": "3600 months"}, "months: out of range"),
        ({"term": "open"}, "months: unexpected blank"),
        ({"home": "boat"}, "home: unseen level; size: unseen level"),
    ):
        assert model.score(record | change, flags=True)["flags"] == flags
        assert model.predict(pd.DataFrame([record | change]), flags=True)["flags"].tolist() == [flags]


def test_the_model_keeps_no_identifier():
    content = repr(vars(model_named("ridge")))
    assert not any(code in content for code in applicants()["referred_by"].dropna())


@pytest.mark.parametrize("family", ["ridge", "scorecard", pytest.param("boosting", marks=pytest.mark.slow)])
def test_queries_read_the_raw_columns(family):
    model, rows = model_named(family), applicants()
    description = describe(model, rows=rows)
    expected = model.predict(rows)
    for dialect, run in (("sqlite", in_sqlite), ("duckdb", in_duckdb)):
        query = write_query(description, QueryForm(dialect), "derived")
        assert_same(run(query.text, rows), expected)
        assert prove(model, description, query).rows > 200
        if family == "scorecard":
            assert run(write_points_query(description), rows)["points"].tolist() == expected["points"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize("family", ["ridge", "scorecard", "boosting"])
def test_pmml_reads_the_raw_columns(family, java, tmp_path):  # noqa: F811
    model, rows = model_named(family), applicants().head(300)
    actual = in_jpmml(describe(model), rows.astype(object).where(rows.notna(), None), java, tmp_path)
    assert_same(actual, model.predict(rows))


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        (["data.derive.x=default + 1"], "cannot use 'default', because it is the target"),
        (
            ["data.protected=home", "data.derive={y: home = 'own', x: 1 - y}"],
            "cannot use 'home', because it is protected",
        ),
        (["data.weight=income", "data.derive.x=debt / income"], "reveals the outcome"),
        (["data.derive.Debt=income * 2"], "has the name of another column"),
        (["data.derive.x=income * 2", "data.protected=x"], "can only be a feature"),
        (["data.exclude.all=income >= 0"], "leaves no row.*'all' leaves out 1,500"),
        (["data.exclude.some=income + 1"], "a condition is needed"),
    ],
)
def test_what_a_formula_may_not_do_is_refused(keys, says):
    with pytest.raises(UserError, match=says):
        dataset_of(applicants(), *keys)


def test_checks_see_through_a_formula_to_a_dropped_column():
    rows = applicants()
    rows = rows.assign(gender=np.where(rows.index % 2, "F", "M"), paid_total=900 - 120 * rows["default"] - rows["debt"])
    rows.loc[3, "applied"] = "soon"
    keys = "data.drop=[gender,paid_total]", "data.derive={a: gender = 'F', b: paid_total / 2, c: month(applied)}"
    found = {(one.code, one.column, one.severity) for one in run_checks(dataset_of(rows, *keys))}
    assert found >= {
        ("protected_attribute", "a", "severe"),
        ("after_outcome", "b", "severe"),
        ("unreadable_values", "c", "warning"),
    }


def test_a_code_for_every_column_is_missing_in_the_inputs_but_not_in_the_result():
    rows = pd.DataFrame({"a": [-1, 4, 5, 9] * 25, "default": [0, 1] * 50})
    dataset = dataset_of(rows, "data.missing=[-1]", "data.derive.x=a - 5", "test_size=0")
    np.testing.assert_array_equal(dataset.train.coded[:4, 1], [np.nan, -1, 0, 4])


def test_the_waterfall_by_hand(tmp_path):
    rows = pd.DataFrame({"a": [1, 2, 3, None, 5] * 40, "w": [1, 1, 1, 1, 3] * 40, "bad": [1, 1, 0, 1, 0] * 40})
    rows.loc[2, "bad"] = None
    settings = {"data.exclude": {"small": "a < 2", "smaller": "a <= 2", "none": "a > 9"}, "data.weight": "w"}
    report = creditlab.check(rows, "bad", test=rows.dropna(subset="bad"), settings=settings)
    assert report.waterfall["rows"].tolist() == [200, 160, 120, 120, 119]  # a blank condition leaves a row in
    assert report.waterfall["bad_rate"].tolist() == pytest.approx([120 / 279, 80 / 239, 40 / 199, 40 / 199, 40 / 199])
    assert "Left out 80 rows of data.test by data.exclude." in report.notes


def test_an_exclusion_that_cannot_read_a_value_is_refused():
    rows = applicants().assign(applied=lambda rows: rows["applied"].mask(rows.index == 4, "soon"))
    with pytest.raises(UserError, match=r"data row 5 \(applied='soon'\)"):
        dataset_of(rows, "data.exclude.old=applied < '2023-03-01'")


def test_proposals_are_ready_to_paste_and_are_not_applied():
    rows = applicants().rename(columns={"first_line": "first line"})
    plain = dataset_of(rows)
    proposals = {one.value: one for one in propose(plain)}
    assert set(proposals) == {
        'months_between("first line", applied)',
        "referred_by is not null",
        "number(term)",
        "applied",
    }
    assert [column.name for column in plain.train.columns] == ["term", "debt", "income", "home"]
    words = [word for one in proposals.values() for word in shlex.split(one.setting)]
    pasted = dataset_of(rows, *words)
    assert (len(pasted.train.columns), pasted.plan.forward, propose(pasted)) == (7, True, [])
    referred = plain.table.frame["referred_by"].iloc[plain.train_rows].notna().to_numpy()
    shares = [(np.bincount(referred[plain.train.y == k]) + 0.5) / ((plain.train.y == k).sum() + 1) for k in (0, 1)]
    expected = (shares[0] - shares[1]) @ np.log(shares[0] / shares[1])
    assert proposals["referred_by is not null"].information_value == pytest.approx(expected)


def test_nothing_that_leaks_or_is_protected_is_proposed():
    rows = applicants()
    later = pd.to_datetime(rows["applied"], dayfirst=True) + pd.to_timedelta(400 - 200 * rows["default"], "D")
    case_id = pd.Series([f"K{n}x" for n in rows.index]).where(rows["default"] == 1)
    rows = rows.assign(
        ended=later, collection_ref=case_id, birth_date=rows["first_line"], stay=["2 years", "6 months"] * 750
    )
    assert [one.value for one in propose(dataset_of(rows))] == [one.value for one in propose(dataset_of(applicants()))]


@pytest.mark.slow
def test_from_the_search_to_monitoring_with_raw_columns_only(folder):
    applicants().to_csv(folder.path / "loans.csv", index=False)
    later = applicants(seed=1).assign(term=lambda rows: rows["term"].str.replace("60", "84"))
    later.to_csv(folder.path / "later.csv", index=False)
    folder.run("model=scorecard", "search.trials=1", *DERIVE, "data.exclude={no income: income = 0}")
    folder.call("promote", "loans", "--approve", "0.8")
    folder.call("predict", "loans", "later.csv", "--reasons", "2", "-o", "scored.csv")
    assert "age" in set(folder.csv("scored.csv")["reason_1"])

    folder.call("recalibrate", "loans", "--rate", "0.2")
    folder.call("export", "loans", "-o", "model.sql", "--dialect", "sqlite", "--verify", "later.csv")
    inputs, expected = read_checks((folder.path / "model.sql.checks.csv").read_bytes())
    assert {"first_line", "applied"} <= set(inputs) and "age" not in inputs
    assert_same(in_sqlite((folder.path / "model.sql").read_text("utf-8"), inputs), expected)
    monitored = folder.call("monitor", "loans", "later.csv", status=3).out
    assert "'months'" in monitored and "data.exclude (no income)" in monitored
    folder.call("document", "loans", "-o", "document.html")
    page = (folder.path / "document.html").read_text("utf-8")
    assert "months_between(first_line, applied)" in page and "no income: income = 0" in page
    [run] = folder.runs("search")
    assert folder.call("run", "--repeat", run.info.run_id, "--json").result["same"]

    import mlflow.pyfunc

    loaded = mlflow.pyfunc.load_model(str(folder.artifact(run, "model")))
    assert type(loaded._model_impl.model).__module__.partition(".")[0] != "creditlab"
    with folder.inside():
        own = creditlab.load_search("loans").model.predict(later)
    np.testing.assert_array_equal(loaded.predict(later)["probability"], own["probability"])
