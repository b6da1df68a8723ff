"""`score` gives for one dictionary what `predict` gives for its row."""

import json
import pickle
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from creditlab.scoring.policy import Grade, PointsScale, Policy, ReasonText, Recalibration
from helpers import for_task, loans
from stored import stored_fit

ODD_VALUES = [
    *(None, np.nan, pd.NA, np.inf, "", "n/a", "boat", " RENT ", "x" * 300, True, -999, "-999", 0, 10**30, 1e300),
    *("31%", "0,31", "1,234", "$20,000", "1_0", "nan", np.float32(0.3), np.int64(40), Decimal("0.25")),
]
POLICY = Policy(
    PointsScale(600, 50, 20),
    Recalibration(0.9, 0.2, 0, "a rate"),
    [Grade("A", 0.2), Grade("B", 1)],
    [ReasonText("debt", "D", "Debts"), ReasonText("INCOME", "D", "Debts"), ReasonText("home", "H", "Housing")],
)


def book():
    frame = loans(800)
    frame.loc[frame.index[frame["default"] == "yes"][::4], "age"] = -999
    return frame


def roughly(value):
    return pytest.approx(value, rel=1e-12) if isinstance(value, float) else value


def assert_scores_as_predict(model, records, **options):
    expected = model.predict(pd.DataFrame(records, dtype=object), flags=True, **options).to_dict("records")
    for record, row in zip(records, expected, strict=True):
        scored = model.score(record, flags=True, **options)
        assert list(scored) == list(row)
        assert json.loads(json.dumps(scored)) == {name: roughly(value) for name, value in row.items()}, record


def awkward(frame):
    records = frame.head(40).to_dict("records")
    return records + [records[j % 7] | {name: value} for name in frame for j, value in enumerate(ODD_VALUES)]


@pytest.fixture(scope="module")
def card():
    return stored_fit(book(), "scorecard")


@pytest.mark.parametrize("policy", [Policy(), POLICY], ids=["plain", "with a policy"])
def test_a_scorecard_on_odd_values_and_on_every_edge(card, policy):
    records = awkward(book())
    for feature, part in zip(card.pipeline.features, card.pipeline.state["parts"], strict=True):
        for edge in map(feature.in_user_units, part.get("edges", [])):
            near = (np.nextafter(edge, -np.inf), edge, np.nextafter(edge, np.inf))
            records += [records[0] | {card.columns[feature.source].name: float(value)} for value in near]
    model = replace(card, policy=policy)
    assert len({model.score(record)["prediction"] for record in records}) == 2
    assert_scores_as_predict(model, records, reasons=3)


@pytest.mark.parametrize(
    ("family", "words"),
    [
        ("scorecard", ["data.missing=[-999]", "data.ordinal={home: [own, family, rent]}"]),
        ("logistic", []),
    ],
)
def test_other_preparations_and_families(family, words):
    assert_scores_as_predict(stored_fit(book(), family, *words), awkward(book()), reasons=2)


@pytest.mark.parametrize(("task", "options"), [("multiclass", {}), ("regression", {}), ("survival", {"times": [12]})])
def test_other_targets(task, options):
    frame, words = for_task(task)
    assert_scores_as_predict(stored_fit(frame, "tree", *words), frame.head(10).to_dict("records"), **options)


def test_keys_are_matched_as_columns_are_and_mistakes_are_named(card):
    record = card.typical_record
    assert card.score({f" {name.upper()}": value for name, value in record.items()}) == card.score(record)
    with pytest.raises(ValueError, match="lacks the column 'debt'"):
        card.score({name: value for name, value in record.items() if name != "debt"})
    with pytest.raises(ValueError, match="'debt' holds a list"):
        card.score(record | {"debt": [0.1, 0.2]})
    with pytest.raises(ValueError, match="use predict"):
        card.score(book())
    with pytest.raises(ValueError, match="cannot be negative"):
        card.score(record, reasons=-1)


def test_a_model_that_has_scored_can_still_be_sent_to_another_process(card):
    scored = card.score(card.typical_record)
    assert pickle.loads(pickle.dumps(card)).score(card.typical_record) == scored
