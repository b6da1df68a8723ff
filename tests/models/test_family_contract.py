"""What every family must do. A new family is tested by being listed in `FAMILIES`."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from creditlab.models import ENSEMBLE, FAMILIES, family_class
from creditlab.prepare.fold import prepare_fold
from creditlab.scoring import scorers
from creditlab.scoring.storage import pack, unpack
from creditlab.search.samplers import Sampler
from helpers import for_task, setup_of

CASES = [(name, task) for name in FAMILIES if name != ENSEMBLE for task in family_class(name).tasks]


# libsvm stops at a tolerance of 1e-3, and the penalised solvers at a change of 1e-8 in their objective.
SOLVER_TOLERANCE = {"svm": 5e-3, "elastic_net": 1e-3}


QUICK = {
    "additive": ["model.params.bags=2"],
    "forest": ["space.trees.choices=[10,25]"],
    "boosting": ["space.trees.choices=[20,60]"],
}


PARAMS = {
    "additive": {"bags": 2},
    "forest": {"trees": 40},
    "boosting": {"trees": 40},
    "rules": {"min_support": 0.1, "min_confidence": 0.3},
}


class Case:
    def __init__(self, name, task):
        frame, words = for_task(task)
        self.name, self.setup = name, setup_of(frame, f"model={name}", "folds=3", *words, *QUICK.get(name, ()))
        self.family = self.setup.family
        self.fold = prepare_fold(self.setup.dataset.train, self.setup.search_plan.folds[0], self.setup.recipe)
        sampler = Sampler(self.setup.space, self.setup.config.search, 0, repr)
        candidates = [self.family.complete(params) for params in next(sampler.batches())]
        self.params = self.family.complete(PARAMS.get(name, {}))
        self.group = [one for one in candidates if self.family.share_key(one) == self.family.share_key(candidates[0])]
        if name == "rules":
            self.group = [
                self.params | {"min_support": support, "weight.debt": weight}
                for support, weight in ((0.15, 1), (0.05, 3))
            ]
        self.state = self.family.fit(self.fold.train, self.params)
        self.scores = scorers.score(self.state, self.fold.X_valid)


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def case(request):
    return Case(*request.param)


@pytest.mark.slow
def test_shared_work_equals_plain_fits(case):
    train, X = case.fold.train, case.fold.X_valid
    shared = case.family.score_many(case.family.fit_many(train, case.group), X)
    for params, scores in zip(case.group, shared, strict=True):
        plain = scorers.score(case.family.fit(replace(train), params), X)
        assert_allclose(scores, plain, atol=SOLVER_TOLERANCE.get(case.name, 1e-9) * max(plain.std(), 1))


def test_a_family_says_so_if_a_candidate_depends_on_its_group(case):
    def scores(group):
        return case.family.score_many(case.family.fit_many(replace(case.fold.train), group), case.fold.X_valid)

    assert not case.family.shares_exactly or np.array_equal(scores(case.group[:1])[0], scores(case.group)[0])


def test_a_row_scores_the_same_alone(case):
    alone = np.concatenate([scorers.score(case.state, row[None]) for row in case.fold.X_valid[:15]])
    assert_allclose(alone, case.scores[:15], rtol=1e-12, atol=1e-12)
    assert len(scorers.score(case.state, case.fold.X_valid[:0])) == 0


def test_state_is_plain_data(case):
    assert b"creditlab" not in pickle.dumps(case.state)
    assert_array_equal(scorers.score(unpack(pack(case.state)), case.fold.X_valid), case.scores)


def test_a_fit_repeats(case):
    again = case.family.fit(replace(case.fold.train), case.params)
    assert_array_equal(scorers.score(again, case.fold.X_valid), case.scores)


def test_it_learns_what_the_baseline_cannot(case):
    task, y = case.setup.dataset.task, case.fold.y_valid
    figures = task.evaluate(y, task.predictions(task.fit_output(y, case.scores), case.scores))
    skill = figures["r2"] if "r2" in figures else 2 * figures[task.headline] - 1
    assert skill <= 0 if case.name == "baseline" else skill > 0.15


def test_adding_columns_equals_fitting_on_them(case):
    train, options = case.fold.train, ["age", "home"]
    for option, scores in zip(
        options, case.family.score_additions(case.fold, case.params, ["debt", "region"], options), strict=True
    ):
        kept = train.positions(["debt", "region", option])
        assert_allclose(
            scores, scorers.score(case.family.fit(train.keep(kept), case.params), case.fold.X_valid[:, kept]), atol=1e-7
        )


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("svm", 5e-3),
        ("knn", 1e-9),
        ("logistic", 1e-6),
        ("tree", 1e-9),
        ("naive_bayes", 1e-9),
        ("elastic_net", 1e-4),
        ("ann", 0.02),
    ],
)
def test_a_weight_of_three_is_three_rows(name, tolerance):
    case = Case(name, "binary")
    assert case.fold.train.weight.max() >= 3
    repeated = case.family.fit(case.fold.train.repeated(), case.params)
    assert_allclose(scorers.score(repeated, case.fold.X_valid), case.scores, atol=tolerance)
