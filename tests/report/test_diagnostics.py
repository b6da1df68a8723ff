"""What a run says of its winner is true of the rows."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from creditlab.errors import UserError
from creditlab.prepare.sample import CodedRows, Outcome
from creditlab.report.diagnostics import FittedWinner, StoredWinner, diagnostic_pictures, diagnostics
from creditlab.report.diagnostics import scorecard as scorecard_diagnostics
from creditlab.report.diagnostics import tree as tree_pictures
from creditlab.report.diagnostics.logistic import influence_axes
from exported_models import in_duckdb, in_sqlite, model_named, table_and_answers
from helpers import for_task, loans
from models_in_memory import model_of

COMMON = "model.params.min_support=0.3", "model.params.min_confidence=0.3", "model.params.min_length=2"


def fitted_of(frame, *words):
    model, dataset = model_of(frame, *words)
    return FittedWinner(model, ["no", "yes"], None, None, dataset.test_coded, dataset.y_test, train=dataset.train)


def table_of(family, fitted, name):
    [found] = [one for one in diagnostics(family, fitted) if one.file == f"diagnostics/{name}.csv"]
    return pd.read_csv(io.BytesIO(found.content))


def points_sql_of(model, coded):
    rows = CodedRows(coded, np.arange(len(coded)) % 2, model.columns, Outcome())
    fitted = FittedWinner(model, ["no", "yes"], None, None, rows.coded, rows.y, train=rows)
    [found] = [one for one in diagnostics("scorecard", fitted) if one.file == "diagnostics/points.sql"]
    return found.content.decode()


def test_points_sql_adds_the_models_points_to_every_column_of_the_table():
    model = model_named("scorecard")
    table, expected = table_and_answers("scorecard")
    text = points_sql_of(model, model.read(table))
    table = table.assign(account=range(len(table)))
    for engine in (in_sqlite, in_duckdb):
        scored = engine(text, table)
        assert [name for name in scored if not name.startswith("cl_")] == [*table, "points"]
        assert scored["points"].tolist() == expected["points"].tolist()


def test_points_sql_of_a_card_with_no_features_gives_the_base_points():
    frame = pd.DataFrame({"flag": np.arange(400) // 2 % 2, "default": np.arange(400) % 2})
    model, dataset = model_of(frame, "model=scorecard", "model.params.penalty=1000")
    assert not model.inputs
    # Odds of 1 to 1 are log2(50) doublings below 600 points.
    assert set(in_sqlite(points_sql_of(model, dataset.test_coded), frame)["points"]) == {round(600 - 20 * np.log2(50))}


def test_a_card_that_the_exporter_refuses_still_gets_its_diagnostics(monkeypatch):
    def refuse(model, rows):
        raise UserError("The cause.\nThe fix.")

    monkeypatch.setattr(scorecard_diagnostics, "describe", refuse)
    model = model_named("scorecard")
    [line] = points_sql_of(model, model.read(table_and_answers("scorecard")[0])).splitlines()
    assert line.startswith("--")
    assert line.endswith("The cause. The fix.")


def test_rules_state_blanks_as_blanks():
    frame = loans(600).assign(cabin=lambda rows: np.where(rows.index % 10 < 7, None, rows["region"]))
    frame = frame.assign(years=frame["age"].where(frame["cabin"].notna()))[["cabin", "years", "default"]]
    rules = table_of("rules", fitted_of(frame, "model=rules", "balance=none", *COMMON), "rules")
    assert set(rules["rule"]) <= {"cabin is blank => years is blank", "years is blank => cabin is blank"}
    assert rules["support"].tolist() == pytest.approx([frame["cabin"].isna().mean()] * 2, abs=0.08)


def test_the_four_rates_follow_the_winners_own_rule():
    frame = loans(600)[["home", "debt", "default"]]
    words = "model=rules", "model.params.decision=nearest", "model.params.min_support=0.15", *COMMON[1:]
    fitted = fitted_of(frame, *words)
    is_nearer = fitted.model.pipeline.score(fitted.test_coded) > 0
    weight = 1.0 + 3 * (fitted.y_test == 0)
    positive = table_of("rules", replace(fitted, test_weight=weight), "pattern_rates").iloc[1]
    assert 0 < positive["rows_inside"] == is_nearer.sum() < len(is_nearer)
    assert positive["share_inside_of_class"] == pytest.approx(np.average(fitted.y_test, weights=weight * is_nearer))


@pytest.mark.slow
def test_an_additive_model_has_a_panel_for_every_column_and_pair():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3_000, 14))).add_prefix("x")
    log_odds = frame.sum(axis=1) + (frame * np.roll(frame, 1, axis=1)).sum(axis=1)
    frame["default"] = np.where(log_odds + rng.logistic(size=3_000) > 0, "yes", "no")
    fitted = fitted_of(frame, "model=additive", "model.params.pairs=13")
    sizes = table_of("additive", fitted, "table_sizes")
    assert sizes["table"].str.contains(" with ").value_counts().to_dict() == {False: 14, True: 13}
    pictures = [one.file for one in diagnostic_pictures("additive", StoredWinner(fitted.model, fitted.labels, None))]
    pages = 1, 2  # of twelve panels
    assert pictures == [f"diagnostics/{kind}_{page}.png" for kind in ("shapes", "pairs") for page in pages]


def test_every_row_is_on_the_chart_of_residuals_against_leverage():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"leverage": rng.beta(1, 200, 500), "pearson_residual": rng.standard_t(2, 500)})
    rows = rows.assign(row=rows.index, dropped=False, cooks_distance=rows.prod(axis=1).abs())
    axes = influence_axes(rows, parameters=5)
    (_, right), (low, high) = axes.get_xlim(), axes.get_ylim()
    assert rows["leverage"].max() < right < 2 * rows["leverage"].max()
    assert low < rows["pearson_residual"].min() < rows["pearson_residual"].max() < high


def test_a_survival_tree_has_a_curve_for_each_leaf(monkeypatch):
    frame, keys = for_task("survival", 900)
    fitted = fitted_of(frame, "model=tree", "model.params.leaves=3", "model.params.min_gain=0", *keys)
    drawn = []
    monkeypatch.setattr(tree_pictures, "chart_png", drawn.append)
    diagnostic_pictures("tree", StoredWinner(fitted.model, fitted.labels, None))
    assert len({tuple(line.y) for line in drawn[0].series}) == 3
