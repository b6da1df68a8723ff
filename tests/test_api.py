"""The Python interface."""

import pandas as pd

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
    assert (scored["prediction"] == frame["default"]).mean() > 0.65
