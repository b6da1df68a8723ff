"""A winner's figures and the baseline's. This is the only place where a model meets the test set."""

import numpy as np

from ..metrics.significance import Estimate
from ..models.baseline import Baseline
from ..prepare.sample import Sample
from ..scoring import scorers
from ..search.setup import Setup
from ..tasks.task import Predictions
from .out_of_fold import CvResult, fold_std
from .selection_bias import optimism
from .summary import Performance


def performance_of(
    setup: Setup, cv_result: CvResult, corrected: dict[str, Estimate], folds: dict[str, np.ndarray], test: Predictions
) -> Performance:
    dataset = setup.dataset
    return Performance(
        {name: cv_result.mean(name) for name in cv_result.folds},
        {name: fold_std(values) for name, values in cv_result.folds.items()},
        corrected,
        {name: folds[name].tolist() for name in corrected},
        dataset.task.evaluate(dataset.y_test, test),
        dataset.task.intervals(dataset.y_test, test, dataset.test_groups, setup.config.seed),
    )


def baseline_performance(setup: Setup) -> Performance:
    """Every table has the baseline beside it, and it is too cheap to need a run of its own."""
    dataset, plan = setup.dataset, setup.dataset.plan

    def scores(train: np.ndarray, rows: int) -> np.ndarray:
        sample = Sample(
            np.empty((len(train), 0)), dataset.train.y[train], np.ones(len(train)), train, [], dataset.train.outcome
        )
        return scorers.score(Baseline().fit(sample, {}), np.empty((rows, 0)))

    oof = setup.out_of_fold(plan)
    cv_result = oof.evaluate(
        np.concatenate([scores(fold.train, len(fold.valid)) for fold in plan.folds]), calibrated=True
    )
    spread = optimism(oof, lambda _: cv_result.predictions, 1, 0, setup.objective, setup.config.seed)
    corrected = {name: spread.estimate(name, cv_result.mean(name)) for name in dataset.task.directions}
    test = dataset.task.predictions(cv_result.output, scores(plan.rows, len(dataset.test_rows)))
    return performance_of(setup, cv_result, corrected, cv_result.folds, test)
