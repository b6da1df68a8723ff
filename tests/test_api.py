"""The Python interface."""

import pandas as pd
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import creditlab
from helpers import loans


def test_the_python_interface(folder):
    frame = loans().assign(
        default=lambda rows: rows["default"] == "yes", home=lambda rows: rows["home"].astype("category")
    )
    with folder.inside():
        ranking = creditlab.run(
            frame, "default", name="book", model="elastic_net", settings={"folds": 3, "search": {"trials": 6}}
        )
        pd.testing.assert_frame_equal(ranking.table, creditlab.compare("book").table)
        ranking.save("report.html")
        assert "FAILED" not in creditlab.promote("book")["result"].tolist()
        scored = creditlab.load_champion("book").predict(frame)
    # Any constant answer scores 0.5 on both.
    assert roc_auc_score(frame["default"], scored["probability"]) > 0.75
    assert balanced_accuracy_score(frame["default"], scored["prediction"].astype(bool)) > 0.65
