"""Which features and bins a default scorecard takes, on rows whose true effects are planted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from creditlab.estimators import Scorecard
from creditlab.scoring.scorers.scorecard import earns_points
from fitting import fit, sample_of
from helpers import search


def outcomes(rng, risk, rate=0.2):
    return (rng.random(len(risk)) < expit(risk + logit(rate))) * 1


def kept(state):
    return [j for j, part in enumerate(state["parts"]) if earns_points(part)]


class TestManyCategories:
    @pytest.mark.parametrize(("rate", "weighted"), [(0.2, False), (0.01, False), (0.2, True)])
    def test_noise_is_left_out(self, rate, weighted):
        rng = np.random.default_rng(0)
        x, branches = rng.normal(size=4000), rng.integers(0, 80, (4000, 20))
        sample = sample_of(np.column_stack([x, branches]), outcomes(rng, x, rate), sizes=[0, *[80] * 20])
        if weighted:
            sample = replace(sample, sampling_weight=rng.choice([0.25, 4], 4000, p=[0.8, 0.2]))
        first, *noise = kept(fit("scorecard", sample))
        assert first == 0
        assert len(noise) <= 1  # each has a chance of 1 in 100

    def test_the_estimator_says_why(self):
        rng = np.random.default_rng(0)
        frame = pd.DataFrame({"x": rng.normal(size=4000), "branch": rng.integers(0, 300, 4000).astype(str)})
        card = Scorecard().fit(frame, outcomes(rng, 0.5 * frame["x"]))
        assert set(card.points_["column"]) == {"(base)", "x"}
        assert "categories differ too little" in card.information_values_.set_index("column").loc["branch", "why"]

    def test_one_risky_category_is_set_apart_from_the_noise(self):
        rng = np.random.default_rng(0)
        branch = rng.integers(0, 80, 6000)
        [part] = fit("scorecard", sample_of(branch[:, None], outcomes(rng, 3.0 * (branch == 7)), sizes=[80]))["parts"]
        assert earns_points(part)
        assert part["level_bins"].tolist() == [int(code == 7) for code in range(80)]

    def test_effects_that_are_spread_over_all_categories_are_kept(self):
        rng = np.random.default_rng(0)
        branch, effects = rng.integers(0, 80, 8000), rng.normal(0, 0.6, 80)
        [part] = fit("scorecard", sample_of(branch[:, None], outcomes(rng, effects[branch]), sizes=[80]))["parts"]
        assert np.corrcoef(part["coefficient"] * part["woe"][part["level_bins"]], effects)[0, 1] > 0.8


class TestNearDuplicates:
    @pytest.mark.parametrize("rate", [0.01, 0.2])
    def test_one_of_two_is_kept(self, rate):
        rng = np.random.default_rng(0)
        x, other = rng.normal(size=(2, 10_000))
        X = np.column_stack([x, np.exp(-x + rng.normal(0, 0.2, 10_000)), other])
        state = fit("scorecard", sample_of(X, outcomes(rng, x + other, rate)))
        assert kept(state) in ([0, 2], [1, 2])
        twin = kept(state)[0]
        assert state["parts"][1 - twin]["why"].startswith(f"it nearly duplicates x{twin}")

    def test_the_same_values_count_although_their_blanks_differ(self):
        rng = np.random.default_rng(0)
        x, blank = rng.normal(size=4000), rng.random(4000) < 0.3
        X = np.column_stack([np.where(blank, np.nan, x), x])
        state = fit("scorecard", sample_of(X, outcomes(rng, x + 2 * blank)))
        assert kept(state) == [0]
        assert "r = 1.00 between the ranks" in state["parts"][1]["why"]


class TestHowMany:
    @staticmethod
    def flags(effect, rows):
        rng = np.random.default_rng(0)
        X = rng.integers(0, 2, (rows, 20))
        return sample_of(X, outcomes(rng, effect * (X - 0.5).sum(axis=1), 0.5))

    def test_weak_features_stop_at_fifteen(self):
        # Each is expected to add a chi-square of about 0.4 ** 2 * 1200 / 16 = 12.
        state = fit("scorecard", self.flags(0.4, 1200))
        assert len(kept(state)) == 15
        assert all("once the card has 15" in part["why"] for part in state["parts"] if not earns_points(part))

    def test_more_enter_if_they_clearly_add(self):
        assert len(kept(fit("scorecard", self.flags(0.7, 6000)))) == 20

    def test_max_columns_replaces_the_usual_number(self):
        assert len(kept(fit("scorecard", self.flags(0.4, 1200), max_columns=17))) == 17

    def test_balancing_adds_no_evidence(self):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(4000, 12))
        y = outcomes(rng, X[:, 0], 0.01)
        plain, balanced = (fit("scorecard", sample_of(X, y, weight=weight)) for weight in (None, 1.0 + 70 * y))
        assert plain["parts"][0]["why"] == balanced["parts"][0]["why"]
        assert 0 in kept(plain)


class TestNamedFeatures:
    @pytest.fixture(scope="class")
    @classmethod
    def rows(cls):
        rng = np.random.default_rng(0)
        x = rng.normal(size=3000)
        X = np.column_stack([x, x + rng.normal(0, 0.1, 3000), rng.integers(0, 40, 3000)])
        return X, outcomes(rng, x)

    def test_those_of_a_bins_file_are_kept(self, rows, tmp_path):
        X, y = rows
        frame = pd.DataFrame({"x": X[:, 0], "twin": X[:, 1], "branch": [f"b{code:.0f}" for code in X[:, 2]]})
        (tmp_path / "bins.yaml").write_text("columns: {x: {}, twin: {}, branch: {}}")
        assert Scorecard().fit(frame, y).points_["column"].nunique() == 2
        named = Scorecard(bins=str(tmp_path / "bins.yaml")).fit(frame, y)
        assert set(named.points_["column"]) == {"(base)", "x", "twin", "branch"}

    def test_those_of_selection_columns_are_kept(self, rows):
        X, y = rows
        frame = pd.DataFrame({"x": X[:, 0], "twin": X[:, 1], "branch": [f"b{code:.0f}" for code in X[:, 2]]})
        words = "model=scorecard", "folds=3", "search.trials=1", "selection.columns=[x,twin,branch]"
        assert kept(search(frame.assign(default=y), *words).pipeline.state) == [0, 1, 2]


class TestSlivers:
    def test_a_common_amount_gets_no_bin_of_its_own(self):
        rng = np.random.default_rng(0)
        amount = np.where(rng.random(6000) < 0.12, 12_000, 25 * rng.integers(40, 1400, 6000))
        y = outcomes(rng, 1.0 * (amount >= 12_000) + (amount > 12_000), 0.05)
        edges = fit("scorecard", sample_of(amount[:, None], y))["parts"][0]["edges"]
        assert np.abs(edges - 12_000).min() <= 25
        assert np.diff(edges).min() >= 200

    def test_a_small_bin_lies_only_at_an_end(self):
        rng = np.random.default_rng(0)
        years = rng.choice(5, 4000, p=[0.25, 0.24, 0.02, 0.24, 0.25])
        [part] = fit("scorecard", sample_of(years[:, None], outcomes(rng, 3.0 * (years == 2))))["parts"]
        assert part["counts"][: part["ordinary"]].sum(axis=1).min() >= 200
