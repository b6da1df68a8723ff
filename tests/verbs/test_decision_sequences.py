"""In any order of changes, the champion is served as it was validated, and lending changes only as far as asked."""

import shutil
from collections import Counter

import mlflow
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, note, seed, settings
from hypothesis import strategies as st

import creditlab
from creditlab.data.example.lender import Lender
from helpers import Folder

pytestmark = pytest.mark.slow

Z = 4  # standard errors
ROWS = 15_000
TEST_ROWS = ROWS // 5  # the fewest that a change is measured on
MAX_APPROVAL_CHANGE = 0.05
FEATURES = ["debt_ratio", "income", "card_use", "months_since_arrears", "employment", "savings"]
# Two searches share a table. The third has applicants of the same kind from a worse year, so its PDs are higher.
# It also has more features, so that it beats the others and only the gate on approvals can refuse it.
SEARCHES = {
    "card": ("scorecard", 0.15, FEATURES[:4]),
    "linear": ("elastic_net", 0.15, FEATURES[:4]),
    "worse_year": ("scorecard", 0.22, FEATURES),
}
FORCED = {"force": True, "reason": "to reach this state"}


def table(default_rate, seed):
    return Lender(default_rate).draw(np.random.default_rng(seed), ROWS).with_every_outcome()


@pytest.fixture(scope="module")
def prepared(new_folder):
    """Three searches, of which the first is the champion."""
    folder = new_folder()
    keys = {"data.positive": ["bad"], "folds": 3, "executor": "serial", "search.trials": 1}
    with folder.inside():
        for label, (family, rate, features) in SEARCHES.items():
            rows = table(rate, seed=round(100 * rate))[[*features, "default"]]
            creditlab.run(rows, "default", name="loans", model=family, settings=keys | {"label": label})
        creditlab.promote("loans", model="card", approve=0.8)
    return folder


def sampling_error(values):
    return Z * values.std() * np.sqrt(1 / TEST_ROWS + 1 / len(values))


