"""`model=scorecard`, against a library, a naive twin or a hand calculation."""

import sqlite3

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from creditlab.export.points_sql import points_sql
from creditlab.models.scorecard.binning import weights_of_evidence
from creditlab.models.scorecard.card import points_frame
from creditlab.prepare.learn import typical_values
from creditlab.scoring import StoredModel
from helpers import loans, search, setup_of


class TestScorecard:
    NAME, LEVELS = 'it\'s "a"; DROP TABLE', np.array(["O'Brien", "ÉTÉ", "a, b", "x--y"])

    @pytest.fixture(scope="class")
    @classmethod
    def card(cls):
        frame = loans(1500)
        frame[cls.NAME] = cls.LEVELS[
            frame.pop("home").map({"own": 0, "rent": 1, "family": 2}) + (np.arange(1500) % 2) * (frame["debt"] > 0.9)
        ]
        frame.loc[frame["default"].eq("yes") & (np.arange(1500) % 9 == 0), "income"] = -7
        words = "model=scorecard", "folds=3", "search.trials=1", "model.params.special_codes=[-7]"
        found, dataset = search(frame, *words), setup_of(frame, *words).dataset
        frame.loc[:5, cls.NAME] = ["never seen", None, " o'brien ", "été", "NA", "ÉTÉ"]
        return StoredModel(
            dataset.train.columns, typical_values(dataset.train), found.pipeline, found.winner.cv.output
        ), frame

    def test_the_printed_table_adds_up_to_the_points(self, card):
        model, frame = card
        table = points_frame(model)

        def holds(words, value):
            if pd.isna(value) or isinstance(value, str):
                return ("(missing)" if pd.isna(value) else value) in words.split(" | ")
            if value == -7 or words.startswith(("special", "(missing)")):
                return words == f"special code {value:g}"
            low, _, high = words.removeprefix(">= ").replace(" to ", "").replace("any value", "").partition("< ")
            return float(low or "-inf") <= value < float(high or "inf")

        rows = frame.iloc[6:206]
        by_hand = [
            table["points"][0]
            + sum(line.points for line in table[1:].itertuples() if holds(line.bin, row[line.column]))
            for _, row in rows.iterrows()
        ]
        assert model.predict(rows)["points"].tolist() == by_hand

    def test_sql_gives_the_same_points(self, card):
        model, frame = card
        with sqlite3.connect(":memory:") as database:
            frame.to_sql("applicants", database, index=False)
            assert (
                pd.read_sql(points_sql(model), database)["points"].tolist() == model.predict(frame)["points"].tolist()
            )

    def test_points_follow_the_stated_odds_and_bins_are_monotone(self, card):
        model, frame = card
        scored = model.predict(frame)
        assert_allclose(scored["points"], 600 + 20 * np.log2((1 / scored["probability"] - 1) / 50), atol=0.5 * 6)
        table = points_frame(model).set_index("column")
        assert len(debt := table.loc["debt", "points"][:-1]) > 2
        assert debt.is_monotonic_decreasing
        special = table.loc["income"].set_index("bin").loc["special code -7"]
        assert (special["negatives"], np.isfinite(special["woe"])) == (0, True)

    def test_weights_of_evidence_by_hand(self):
        found = weights_of_evidence(np.array([[60, 10], [40, 20], [0, 10], [0, 0]]))
        assert_allclose(found["woe"], np.log([0.6 / 0.25, 0.4 / 0.5, 0.005 / 0.2625, 1]))
