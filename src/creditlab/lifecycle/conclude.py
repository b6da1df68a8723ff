"""Everything that a search's parent run holds."""

import json
import time
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from ..export.spreadsheets import to_csv
from ..prepare.fold import prepare_sample
from ..report.artifact import Artifact
from ..report.diagnostics import Fitted, diagnostics
from ..report.plots import bars_png, chart_png, confusion_png
from ..report.search_pictures import column_artifacts, search_artifacts
from ..report.search_tables import folds_frame, out_of_fold_frame, trials_frame, with_rows
from ..scoring import StoredModel
from ..search.result import SearchResult
from ..search.setup import Setup
from ..tracking.model_files import model_files
from ..tracking.settings import config_yaml, flat_settings, params_text, split_text, versions_json
from ..tracking.stored_search import evidence_files
from ..validation.importance import column_importance
from ..validation.performance import baseline_performance, performance_of
from ..validation.summary import SUMMARY_FILE, Summary
from .examine import Examined


@dataclass(frozen=True)
class Conclusion:
    summary: Summary
    params: dict[str, Any]
    metrics: dict[str, float]
    files: dict[str, bytes]


def conclude(
    setup: Setup, examined: Examined, found: SearchResult, model: StoredModel, run_id: str, command: str
) -> Conclusion:
    dataset, task, winner = setup.dataset, setup.dataset.task, found.winner
    predicted = model.predict(dataset.test_frame)
    started = time.perf_counter()
    predictions = task.predictions(model.output, model.pipeline.score(dataset.test_coded))
    seconds = {"fit_seconds": winner.evaluation.refit_seconds, "predict_seconds": time.perf_counter() - started}
    figures = performance_of(setup, winner.cv, found.corrected, found.corrected_folds, predictions)
    examined.baseline = examined.baseline or baseline_performance(setup)

    trials, charts = trials_frame(found), task.charts(dataset.y_test, predictions, model.output)
    importance = column_importance(model, task, dataset.test_coded, dataset.y_test, setup.config.seed)
    exhibits = [*_search_artifacts(setup, found, trials), *_model_artifacts(setup, found, model, importance)]
    files = {f"{charts[0].name}.png": chart_png(replace(charts[0], title=f"{charts[0].title}, test rows"))}
    if (confusion := task.confusion(dataset.y_test, predictions)) is not None:
        exhibits.append(Artifact("confusion_matrix.png", "Confusion matrix", confusion_png(confusion)))
        files["confusion_matrix.csv"] = to_csv(confusion.reset_index(allow_duplicates=True))

    summary = Summary(
        run_id=run_id,
        label=setup.label,
        family=str(setup.config.model.name),
        objective=setup.objective,
        params=winner.params,
        columns=found.columns,
        trials=len(found.trials),
        failed_trials=sum(trial.cv_result is None for trial in found.trials),
        threshold=model.output.get("threshold"),
        figures=replace(figures, test=figures.test | seconds),
        baseline=examined.baseline,
        guess=task.guess(dataset.train.y, dataset.y_test),
        valid_to_train=dataset.plan.valid_to_train,
        split_id=dataset.split_id,
        split=split_text(setup.config, dataset),
        task_settings=task.plain(),
        target=dataset.table.target.plain(),
        profile=asdict(examined.profile),
        findings=examined.findings,
        notes=_notes(found),
        command=command,
        importance=importance,
        charts=[asdict(chart) for chart in charts],
        exhibits=[{"file": exhibit.file, "title": exhibit.title, "note": exhibit.note} for exhibit in exhibits],
    )
    files |= {exhibit.file: exhibit.content for exhibit in exhibits} | model_files(model)
    files |= evidence_files(dataset, found.trial_scores, predicted)
    files |= {
        SUMMARY_FILE: summary.to_bytes(),
        "config.yaml": config_yaml(setup.config).encode(),
        "versions.json": versions_json().encode(),
        "profile.json": json.dumps(summary.profile, indent=2, ensure_ascii=False).encode(),
        "findings.json": json.dumps(
            [asdict(finding) for finding in examined.findings], indent=2, ensure_ascii=False
        ).encode(),
        "trials.csv": to_csv(trials),
        "folds.csv": to_csv(folds_frame(setup, found)),
        "out_of_fold.csv": to_csv(out_of_fold_frame(setup, found)),
        "test_predictions.csv": to_csv(with_rows(dataset, dataset.test_rows, predicted)),
    }
    return Conclusion(summary, _params(setup, found), _metrics(summary, found), files)


