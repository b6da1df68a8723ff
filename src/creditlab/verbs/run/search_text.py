"""The sentences that a search stores about its split and its trials."""

from pathlib import Path

from ...config import Config
from ...data.dataset import Dataset
from ...display.formats import counted
from ...report.model.words import class_words
from ...search.result import SearchResult
from ...search.setup import Setup


def split_text(config: Config, dataset: Dataset) -> str:
    data = dataset.table.data
    folds = f"{len(dataset.plan.first_repeat.folds)} folds"
    if data.fold:
        folds += f" from the column {data.fold}"
    if dataset.plan.repeats > 1:
        folds += f" repeated {dataset.plan.repeats} times"
    parts = [
        f"{len(dataset.table.y):,} rows",
        f"seed {config.seed}",
        folds,
        f"test set of {len(dataset.test_rows):,} rows" if dataset.has_test_set else "no test set",
    ]
    if data.test:
        parts[-1] += f" from {Path(data.test).name}"
    if data.weight:
        parts.append(f"weighted by {data.weight}")
    elif data.base_rate:
        parts.append(f"weighted to a {class_words(dataset.task).rate} of {100 * data.base_rate:g}%")
    if data.time:
        parts.append(f"in time order by {data.time}")
    if data.group:
        parts.append(f"grouped by {data.group}")
    return ", ".join(parts)


def search_notes(setup: Setup, result: SearchResult) -> list[str]:
    trials = len(result.trials)
    errors = [trial.evaluation.error for trial in result.trials if trial.evaluation.error]
    unconverged = sum(not trial.evaluation.converged for trial in result.trials)
    notes = [*result.notes, *result.pipeline.state.get("warnings", [])]
    if setup.dataset.train.weight is not None and setup.family.instead_of_weights:
        notes.append(setup.family.instead_of_weights)
    if (inference := setup.config.inference).method != "none":
        notes.append(f"It was fitted with {inference.text}. Every metric and gate uses the accepted applicants alone.")
    if errors:
        notes.append(f"{len(errors)} of {trials} trials failed. The first error: {errors[0].rstrip('.')}.")
    if pruned := sum(trial.pruned for trial in result.trials):
        notes.append(f"{pruned} of {trials} trials were far behind after the first folds, and were pruned.")
    if result.out_of_time:
        notes.append(f"The search reached search.time_limit after {counted(trials, 'trial')}.")
    if unconverged:
        among = "" if result.winner.evaluation.converged else ", including the best trial"
        notes.append(f"{unconverged} of {trials} trials did not converge on every fold{among}.")
    return notes
