"""Everything that a search's parent run holds."""

import json
import time
from dataclasses import asdict, replace
from statistics import fmean
from typing import Any

from ...config import Config
from ...data.checks import findings_for_model
from ...data.dataset import Dataset
from ...display.pictures.plots import trial_png
from ...export.tables.spreadsheets import to_csv
from ...report.artifacts.search import search_artifacts, winner_artifacts
from ...report.artifacts.search_tables import folds_frame, out_of_fold_frame, trials_frame, with_rows
from ...scoring import StoredModel
from ...search.result import SearchResult
from ...search.setup import Setup
from ...tasks.binary import Binary
from ...tracking.formats.evidence import evidence_files
from ...tracking.formats.files import SUMMARY_FILE, encode
from ...tracking.formats.model_folder import model_files
from ...tracking.formats.summary import SUMMARY
from ...tracking.runs.search_runs import RunContent, SearchRuns, tagged
from ...tracking.runs.settings import config_yaml, settings_as_parameters, versions_json
from ...validation.cross_validation.performance import performance_of, shown_rows
from ...validation.evidence import EvaluatedModel, HoldoutSet, OutOfFoldPredictions, RowIdentity
from ...validation.monitoring import ReferenceDistributions
from ...validation.stored_applicants import DeclinedApplicants, ValidatedCells
from ...validation.summary import SearchSummary
from ...validation.training_sample import TrainingSample
from ..common.profiling import ProfiledDataset
from .search_text import search_notes, split_text


def make_candidate(
    setup: Setup, profiled: ProfiledDataset, result: SearchResult, model: StoredModel, run_id: str
) -> EvaluatedModel:
    """Evaluate a search's winner, without drawing any picture."""
    dataset, task = setup.dataset, setup.dataset.task
    benchmarks, of_accepted = profiled.benchmarks, result.winner.cv.output
    held_out = replace(
        HoldoutSet.from_dataset(dataset, model, of_accepted),
        benchmarks={name: one.test for name, one in benchmarks.items()},
    )
    performance = performance_of(dataset, result.winner.cv, result.corrected, held_out.predictions, setup.config.seed)
    nested = result.nested.scores.estimates if result.nested else {}
    weights = dataset.train_metadata, dataset.test_metadata
    summary = SearchSummary(
        run_id=run_id,
        label=setup.label,
        given_label=setup.label,
        family=str(setup.config.model.name),
        objective=setup.objective,
        params=result.winner.params,
        columns=result.columns,
        trials=len(result.trials),
        failed_trials=sum(trial.failed for trial in result.trials),
        threshold=task.threshold_of(model.output),
        performance=replace(performance, test=performance.test | _seconds(dataset, result, model), nested=nested),
        baseline=profiled.baseline,
        guess=task.guess(dataset.train.y, dataset.y_test, weights) if dataset.has_test_set else {},
        valid_to_train=dataset.plan.valid_to_train,
        split_id=dataset.split_id,
        split=split_text(setup.config, dataset),
        task=task,
        target=dataset.table.target,
        profile=asdict(profiled.profile),
        findings=findings_for_model(profiled.findings, model),
        notes=search_notes(setup, result),
        benchmarks=[one.benchmark for one in benchmarks.values()],
        metadata_columns=dataset.table.metadata_columns.to_dict(),
        proxies=profiled.proxies,
        token_budget=setup.has_token_budget,
    )
    validated = None
    if isinstance(task, Binary) or not dataset.has_test_set:
        of_benchmarks = {name: one.out_of_fold for name, one in benchmarks.items()}
        validated = OutOfFoldPredictions.from_dataset(dataset, result.winner.cv.predictions, of_benchmarks)
        if task.is_pd and (dataset.table.declined or dataset.metadata.protected):
            validated = replace(validated, cells=ValidatedCells.from_dataset(dataset))
        if dataset.table.declined and of_accepted["task"] == "binary":
            validated = replace(validated, declined=DeclinedApplicants.from_dataset(dataset, model, of_accepted))
    sample = (
        None if dataset.has_test_set else TrainingSample.from_folds(dataset, model, result.winner.evaluation.scores)
    )
    return EvaluatedModel(summary, model, held_out, RowIdentity.from_dataset(dataset, model), validated, sample)


