"""The tables and texts that a finished search stores, and that the report shows."""

import pandas as pd

from ...display.formats import metric_name, params_text
from ...prepare.fold import prepare_sample
from ...prepare.sample import Sample
from ...scoring import StoredModel
from ...search.result import SearchResult
from ...search.setup import Setup
from ...validation.training_sample import with_example_rows
from ..diagnostics import FittedWinner, diagnostics
from .artifact import Artifact, table
from .search_tables import ranked_trials, varied_params

_BEST = 10


def search_artifacts(setup: Setup, result: SearchResult, trials: pd.DataFrame) -> list[Artifact]:
    """Return the tables of the best trials and of the selected features. `trials` is a `trials_frame`."""
    task, artifacts = setup.dataset.task, []
    metrics = dict.fromkeys((setup.objective, *task.plotted_metrics))
    shown = ["trial", *varied_params(trials), *(f"cv_{name}" for name in metrics)]
    for name in metrics:
        best = ranked_trials(trials, name, task.directions[name])[shown].head(_BEST)
        artifacts.append(table(f"search/best_by_{name}", f"Best trials by {metric_name(name)}", best))
    if selector := setup.selector:
        steps = pd.DataFrame(result.column_steps).rename(columns={"value": f"cv_{selector.objective}"})
        steps.insert(0, "setting", [params_text(selector.settings[path]) or "defaults" for path in steps.pop("path")])
        artifacts.append(table("search/columns", "Steps of forward selection", steps))
    return artifacts


def winner_artifacts(setup: Setup, result: SearchResult, model: StoredModel) -> list[Artifact]:
    """Return the tables of the winner's family. Many need the training rows, so they cannot wait for a page."""
    if setup.config.model.estimator:
        return []
    return diagnostics(str(setup.config.model.name), fitted_winner(setup, result, model))


def fitted_winner(setup: Setup, result: SearchResult, model: StoredModel) -> FittedWinner:
    """Return a search's winner with the rows that its diagnostics need."""
    dataset = setup.dataset

    def sample() -> Sample:
        whole = prepare_sample(dataset.train.take(result.fitted_rows), setup.recipe)
        return whole.keep(whole.positions(result.columns)) if result.columns else whole

    rows = dataset.table.frame.index[dataset.train_rows[result.fitted_rows]].to_numpy()
    test = dataset.test_coded, dataset.y_test, dataset.test_metadata.weight
    differences = []
    if len(rows) < len(dataset.train.y):
        differences.append(f"on a sample of {len(rows):,} rows")
    if dataset.task.outcome.classes and setup.recipe.balance.method != "none":
        differences.append("on balanced classes")
    if setup.recipe.inference.method != "none":
        differences.append("with reject inference")
    return FittedWinner(
        model,
        dataset.task.labels,
        sample,
        rows,
        *test,
        raw_rows=with_example_rows(dataset).test_frame,
        train=dataset.train,
        groups=dataset.train_metadata.groups,
        params=result.winner.params,
        differences=differences,
    )