class Lending:
    """Takes the steps in a store, and checks each by what `predict` does to applicants that no search has seen."""

    def __init__(self, folder, applicants, seen):
        self.client, self.applicants, self.seen = folder.client, applicants, seen
        self.runs = {run.data.tags["creditlab.label"]: run.info.run_id for run in folder.runs("search")}
        self.scores = {}  # by version, as first seen
        self.check_champion()

    @property
    def champion(self):
        return self.client.get_model_version_by_alias("loans", "champion")

    def registry(self):
        model = self.client.get_registered_model("loans")
        return model.aliases, model.tags, [one.version for one in self.client.search_model_versions()]

    def as_mlflow_loads(self, address):
        return mlflow.pyfunc.load_model(f"models:/loans{address}").predict(self.applicants[:200])

    def check_champion(self):
        now = creditlab.predict("loans", self.applicants)[["probability", "prediction"]]
        pd.testing.assert_frame_equal(now, self.scores.setdefault(int(self.champion.version), now), check_exact=True)
        nearest_decline = now["probability"][now["prediction"] == "bad"].idxmin()
        assert_same(creditlab.predict("loans", self.applicants.loc[[nearest_decline]]), now)
        assert_same(self.as_mlflow_loads("@champion"), now)
        self.now = pd.DataFrame({"approval_rate": (now["prediction"] == "good") * 1, "mean_pd": now["probability"]})

    def check_every_version(self):
        for version, scores in self.scores.items():
            assert_same(self.as_mlflow_loads(f"/{version}"), scores)

    def change(self, verb, *, may_fail_with=(), **arguments):
        """Call a verb, and return its result or its error. It must change nothing, or report what it changed."""
        registry, before = self.registry(), self.now
        try:
            result = verb("loans", **arguments)
        except may_fail_with as error:
            result = error
        self.check_champion()
        if isinstance(result, Exception) or result.already:
            assert self.registry() == registry
            return result
        self.seen[verb.__name__] += 1
        assert result.version == int(self.champion.version)
        for when, rows in (("before", before), ("after", self.now)):
            for name, values in rows.items():
                reported = result.change[f"{name}_{when}"]
                assert reported == pytest.approx(values.mean(), abs=sampling_error(values)), (name, when, result.change)
        return result

    def promote_bare(self, label):
        before = self.now["approval_rate"]
        result = self.change(creditlab.promote, run=self.runs[label], may_fail_with=creditlab.Refused)
        moves = self.now["approval_rate"] - before
        assert abs(moves.mean()) <= MAX_APPROVAL_CHANGE + sampling_error(moves)
        if isinstance(result, creditlab.Refused):
            self.seen.update(f"refused by {code}" for code in result.result.query("result == 'FAILED'")["code"])
        elif not result.already:
            self.seen["bare promotion"] += 1

    def promote_again(self):
        assert self.change(creditlab.promote, run=self.champion.run_id).already

    def promote_approving(self, label, share):
        self.change(creditlab.promote, run=self.runs[label], approve=share, **FORCED)
        approved = self.now["approval_rate"]
        one_point = self.now["mean_pd"].round(9).value_counts(normalize=True).max()
        assert approved.mean() == pytest.approx(share, abs=sampling_error(approved) + one_point / 2)

    def promote_at(self, label, threshold):
        self.change(creditlab.promote, run=self.runs[label], threshold=threshold, **FORCED)
        assert self.now["approval_rate"].equals((self.now["mean_pd"] < threshold) * 1)

    def recalibrate(self, rate):
        self.change(creditlab.recalibrate, rate=rate, **FORCED)
        assert self.now["mean_pd"].mean() == pytest.approx(rate, abs=sampling_error(self.now["mean_pd"]))

    def roll_back(self):
        result = self.change(creditlab.rollback, may_fail_with=creditlab.UserError)
        assert not isinstance(result, Exception) or "had no champion before" in str(result)

    def move_alias(self, position):
        others = [version for version in self.scores if version != int(self.champion.version)]
        if others:
            self.client.set_registered_model_alias("loans", "champion", str(others[position % len(others)]))
            self.seen["alias move"] += 1
            self.check_champion()


def assert_same(some, everyone):
    expected = everyone.loc[some.index]
    np.testing.assert_allclose(some["probability"], expected["probability"], rtol=1e-12)
    assert some["prediction"].tolist() == expected["prediction"].tolist()


def step(name, *arguments):
    return st.tuples(st.just(name), *arguments)


LABELS = st.sampled_from(list(SEARCHES))
# A step takes a second, so there are few. Shuffling one of each kind leaves none out, as free draws would.
SEQUENCES = st.tuples(
    step("recalibrate", st.sampled_from([0.1, 0.2, 0.3])),
    step("promote_bare", st.just("linear")),
    step("promote_again"),
    step("promote_at", LABELS, st.sampled_from([0.15, 0.1, 0.25])),
    step("promote_bare", st.just("worse_year")),
    step("move_alias", st.integers(0, 5)),
    step("promote_approving", LABELS, st.sampled_from([0.6, 0.4, 0.9])),
    step("promote_bare", LABELS),
    step("roll_back"),
).flatmap(st.permutations)


def test_any_sequence_of_changes_keeps_the_scores_and_the_lending(prepared, tmp_path_factory):
    applicants, seen = table(0.15, seed=0)[FEATURES], Counter()

    @seed(0)
    @settings(max_examples=3)
    @given(SEQUENCES)
    def take(steps):
        folder = Folder(shutil.copytree(prepared.path, tmp_path_factory.mktemp("steps"), dirs_exist_ok=True))
        folder.env = {"MLFLOW_TRACKING_URI": folder.uri}
        with folder.inside():
            lending = Lending(folder, applicants, seen)
            for name, *arguments in steps:
                note(f"{name} {arguments}")
                getattr(lending, name)(*arguments)
            lending.check_every_version()

    take()
    assert {"bare promotion", "refused by approval_change", "recalibrate", "rollback", "alias move"} <= set(seen), seen