def _params(setup: Setup, found: SearchResult) -> dict[str, Any]:
    # Where it ran is left out: a parameter cannot change, and a search may be finished somewhere else.
    settings = {
        key: value
        for key, value in flat_settings(setup.config).items()
        if value not in (None, [], {})
        and not key.startswith(("executor.", "workers", "model.space", "search.fresh", "data.path"))
    }
    chosen = {"columns": found.columns} if found.columns else {}
    return (
        settings | {"objective": setup.objective, "data.hash": setup.dataset.data_hash} | found.winner.params | chosen
    )


def _metrics(summary: Summary, found: SearchResult) -> dict[str, float]:
    metrics = found.winner.metrics | {f"test_{name}": value for name, value in summary.figures.test.items()}
    for name in {summary.objective, summary.task.headline}:
        for prefix, estimate in (
            ("cv_corrected", found.corrected[name]),
            ("test", summary.figures.test_intervals[name]),
        ):
            metrics |= {
                f"{prefix}_{name}": estimate.value,
                f"{prefix}_{name}_low": estimate.low,
                f"{prefix}_{name}_high": estimate.high,
            }
    return metrics


def _notes(found: SearchResult) -> list[str]:
    errors = [trial.evaluation.error for trial in found.trials if trial.evaluation.error]
    unconverged = sum(not trial.evaluation.converged for trial in found.trials)
    notes = [*found.notes, *found.pipeline.state.get("warnings", [])]
    if errors:
        notes.append(f"{len(errors)} of {len(found.trials)} trials failed; the first because {errors[0].rstrip('.')}.")
    if unconverged:
        among = "" if found.winner.evaluation.converged else ", the winner among them"
        notes.append(f"{unconverged} of {len(found.trials)} trials did not converge on every fold{among}.")
    return notes


def _search_artifacts(setup: Setup, found: SearchResult, trials: pd.DataFrame) -> list[Artifact]:
    task = setup.dataset.task
    directions = {name: task.directions[name] for name in (setup.objective, *task.pictured)}
    params = list(trials.columns[1 : trials.columns.get_loc("error")])
    exhibits = search_artifacts(trials[trials["error"].isna()], params, directions)
    if selector := setup.selector:
        steps = pd.DataFrame(found.column_steps).rename(columns={"value": (metric := f"cv_{selector.objective}")})
        steps.insert(0, "setting", [params_text(selector.settings[path]) or "defaults" for path in steps.pop("path")])
        exhibits += column_artifacts(steps, metric, len(found.columns or ()))
    return exhibits


def _model_artifacts(
    setup: Setup, found: SearchResult, model: StoredModel, importance: dict[str, float]
) -> list[Artifact]:
    dataset = setup.dataset

    def sample() -> Any:
        whole = prepare_sample(dataset.train.take(found.fitted_rows), setup.recipe)
        return whole.keep(whole.positions(found.columns)) if found.columns else whole

    rows = dataset.table.frame.index[dataset.train_rows[found.fitted_rows]].to_numpy()
    exhibits = diagnostics(Fitted(model, dataset.task.labels, sample, rows, dataset.test_coded, dataset.y_test))
    if any(importance.values()):
        picture = bars_png(
            "Column importance, test rows", f"Loss of {dataset.task.headline} when shuffled", pd.Series(importance)
        )
        exhibits.insert(0, Artifact("importance.png", "Column importance", picture))
    return exhibits