def _seconds(dataset: Dataset, result: SearchResult, model: StoredModel) -> dict[str, float]:
    """Return the time of the final fit, and that of scoring the test set or, without one, an average fold."""
    evaluation = result.winner.evaluation
    if not dataset.has_test_set:
        return {"fit_seconds": evaluation.refit_seconds, "predict_seconds": fmean(evaluation.predict_seconds)}
    started = time.perf_counter()
    model.pipeline.score(dataset.test_coded)
    return {"fit_seconds": evaluation.refit_seconds, "predict_seconds": time.perf_counter() - started}


def conclude(
    setup: Setup, profiled: ProfiledDataset, result: SearchResult, model: StoredModel, *, runs: SearchRuns, command: str
) -> tuple[SearchSummary, RunContent]:
    """Return a finished search's summary, and what to write to its parent run. `store_pictures` can add the rest."""
    setup = setup.with_recipe(setup.recipe_for(result.winner.params))  # diagnostics prepare the rows again
    dataset, task = setup.dataset, setup.dataset.task
    evaluated = make_candidate(setup, profiled, result, model, runs.parent)
    test = evaluated.held_out
    trials = trials_frame(result)
    y, predictions, metadata = shown_rows(dataset, result.winner.cv, test.predictions)
    shown = "test set" if dataset.has_test_set else "cross-validation"
    charts = task.charts(y, predictions, result.winner.cv.output, metadata)
    confusion = task.confusion(y, predictions, metadata)
    artifacts = search_artifacts(setup, result, trials) + winner_artifacts(setup, result, model)
    summary = replace(
        evaluated.summary,
        label=runs.name,
        command=command,
        seed=setup.config.seed,
        charts=charts,
        artifacts=[artifact.about for artifact in artifacts],
    )
    files = {
        **{artifact.file: artifact.content for artifact in artifacts},
        **model_files(model),
        **evidence_files(evaluated, ReferenceDistributions.from_model(dataset, evaluated), result.trial_scores),
        **describing_files(summary, setup.config),
        f"{charts[0].name}.png": trial_png(replace(charts[0], title=f"{charts[0].title}, {shown}"), ""),
        "versions.json": versions_json().encode(),
        "trials.csv": to_csv(trials),
        "folds.csv": to_csv(folds_frame(setup, result)),
        "out_of_fold.csv": to_csv(out_of_fold_frame(setup, result)),
    }
    if dataset.has_test_set:
        files["test_predictions.csv"] = to_csv(with_rows(dataset, dataset.test_rows, test.predicted))
    if result.nested:
        files["nested_folds.csv"] = to_csv(result.nested.frame())
    if confusion is not None:
        files["confusion_matrix.csv"] = to_csv(confusion.reset_index(allow_duplicates=True))
    tags = describing_tags(summary) | tagged(winning_trial=result.winner.number)
    return summary, RunContent(_params(setup, result), _metrics(summary, result), tags, files)


def describing_files(summary: SearchSummary, config: Config) -> dict[str, bytes]:
    """Return the files that a later command writes again if it accepts other findings."""
    stored = SUMMARY.write(summary)
    return {
        SUMMARY_FILE: encode(SUMMARY_FILE, stored),
        "config.yaml": config_yaml(config).encode(),
        "profile.json": _json(stored["profile"]),
        "findings.json": _json(stored["findings"]),
    }


def describing_tags(summary: SearchSummary) -> dict[str, str]:
    accepted = [finding.key for finding in summary.findings if finding.accepted]
    return tagged(command=summary.command, accepted=", ".join(accepted) or "none")


def _json(value: Any) -> bytes:
    return json.dumps(value, indent=2, ensure_ascii=False).encode()


def _params(setup: Setup, result: SearchResult) -> dict[str, Any]:
    params = settings_as_parameters(setup.config) | {"objective": setup.objective, "data.hash": setup.dataset.data_hash}
    params |= result.winner.params
    if result.columns:
        params["columns"] = result.columns
    return params


def _metrics(summary: SearchSummary, result: SearchResult) -> dict[str, float]:
    performance = summary.performance
    metrics = dict(result.winner.metrics)
    if summary.has_test_set:
        metrics |= {f"test_{name}": value for name, value in performance.test.items()}
    for name in {summary.objective, summary.task.headline}:
        metrics |= performance.corrected[name].named(f"cv_corrected_{name}")
        if performance.nested:
            metrics |= performance.nested[name].named(f"cv_nested_{name}")
        if summary.has_test_set:
            metrics |= performance.test_intervals[name].named(f"test_{name}")
    return metrics
