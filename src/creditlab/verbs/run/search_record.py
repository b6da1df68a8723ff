"""What a run records about the search itself: the settings that were used, its Optuna study and its description."""

from typing import Any

import pandas as pd

from ...display.formats import metric_name
from ...display.pictures.plots import bars_png
from ...export.tables.spreadsheets import to_csv
from ...report.mlflow_descriptions import search_text
from ...search.result import SearchResult
from ...search.samplers import sampler_used
from ...search.setup import Setup
from ...search.study import make_study
from ...tracking.runs.search_runs import RunContent
from ...tracking.store.experiment_pages import DESCRIPTION_TAG
from ...validation.summary import SearchSummary

STUDY_FILE = "search/optuna.log"


def with_search_record(content: RunContent, setup: Setup, result: SearchResult, summary: SearchSummary) -> RunContent:
    """Add the search's study, hyperparameter importances and description to the content of its run."""
    study = make_study(setup, result.trials)
    files = {**setup.family.files, STUDY_FILE: study.journal}
    if study.importances:
        shares = pd.Series(study.importances, name="importance").rename_axis("hyperparameter")
        title = f"Hyperparameter importances, from {len(result.trials):,} trials"
        files["search/hyperparameter_importances.png"] = bars_png(
            title, f"Importance for {metric_name(setup.objective)}", shares
        )
        files["search/hyperparameter_importances.csv"] = to_csv(shares.reset_index())
    return RunContent(
        params={**content.params, **_as_done(setup, result)},
        # The UI lists them in this order.
        metrics=dict(sorted(content.metrics.items(), key=lambda item: not item[0].startswith("cv_corrected_"))),
        tags={**content.tags, DESCRIPTION_TAG: search_text(summary, result.winner.number, study.importances)},
        files={**content.files, **files},
    )


def _as_done(setup: Setup, result: SearchResult) -> dict[str, Any]:
    """Return the settings that were really used. `config.yaml` keeps those that were asked for."""
    trials = [(trial.params, not trial.failed) for trial in result.trials]
    return {
        "search.trials": len(trials),
        "search.sampler": sampler_used(setup.space, setup.config.search, trials),
        "search.sample": len(setup.search_plan.rows),
        "search.validation_sample": len(setup.search_plan.validated),
        "search.final_sample": len(result.fitted_rows),
    }
