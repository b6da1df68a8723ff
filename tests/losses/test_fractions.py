"""A target from 0 to 1: its families, and the back-test of its level by band."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from benchmarks.safeguards.drills import noise_fraction_promoted
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import ttest_rel
from statsmodels.genmod.families import Binomial

import creditlab
from creditlab.errors import UserError
from creditlab.metrics.mean_bands import mean_bands
from creditlab.models import FAMILIES, family_class
from creditlab.prepare.row_metadata import RowMetadata
from helpers import dataset_of, setup_of
from models_in_memory import model_of

FAMILY_NAMES = [name for name in FAMILIES if "fraction" in family_class(name).tasks and name != "ensemble"]


def losses(rows=1200, any_loss=0.5, seed=0, slope=1.0):
    """Defaults of which many lose nothing. `truth` is the expected fraction."""
    rng = np.random.default_rng(seed)
    ltv, secured = rng.uniform(0.1, 1.4, rows).round(3), rng.choice(["house", "car", "none"], rows)
    chance = expit(np.log(any_loss / (1 - any_loss)) + slope * (3 * (ltv - 0.75) - (secured == "house")))
    size = expit(slope * 2 * (ltv - 0.75))
    lost = (rng.random(rows) < chance) * rng.beta(4 * size, 4 * (1 - size)).round(4).clip(1e-4)
    return pd.DataFrame({"ltv": ltv, "secured": secured, "default": lost}), chance * size


def glm(rows, y, weights=None):
    return smf.glm("y ~ ltv + secured", rows.assign(y=y), family=Binomial(), var_weights=weights).fit(
        cov_type="HC0", tol=1e-12
    )


def test_the_task_is_inferred_from_the_bounds():
    rows, _ = losses()
    assert dataset_of(rows).task.name == "fraction"
    assert dataset_of(rows.assign(default=(2 * rows["default"]).round() / 2)).task.name == "fraction"
    assert dataset_of(rows.assign(default=1.2 * rows["default"])).task.name == "regression"
    assert dataset_of(rows, "data.task=regression").task.name == "regression"
    with pytest.raises(UserError, match="a fraction must be a number from 0 to 1"):
        dataset_of(rows.assign(default=100 * rows["default"]), "data.task=fraction")


def test_percent_signs_give_the_same_target():
    rows, _ = losses()
    as_text = dataset_of(rows.assign(default=rows["default"].map("{:.2%}".format)))
    assert as_text.task.name == "fraction"
    assert_allclose(as_text.table.y, rows["default"], atol=1e-15)


@pytest.mark.parametrize("any_loss", [0.5, 0.01])
@pytest.mark.parametrize("weighted", [False, True])
def test_linear_and_two_stage_equal_statsmodels(any_loss, weighted):
    rows, _ = losses(5000, any_loss)
    weight = 1.0 + weighted * (rows.index.to_numpy() % 3)
    keys, y = ["test_size=0", "data.weight=w"], rows["default"]
    model, _ = model_of(rows.assign(w=weight), "model=linear", *keys)
    assert_allclose(model.predict(rows)["prediction"], glm(rows, y, weight).predict(rows), rtol=1e-7)
    model, _ = model_of(rows.assign(w=weight), "model=two_stage", "model.params.stages=linear", *keys)
    stages = glm(rows, (y > 0) * 1, weight).predict(rows) * glm(rows[y > 0], y, weight[y > 0]).predict(rows)
    assert_allclose(model.predict(rows)["prediction"], stages, rtol=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("any_loss", [0.5, 0.01])
@pytest.mark.parametrize(
    "words",
    [[f"model={name}"] for name in FAMILY_NAMES]
    + [["model=two_stage", "model.params.stages=boosting"]]
    + [["model=linear", "model.estimator=sklearn.linear_model.Ridge", "model.params.alpha=1"]],
    ids=" ".join,
)
def test_every_family_stays_within_bounds_and_has_the_right_mean(words, any_loss):
    rows, _ = losses(4000, any_loss)
    model, _ = model_of(rows, *words, "test_size=0")
    later, truth = losses(20_000, any_loss, seed=1)
    wild = pd.DataFrame({"ltv": [-50, 0, 3, 1e9, None], "secured": ["house", "boat", "none", None, "car"]})
    assert model.predict(pd.concat([later, wild]))["prediction"].between(0, 1).all()
    error = rows["default"].std() / np.sqrt(len(rows))
    assert model.predict(later)["prediction"].mean() == pytest.approx(truth.mean(), abs=3 * error)


@pytest.mark.parametrize("family", ["linear", "elastic_net", "boosting"])
def test_contributions_add_up_to_the_log_odds(family):
    rows, _ = losses(400)
    scored = model_of(rows, f"model={family}")[0].predict(rows, contributions=True)
    assert_allclose(scored.filter(like="contribution").sum(axis=1), scored["log_odds"], atol=1e-9)
    assert_allclose(expit(scored["log_odds"]), scored["prediction"])


def test_two_stages_need_rows_without_a_loss():
    with pytest.raises(UserError, match="needs 10 training rows whose target is 0"):
        setup_of(losses()[0].query("default > 0"), "model=two_stage")


def test_a_bands_p_value_is_that_of_the_paired_t_test():
    rows, truth = losses(300)
    y, band = rows["default"].to_numpy(), np.arange(300) % 3
    expected = [ttest_rel(y[band == k], truth[band == k]).pvalue for k in range(3)]
    assert_allclose(mean_bands(y, truth, band=band).p_values(), expected)
    twice = RowMetadata(groups=np.tile(np.arange(300), 2))
    assert_allclose(mean_bands(np.tile(y, 2), np.tile(truth, 2), twice, np.tile(band, 2)).p_values(), expected)


@pytest.mark.parametrize(("rows", "any_loss"), [(100, 0.5), (1500, 0.02)])
def test_the_gates_refuse_a_fraction_that_nothing_predicts(rows, any_loss):
    assert not any(noise_fraction_promoted(rows, any_loss, seed)["promoted"] for seed in range(5))


@pytest.mark.slow
def test_gates_and_monitoring_catch_wrong_bands_under_a_right_mean(folder):
    rows, _ = losses(4000)
    flat, _ = losses(4000, seed=2, slope=0.4)
    flat["default"] = (flat["default"] * rows["default"].mean() / flat["default"].mean()).clip(0, 1)
    rows.to_csv(folder.path / "loans.csv", index=False)
    flat.to_csv(folder.path / "flat.csv", index=False)
    folder.run("model=two_stage", "data.test=flat.csv", "data.name=shifted")
    gates = {gate["code"]: gate for gate in folder.call("promote", "shifted", "--json", status=3).result["table"]}
    assert gates["calibration"]["result"] == "FAILED"
    assert abs(flat["default"].mean() / rows["default"].mean() - 1) < 0.01

    folder.run("model=two_stage")
    with folder.inside():
        creditlab.promote("loans")
        assert creditlab.monitor("loans", losses(4000, seed=1)[0]).passed
        failed = creditlab.monitor("loans", flat, output="page.html").readings.query("value > limit")
    assert "rate_gap" in set(failed["check"])
    assert "level_gap" not in set(failed["check"])


@pytest.mark.slow
def test_a_fraction_can_replace_a_champion_that_took_it_as_an_amount(folder):
    losses()[0].to_csv(folder.path / "loans.csv", index=False)
    for keys in (["data.task=regression"], []):
        folder.run("model=linear", *keys)
        gates = folder.call("promote", "loans", "--json").result["table"]
    assert {gate["code"]: gate["result"] for gate in gates}["champion"] == "passed"


@pytest.mark.slow
def test_the_coefficient_table_has_the_robust_errors_of_statsmodels(folder):
    rows, _ = losses()
    rows.to_csv(folder.path / "loans.csv", index=False)
    folder.run("model=linear", "test_size=0")
    with folder.inside():
        table = creditlab.load_search("loans").tables["coefficients"].set_index("term")
    theirs = glm(rows, rows["default"]).tvalues["ltv"] * np.sqrt(1 - 4 / len(rows))  # ours allows for the 4 parameters
    assert table.loc["ltv", "z"] == pytest.approx(theirs, rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("any_loss", [0.5, 0.01])
def test_validate_passes_the_truth_and_fails_half_of_it(folder, any_loss):
    rows, truth = losses(20_000, any_loss)
    rows = rows.assign(right=truth, half=truth / 2, backwards=truth.max() - truth)
    with folder.inside():
        results = {
            name: creditlab.validate(rows, outcome="default", fraction=name, segment="secured", output=f"{name}.html")
            for name in ("right", "half", "backwards")
        }
    assert results["right"].passed
    red = {name: set(one.checks.query("light == 'red'")["check"]) for name, one in results.items()}
    assert red["half"] == {"mean_too_low"}
    assert "ranking" in red["backwards"]
    assert results["right"].parts["t_test_p"][0] == pytest.approx(ttest_rel(rows["default"], truth).pvalue)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"fraction": "ltv"}, "which is no fraction"),
        ({"fraction": "right", "pd": "ltv"}, "has an outcome of its own"),
        ({"fraction": "right", "outcome": "ltv"}, "a fraction must be a number from 0 to 1"),
    ],
)
def test_validate_refuses_what_is_no_fraction(folder, options, said):
    rows, truth = losses(200)
    with folder.inside(), pytest.raises(UserError, match=said):
        creditlab.validate(rows.assign(right=truth), **{"outcome": "default"} | options)
