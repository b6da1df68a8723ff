"""Spaces, samplers, column selection, failures, and the corrected figure."""

import os
import time
from typing import ClassVar

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression

from creditlab.composition import make_job
from creditlab.composition.compose import BUNDLED
from creditlab.config import SAMPLERS, SearchConfig
from creditlab.errors import SearchFailed, UserError
from creditlab.execution.local import LocalExecutor
from creditlab.metrics.significance import corrected_t_test
from creditlab.models import FAMILIES, family_class
from creditlab.search.blend import Blend, Member
from creditlab.search.samplers import Sampler, key_of, planned_trials
from creditlab.search.space import parse_space
from creditlab.search.trials import Listener
from helpers import COMPOSER, config_of, loans, noise, search, setup_of


def proposals(spec, sampler, trials):
    drawn, asking = [], Sampler(parse_space(spec, {}, []), SearchConfig(sampler, trials), 0, repr)
    for batch in asking.batches():
        drawn += batch
        asking.tell([-abs(np.log(params.get("C", 1))) for params in batch])
    return drawn


class TestShippedConfiguration:
    @pytest.mark.parametrize(
        "path", sorted(BUNDLED.glob("conf/*/*.yaml")), ids=lambda path: f"{path.parent.name}={path.stem}"
    )
    def test_composes(self, path):
        group = path.parent.name
        model = max((name for name in FAMILIES if path.stem.startswith(name)), key=len) if group == "space" else "svm"
        for config in make_job(COMPOSER, [("model", model), (group, path.stem)]).searches:
            family, points = family_class(config.model.name)(), parse_space(config.space, {}, ["sex"]).grid()
            for params in points[:: max(len(points) // 20, 1)]:
                family.check_setup(params, ["sex", "pclass", "age"], "none")
                assert family.complete(params).items() >= params.items()

    @pytest.mark.parametrize("name", ["german", "australian", "bank"])
    def test_a_study_has_the_six_families_and_the_baseline(self, name):
        job = make_job(COMPOSER, [("experiments", f"{name}_study")])
        assert {config.model.name for config in job.searches} == {"baseline", *job.published}
        assert (len(job.published), {config.data.name for config in job.searches}) == (6, {name})

    @pytest.mark.parametrize(
        ("space", "points"),
        [
            ("svm_german", 192),
            ("svm_australian", 1200),
            ("svm_bank", 56),
            ("svm_screen", 108),
            ("ann_german", 70),
            ("ann_australian", 105),
            ("ann_bank", 49),
            ("tree_bank", 29),
            ("rules_titanic", 4320),
        ],
    )
    def test_grids_have_the_studys_sizes(self, space, points):
        assert len(parse_space(config_of(f"space={space}").space, {}, []).grid()) == points

    @pytest.mark.parametrize("name", FAMILIES)
    def test_a_default_search_has_thirty_trials_or_the_whole_space(self, name):
        config = config_of(f"model={name}")
        space = parse_space(config.space, {}, ["a"])
        assert planned_trials(space, config.search) >= min(30, len(space.grid()))


class TestSamplers:
    SPEC: ClassVar = {
        "kernel": ["radial", "polynomial"],
        "degree": {"low": 2, "high": 4, "when": {"kernel": "polynomial"}},
        "C": {"low": 0.01, "high": 100, "log": True},
    }

    @pytest.mark.parametrize("sampler", SAMPLERS)
    def test_trials_are_distinct_in_range_and_conditional(self, sampler):
        drawn = proposals(self.SPEC, sampler, 20)
        assert len(set(map(key_of, drawn))) == 20
        assert all(
            0.01 <= params["C"] <= 100 and ("degree" in params) == (params["kernel"] == "polynomial")
            for params in drawn
        )

    @pytest.mark.parametrize("sampler", SAMPLERS)
    def test_a_small_space_is_tried_once_in_full(self, sampler):
        spec = {
            "C": {"low": 1, "high": 3, "step": 0.5},
            "kind": ["a", "b"],
            "n": {"choices": [1, 2], "sweep": True, "when": {"kind": "a"}},
        }
        assert sorted(map(key_of, proposals(spec, sampler, 40))) == sorted(
            map(key_of, parse_space(spec, {}, []).grid())
        )

    @pytest.mark.parametrize("sampler", SAMPLERS)
    def test_more_trials_begin_with_the_same_ones(self, sampler):
        assert proposals(self.SPEC, sampler, 19)[:11] == proposals(self.SPEC, sampler, 11)

    @pytest.mark.parametrize("sampler", ["tpe", "genetic"])
    def test_results_steer_the_search(self, sampler):
        misses = [abs(np.log(params["C"])) for params in proposals(self.SPEC, sampler, 64)]
        assert np.median(misses[-24:]) < 0.6 * np.log(100) / 2  # at random, the median is half the range

    @pytest.mark.parametrize(
        "entry",
        [[], {"low": 2, "high": 1}, {"low": 0, "high": 1, "log": True}, {"lo": 1}, {"low": 0, "high": 1, "step": 0}],
    )
    def test_a_bad_dimension_is_named(self, entry):
        with pytest.raises(UserError, match=r"space\.C"):
            parse_space({"C": entry}, {}, [])


@pytest.mark.parametrize("model", ["naive_bayes", "knn", "tree"])
def test_forward_selection_finds_the_informative_column_first(model):
    found = search(loans(600), f"model={model}", "selection.enabled=true", "folds=3", "search.trials=2")
    assert found.columns[0].startswith("debt")
    assert {feature.term for feature in found.pipeline.features} == set(found.columns)
    assert found.column_steps[len(found.columns) - 1]["value"] == pytest.approx(
        max(step["value"] for step in found.column_steps)
    )


def test_with_a_sample_the_winner_is_validated_again_at_full_size():
    words = "model=svm", "folds=3", "search.trials=9"
    sampled = search(loans(900), *words, "search.sample=150", "search.validation_sample=300")
    plain = search(
        loans(900),
        *words,
        "search.trials=1",
        *(f"model.params.{name}={value}" for name, value in sampled.winner.params.items()),
    )
    assert_array_equal(sampled.winner.evaluation.scores, plain.winner.evaluation.scores)
    assert sampled.corrected["roc_auc"].value < sampled.winner.metrics["cv_roc_auc"]
    assert "sample of 150" in sampled.notes[0]


def test_one_worker_gives_the_numbers_of_two(tmp_path):
    one, two = (
        search(loans(), "model=svm", "folds=4", "search.trials=14", executor=LocalExecutor(n, tmp_path)) for n in (1, 2)
    )
    assert [trial.params for trial in one.trials] == [trial.params for trial in two.trials]
    assert_array_equal(one.trial_scores.scores, two.trial_scores.scores)
    assert one.corrected == two.corrected


class Treacherous(LogisticRegression):
    """Misbehaves as its C says: 2 raises, 3 kills its worker, 4 hangs, and 5 kills its worker only once."""

    def fit(self, X, y):
        if self.C == 2:
            raise RuntimeError("no luck")
        if self.C == 4:
            time.sleep(600)
        if self.C == 5 and not os.path.exists(mark := os.environ["DIED_ONCE"]):  # noqa: PTH110
            os.close(os.open(mark, os.O_CREAT))
            os._exit(1)
        if self.C == 3:
            os._exit(1)
        return super().fit(X, y)


def test_only_a_candidate_that_fails_alone_is_recorded_as_failed(tmp_path, monkeypatch):
    from creditlab.models.sklearn_family import SklearnFamily

    monkeypatch.setenv("DIED_ONCE", str(tmp_path / "died"))
    # One unit for all, as where candidates share work.
    monkeypatch.setattr(SklearnFamily, "share_key", lambda self, params: params["C"] == 4)
    words = "model=baseline", "model.estimator=test_search.Treacherous", "space.C=[1,2,3,4,5]", "search=grid", "folds=2"
    found = search(loans(), *words, "search.trial_timeout=2", executor=LocalExecutor(1, tmp_path))
    assert {trial.params["C"]: trial.evaluation.error for trial in found.trials} == {
        1: None,
        2: "RuntimeError: no luck",
        3: "its worker died",
        4: "it passed search.trial_timeout=2.0 s",
        5: None,
    }


def test_if_every_trial_fails_the_search_says_why():
    with pytest.raises(SearchFailed, match=r"All 2 trials failed.*C=-1 is not possible"):
        search(loans(), "model=svm", "space=svm_german", "space.C=[-1]", "space.gamma=[0.1,0.2]", "folds=3")


class TestOnPureNoise:
    """A mean over 24 seeds has a standard error near 0.008 here. benchmarks/honesty.py runs many more."""

    KNN = ("model=knn", "selection.enabled=false", "space.k={low: 1, high: 25}", "space.k.step=1", "search.trials=100")

    @pytest.mark.parametrize(
        "words",
        [(*KNN, "search=grid"), (*KNN, "search=tpe", "search.batch=25"), ("model=naive_bayes", "prepare.copies=false")],
        ids=["grid", "tpe", "forward"],
    )
    def test_the_best_trial_flatters_and_the_corrected_figure_does_not(self, words):
        found = [search(noise(500, 8, seed), *words, "folds=5", f"seed={seed}") for seed in range(24)]
        assert np.mean([one.winner.metrics["cv_roc_auc"] for one in found]) > 0.53
        assert np.mean([one.corrected["roc_auc"].value for one in found]) == pytest.approx(0.5, abs=0.02)

    def test_a_blend_is_no_better_than_chance_either(self):
        plain, corrected = [], []
        for seed in range(12):
            frame, members = noise(500, 6, seed), []
            for words in (
                ("model=knn", "search.trials=10"),
                ("model=tree", "search.trials=10"),
                ("model=elastic_net", "search.trials=4"),
            ):
                found = search(frame, *words, "selection.enabled=false", "folds=5")
                members.append(Member(words[0], "roc_auc", found.pipeline, found.trial_scores, 0, 0))
            blend = Blend(setup_of(frame, "model=ensemble", "folds=5", "search.trials=1"), members, Listener()).run()
            plain.append(blend.winner.metrics["cv_roc_auc"])
            corrected.append(blend.corrected["roc_auc"].value)
        assert np.mean(corrected) == pytest.approx(0.5, abs=0.025)
        assert np.mean(plain) > np.mean(corrected) + 0.01


def test_equally_good_models_are_rarely_called_different():
    """Two models that see equally informative columns. 16 of 200 is the 97th percentile of a true rate of 5%."""
    from creditlab.data.splits import Structure, make_plan
    from creditlab.metrics.classification import roc_auc

    different = 0
    for seed in range(200):
        rng, y = np.random.default_rng(seed), np.arange(400) % 2
        tables, plan = (
            rng.normal(size=(2, 400, 5)) + 0.4 * y[:, None],
            make_plan(Structure(400, y), 10, seed),
        )
        aucs = np.array(
            [
                [
                    roc_auc(y[f.valid], X[f.valid] @ ((y[f.train] - 0.5) @ X[f.train]), np.ones((1, 40)))[0]
                    for f in plan.folds
                ]
                for X in tables
            ]
        )
        different += corrected_t_test(aucs[0] - aucs[1], plan.valid_to_train) < 0.05
    assert different <= 16
