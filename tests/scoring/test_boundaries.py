"""A row on the cut-off, or on a grade's limit, gets one decision alone, in a batch and over REST."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit

from creditlab.scoring.pipeline import Pipeline
from creditlab.scoring.policy import Grade, Policy, Recalibration
from helpers import loans
from models_in_memory import serving
from searched import BINARY, records
from stored import stored_fit

ROWS = loans(6, seed=1)
RECORDS = records(ROWS)["dataframe_records"]
WORDS = {"rules": ["model.params.min_support=0.1", "model.params.min_confidence=0.3", "model.params.min_length=2"]}
RECALIBRATED = Policy(recalibration=Recalibration(0.9, 0.2, 0, "a rate"))


@pytest.fixture(scope="module")
def logistic():
    return stored_fit(loans(), "logistic")


def cut_at(model, probability):
    """The cut-off and the first grade's limit are both this probability."""
    policy = replace(model.policy, grades=[Grade("A", probability), Grade("B", 1)])
    return replace(model, output=model.output | {"threshold": probability}, policy=policy)


def blend_of(model):
    members = [{"label": "", "weight": w, "slope": 1.0, "pipeline": model.pipeline.to_dict()} for w in (0.3, 0.7)]
    features = [
        replace(model.pipeline.features[0], source=j, kind="number", fill=np.nan, centre=0.0, scale=1.0)
        for j in range(len(model.columns))
    ]
    return replace(model, pipeline=Pipeline(features, {"kind": "blend", "members": members}))


@pytest.mark.parametrize("family", [*BINARY, "recalibrated"])
def test_a_row_on_the_cutoff_is_declined_and_in_the_grade_that_ends_there(family, logistic):
    made = {"ensemble": blend_of(logistic), "recalibrated": replace(logistic, policy=RECALIBRATED)}
    model = made.get(family) or stored_fit(loans(200), family, *WORDS.get(family, []))
    read = model.inspect(ROWS)
    for row, in_batch in enumerate(model.score_read(read)["probability"]):
        for probability in {in_batch, model.score(RECORDS[row])["probability"]}:
            cut = cut_at(model, probability)
            for scored in (cut.score(RECORDS[row]), cut.score_read(read).iloc[row]):
                assert (scored["prediction"], scored["grade"]) == ("yes", "A")
                assert scored["probability"] >= probability


def test_rest_declines_a_row_that_misses_the_cutoff_by_rounding_and_gives_its_reasons(logistic, tmp_path):
    computed = logistic.predict(ROWS)["probability"]
    row = int(computed.argmax())
    with serving(cut_at(logistic, computed[row] * (1 + 1e-15)), tmp_path) as post:
        for batch, position in ((RECORDS, row), ([RECORDS[row]], 0)):
            decision = post({"inputs": batch, "params": {"reasons": 1}})[1]["predictions"][position]
            assert decision["prediction"] == "yes"
            assert decision["reason_1"]


@pytest.mark.parametrize("shift", [-20, 0, 12])
def test_a_real_difference_still_decides_and_no_score_moves(logistic, shift):
    model = replace(logistic, output=logistic.output | {"shift": shift})
    own = model.score(RECORDS[0])["probability"]
    above, below = (cut_at(model, float(expit(logit(own) + step))).score(RECORDS[0]) for step in (1e-8, -1e-8))
    assert above == {"probability": own, "prediction": "no", "grade": "A", "decision": "approve"}
    assert below == {"probability": own, "prediction": "yes", "grade": "B", "decision": "decline"}
