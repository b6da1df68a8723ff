"""An existing points table as a fixed scorecard."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import creditlab
from exported_models import applicants, in_sqlite
from helpers import loans

QUICK = {"folds": 3, "executor": "serial"}
CARD = """feature,bin,points
(base),every row,540
debt,< 10,25
debt,10 to < 20.5,0
debt,>= 20.5,-30
debt,(missing),-5
home,own,15
home,rent | (missing),-10
home,(any other level),-2
"""


@pytest.fixture(scope="module", autouse=True)
def inside(new_folder):
    with new_folder().inside():
        yield


def run_card(rows, name, path, **keys):
    return creditlab.run(
        rows, "default", name=name, model="scorecard", settings=QUICK | {"model.params.card": path} | keys
    )


def test_a_card_written_by_hand_gives_its_own_points_and_pds_on_every_route():
    rows = loans(600)
    Path("card.csv").write_text(CARD)
    run_card(rows, "hand", "card.csv")
    creditlab.promote("hand", points=540, force=True, reason="a test")
    new = pd.DataFrame({"debt": [9.99, 10, 20.5, None], "home": ["own", "rent", "boat", None]})
    points = np.array([580, 530, 508, 525])
    scored = creditlab.load_champion("hand").predict(new)
    assert scored["points"].tolist() == points.tolist()
    assert_allclose(scored["probability"], 1 / (1 + 50 * 2 ** ((points - 600) / 20)))
    creditlab.export_model("hand", "hand.sql", dialect="sqlite")
    assert in_sqlite(Path("hand.sql").read_text(), new)["points"].tolist() == points.tolist()
    assert set(creditlab.monitor("hand", loans(900)).columns["column"]) >= {"debt", "home"}
    creditlab.document("hand", "hand.html")
    Path("card.csv").write_text("edited")
    assert creditlab.repeat(creditlab.history("hand")["run_id"][0], rows).same


def test_an_exported_workbook_comes_back_as_the_same_model():
    rows, data = applicants(), {"data.missing": [-999], "data.nominal": ["branch"]}
    own = {"search.trials": 1, "model.params": {"special_codes": {"months": [-7]}, "base_score": 500}}
    creditlab.run(rows, "default", name="built", model="scorecard", settings=QUICK | data | own)
    creditlab.promote("built", approve=0.7, force=True, reason="a test")
    creditlab.recalibrate("built", rate=0.3)
    creditlab.export_model("built", "card.xlsx")
    run_card(rows, "given", "card.xlsx", **data, seed=3)
    expected, actual = creditlab.predict("built", rows), creditlab.predict("given", rows, model="scorecard")
    assert actual["points"].tolist() == expected["points"].tolist()
    assert_allclose(actual["probability"], expected["probability"], rtol=1e-9)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("10 to < 20.5", "11 to < 20.5", "gap or overlap"),
        ("debt,(missing),-5\n", "", "every applicant gets points"),
        ("home,own", "home,castle", "no training row has"),
        ("home,own", "home,rent", "in two lines"),
        ("debt,< 10", "debts,< 10", "debts"),
        ("< 10,25", "small,25", "is no range"),
        ("540", "many", "a number is needed"),
        ("feature,", "name,", "needs the columns"),
    ],
)
def test_a_card_that_would_score_wrongly_is_refused(old, new, message):
    Path("wrong.csv").write_text(CARD.replace(old, new))
    with pytest.raises(creditlab.UserError, match=message):
        run_card(loans(300), "wrong", "wrong.csv")
