"""The base and each feature's points or contribution add up to what is served."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

from creditlab.models.scorecard.card import points_frame
from creditlab.scoring.columns import BadInput
from creditlab.scoring.policy import Policy
from creditlab.verbs.common.row_source import RowSource
from creditlab.verbs.predict.scoring import ChunkScorer
from exported_models import RULES, applicants, model_named
from helpers import for_task, loans
from stored import stored_fit

LOG_ODDS = ["logistic", "additive", "boosting", "additive with a policy", "elastic_net with a policy"]


def parts_of(scored, unit):
    return scored.filter(regex=f"^{unit}_").rename(columns=lambda name: name.removeprefix(f"{unit}_"))


@pytest.mark.parametrize("name", LOG_ODDS)
def test_contributions_add_up_to_the_served_log_odds_and_rank_as_the_reasons(name):
    model, rows = model_named(name), applicants()
    model = replace(model, policy=Policy(recalibration=model.policy.recalibration))
    scored = model.predict(rows, reasons=2, contributions=True, flags=True)
    plain = model.predict(rows, reasons=2, flags=True)
    pd.testing.assert_frame_equal(scored[plain.columns], plain)
    assert scored.columns[-1] == "flags"
    parts = parts_of(scored, "contribution")
    assert_allclose(scored["base_contribution"] + parts.sum(axis=1), logit(plain["probability"]), rtol=0, atol=1e-9)
    assert_allclose(scored["log_odds"], logit(plain["probability"]), rtol=0, atol=1e-9)
    assert scored["base_contribution"].nunique() == 1
    declined = scored["reason_1"] != ""
    assert declined.sum() > 50
    assert parts[declined].idxmax(axis=1).tolist() == scored.loc[declined, "reason_1"].tolist()


@pytest.mark.parametrize("name", ["scorecard", "scorecard with a policy"])
def test_points_are_lines_of_the_card_and_add_up(name):
    model = model_named(name)
    model = replace(model, policy=replace(model.policy, reason_texts=[]))
    scored = model.predict(applicants(), reasons=1, contributions=True)
    parts, card = parts_of(scored, "points"), points_frame(model)
    assert (scored["base_points"] + parts.sum(axis=1)).tolist() == model.predict(applicants())["points"].tolist()
    assert set(scored["base_points"]) == {card["points"][0]}
    assert list(parts) == list(card["column"][1:].unique())
    for column, points in parts.items():
        assert points.dtype.kind == "i"
        assert set(points) <= set(card.loc[card["column"] == column, "points"])
    # Reasons are ranked before the points are rounded.
    declined = scored[~scored["reason_1"].isin(["", *(rule["reason"] for rule in RULES)])]
    named = [parts.at[row, reason] for row, reason in declined["reason_1"].items()]
    assert len(named) > 50
    assert (named - parts.loc[declined.index].min(axis=1)).between(0, 1).all()


@pytest.mark.parametrize(
    ("task", "name"),
    [("survival", "cox"), *(("regression", name) for name in ("linear", "elastic_net", "additive", "boosting"))],
)
def test_contributions_add_up_to_a_prediction_or_a_risk(task, name):
    frame, keys = for_task(task)
    model = stored_fit(frame, name, *keys)
    scored = model.predict(frame, contributions=True)
    parts = parts_of(scored, "contribution")
    assert_allclose(scored["base_contribution"] + parts.sum(axis=1), model.predict(frame).iloc[:, 0], atol=1e-9)
    assert parts.std().idxmax() == "debt"
    assert parts["debt"].corr(frame["debt"]) > 0.9


@pytest.mark.parametrize("name", ["scorecard with a policy", "elastic_net with a policy", "boosting"])
def test_one_record_and_no_rows_get_the_columns_of_a_batch(name):
    model, rows = model_named(name), applicants().head(5)
    options = {"reasons": 1, "contributions": True, "flags": True}
    batch = model.predict(rows, **options)
    assert list(model.predict(rows.head(0), **options)) == list(batch)
    for record, expected in zip(rows.to_dict("records"), batch.to_dict("records"), strict=True):
        scored = model.score(record, **options)
        assert list(scored) == list(expected)
        assert scored == pytest.approx(expected)


def test_a_model_that_is_no_sum_is_refused():
    classes, _ = for_task("multiclass")
    for model, rows, cause in (
        (model_named("tree"), applicants(), "not a sum"),
        (model_named("blend"), applicants(), "not a sum"),
        (stored_fit(loans(), "naive_bayes"), loans(), "not a sum"),
        (stored_fit(classes, "elastic_net"), classes, "more than two classes"),
    ):
        with pytest.raises(BadInput, match=cause):
            model.predict(rows, contributions=True)


def test_columns_named_like_the_outputs_are_kept():
    frame = loans(800).rename(columns={"debt": "base", "income": "points_base"})
    model = stored_fit(frame, "scorecard")
    rows = frame.assign(base_points=np.arange(800))
    [scored] = ChunkScorer(model, contributions=True).chunks(RowSource(rows))
    assert scored.columns.is_unique
    assert scored["points_base (input)"].equals(rows["points_base"])
    assert scored["base_points (input)"].equals(rows["base_points"])
    added = scored.iloc[:, rows.shape[1] :]
    assert {"base", "points_base"} <= set(parts_of(added, "points"))
    assert (added["base_points"] + parts_of(added, "points").sum(axis=1)).equals(added["points"])
