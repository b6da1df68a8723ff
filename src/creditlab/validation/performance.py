"""A winner's figures and the baseline's. This is the only place where a model meets the test set."""

import numpy as np

from ..metrics.significance import Estimate
from ..models.baseline import Baseline
from ..prepare.sample import Sample
from ..scoring import scorers
from ..search.setup import Setup
from ..tasks.task import View
from .out_of_fold import Judgement, fold_std
from .selection_bias import optimism
from .summary import Figures


def make_figures(
    setup: Setup, judgement: Judgement, corrected: dict[str, Estimate], folds: dict[str, np.ndarray], test: View
) -> Figures:
    dataset = setup.dataset
    return Figures(
        {name: judgement.mean(name) for name in judgement.folds},
        {name: fold_std(values) for name, values in judgement.folds.items()},
        corrected,
        {name: folds[name].tolist() for name in corrected},
        dataset.task.measure_once(dataset.y_test, test),
        dataset.task.intervals(dataset.y_test, test, dataset.test_groups, setup.config.seed),
    )


def baseline_figures(setup: Setup) -> Figures:
    """Every table has the baseline beside it, and it is too cheap to need a run of its own."""
    dataset, plan = setup.dataset, setup.dataset.plan

    def scores(train: np.ndarray, rows: int) -> np.ndarray:
        sample = Sample(
            np.empty((len(train), 0)), dataset.train.y[train], np.ones(len(train)), train, [], dataset.train.outcome
        )
        return scorers.score(Baseline().fit(sample, {}), np.empty((rows, 0)))

    oof = setup.out_of_fold(plan)
    judgement = oof.judge(np.concatenate([scores(fold.train, len(fold.valid)) for fold in plan.folds]), calibrated=True)
    spread = optimism(oof, lambda _: judgement.view, 1, 0, setup.objective, setup.config.seed)
    corrected = {name: spread.estimate(name, judgement.mean(name)) for name in dataset.task.directions}
    test = dataset.task.view(judgement.output, scores(plan.rows, len(dataset.test_rows)))
    return make_figures(setup, judgement, corrected, judgement.folds, test)
