"""A finished search as an Optuna study for people to open.

The sampler's own study will not do: its parameters are positions among choices, and one of its trials may stand for a
whole sweep. This one has a trial for each of ours, with the same number, names and values.
"""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.storages.journal import BaseJournalBackend, JournalStorage
from optuna.trial import TrialState

from ..logs import quieted
from ..models import ENSEMBLE
from .setup import Setup
from .space import Dimension
from .trials import Trial

_LEAST_FOR_IMPORTANCES = 3


@dataclass(frozen=True)
class StudyJournal:
    journal: bytes  # a file for Optuna's `JournalFileBackend`
    importances: dict[str, float]  # shares, the largest first; empty where there is nothing to tell apart


class _Journal(BaseJournalBackend):
    """An Optuna journal in memory, since Optuna's file backend waits for the disk at every line."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def read_logs(self, log_number_from: int) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.lines[log_number_from:]]

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        self.lines += [json.dumps(log) + "\n" for log in logs]


def seconds_of(trial: Trial, setup: Setup) -> float:
    """Return a trial's time for all fits and predictions. It is 0 for a blend, whose times are its members'."""
    if setup.config.model.name == ENSEMBLE:
        return 0.0
    evaluation = trial.evaluation
    return sum(evaluation.fit_seconds) + sum(evaluation.predict_seconds) + evaluation.refit_seconds


def make_study(setup: Setup, trials: Sequence[Trial]) -> StudyJournal:
    space = setup.space
    names = dict.fromkeys(dimension.name for dimension in space.dimensions if dimension.name not in space.fixed)
    distributions = {
        name: _distribution(
            [dimension for dimension in space.dimensions if dimension.name == name],
            [trial.params[name] for trial in trials if name in trial.params],
        )
        for name in names
    }
    direction = "maximize" if setup.dataset.task.directions[setup.objective] > 0 else "minimize"
    journal = _Journal()
    with quieted("optuna"), warnings.catch_warnings(action="ignore"):
        study = optuna.create_study(storage=JournalStorage(journal), study_name=setup.label, direction=direction)
        study.set_metric_names([f"cv_{setup.objective}"])
        study.add_trials(_optuna_trial(trial, setup, distributions) for trial in trials)
        importances = _importances(study, space.varied)
    return StudyJournal("".join(journal.lines).encode(), importances)


def _distribution(alternatives: Sequence[Dimension], drawn: Sequence[Any]) -> Any:
    """Return one distribution that covers all of a name's alternatives, since a study allows only one."""
    values = [value for one in alternatives for value in (*one.values, *(one.bounds or ()))]
    if all(type(value) in (int, float) for value in values) and any(one.ordered for one in alternatives):
        log = min(values) > 0 and any(one.log for one in alternatives)
        kind = IntDistribution if all(type(value) is int for value in values) else FloatDistribution
        return kind(min(values), max(values), log=log)
    values += drawn
    return CategoricalDistribution(list(dict.fromkeys(map(_choice, values))))


def _choice(value: Any) -> Any:
    return value if value is None or isinstance(value, int | float | str) else str(value)


def _state(trial: Trial) -> Any:
    if trial.failed:
        return TrialState.FAIL
    return TrialState.PRUNED if trial.pruned else TrialState.COMPLETE


def _optuna_trial(trial: Trial, setup: Setup, distributions: dict[str, Any]) -> Any:
    params = {name: _choice(value) for name, value in trial.params.items() if name in distributions}
    frozen = optuna.trial.create_trial(
        state=_state(trial),
        value=trial.metrics.get(f"cv_{setup.objective}"),
        params=params,
        distributions={name: distributions[name] for name in params},
        user_attrs={"error": trial.evaluation.error} if trial.failed else {},
    )
    frozen.datetime_start = frozen.datetime_complete - timedelta(seconds=seconds_of(trial, setup))
    return frozen


def _importances(study: Any, varied: set[str]) -> dict[str, float]:
    """Return the hyperparameters' importances by Optuna's default method, PED-ANOVA."""
    finished = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
    names = sorted(varied & {name for trial in finished for name in trial.params})
    if len(names) < 2 or len({trial.value for trial in finished}) < _LEAST_FOR_IMPORTANCES:
        return {}
    return {name: float(share) for name, share in optuna.importance.get_param_importances(study, params=names).items()}
