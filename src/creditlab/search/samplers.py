"""Optuna, driven by ask and tell. The seed and the results so far fix every proposal, so a search can be replayed."""

import math
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np
import optuna
from optuna.trial import TrialState

from ..config import SearchConfig
from ..logs import quieted
from ..models.family import Params
from .space import Dimension, Space

_GRID_BATCH = 48
_MOST_SHARING = 256
_REPEATS_BEFORE_RANDOM = 5
_RANDOM_AT_FIRST = 8  # results that TPE waits for
_DIGITS = 4  # significant, so that run names can be read


def key_of(params: Params) -> str:
    return repr(sorted(params.items()))


def planned_trials(space: Space, config: SearchConfig) -> int:
    if config.sampler == "grid":
        return len(space.grid()[: config.trials])
    return space.size(int(config.trials or 0))


def sampler_used(space: Space, config: SearchConfig, trials: Sequence[tuple[Params, bool]]) -> str:
    """Name the sampler that really proposed `trials`, each of which is given with whether it succeeded.

    TPE and the genetic sampler draw at random until enough results have been told, and a short search ends before.
    """
    if not space.varied:
        return "none"
    if config.sampler in ("grid", "random"):
        return config.sampler
    needed = _RANDOM_AT_FIRST if config.sampler == "tpe" else max(config.batch, 2)

    def proposal_of(trial: tuple[Params, bool]) -> Params:
        """Return what the candidates of one proposal have in common, which is everything that is not swept."""
        params = trial[0]
        drawn = dict(space.fixed)
        swept = set()
        for dimension in space.dimensions:
            if dimension.applies(drawn) and dimension.name in params:
                drawn[dimension.name] = params[dimension.name]
                if dimension.sweep:
                    swept.add(dimension.name)
        return {name: value for name, value in params.items() if name not in swept}

    told = 0
    batch: list[list[bool]] = []
    for _, candidates in groupby(trials, proposal_of):
        if told >= needed:
            return config.sampler
        batch.append([succeeded for _, succeeded in candidates])
        if sum(map(len, batch)) >= config.batch:
            told += sum(map(any, batch))
            batch = []
    return "random"


class Sampler:
    def __init__(self, space: Space, config: SearchConfig, seed: int, share_key: Callable[[Params], Hashable]) -> None:
        self._space = space
        self._config = config
        self._share_key = share_key
        with quieted("optuna"):
            self._study = optuna.create_study(direction="maximize", sampler=_optuna_sampler(config, seed))
        self._rng = np.random.default_rng(seed)
        self._seen: set[str] = set()
        self._asked: list[tuple[optuna.Trial, int]] = []  # each with its number of candidates
        self._cut_off: list[Params] = []  # what the limit on trials took from the last batch

    def batches(self) -> Iterator[list[Params]]:
        """Call `tell` after each batch."""
        left = planned_trials(self._space, self._config)
        drawable = self._space.size(left + self._config.batch)
        batches = self._grid_batches() if self._config.sampler == "grid" else self._drawn_batches(drawable)
        for batch in batches:
            self._cut_off = batch[left:]
            yield batch[:left]
            left -= len(batch)
            if left <= 0:
                return

    def companions(self, batch: Sequence[Params]) -> list[Params]:
        """Return the candidates that would share work with those of the latest batch, if the search were longer."""
        keys = set(map(self._share_key, batch))
        return [params for params in self._cut_off if self._share_key(params) in keys]

    @quieted("optuna")
    def tell(self, signed_objectives: Sequence[float]) -> None:
        """Report the last batch's objectives.

        Higher is better; NaN marks a failure, and minus infinity a pruned trial.
        """
        results = iter(signed_objectives)
        for trial, count in self._asked:
            known = [value for value in islice(results, count) if not math.isnan(value)]
            if not known:
                self._study.tell(trial, state=TrialState.FAIL)
            elif max(known) == -math.inf:
                self._study.tell(trial, state=TrialState.PRUNED)
            else:
                self._study.tell(trial, max(known))
        self._asked = []

    def _grid_batches(self) -> Iterator[list[Params]]:
        groups: dict[Hashable, list[Params]] = {}
        for point in self._space.grid():
            groups.setdefault(self._share_key(point), []).append(point)
        batch: list[Params] = []
        for group in groups.values():
            for point in group:
                # Optuna's own grid sampler is quadratic, and repeats the points of conditional spaces.
                self._study.enqueue_trial(point)
                self._asked.append((self._study.ask(), 1))
                batch.append(point)
                if len(batch) >= (_GRID_BATCH if point is group[-1] else _MOST_SHARING):
                    yield batch
                    batch = []
        yield batch

    def _drawn_batches(self, drawable: int) -> Iterator[list[Params]]:
        while True:
            batch: list[Params] = []
            while len(batch) < self._config.batch and len(self._seen) < drawable:
                if not (fresh := self._propose()):
                    if batch:
                        yield batch
                    return
                batch += fresh
            yield batch

    @quieted("optuna")
    def _propose(self) -> list[Params]:
        """Propose new candidates. If the sampler keeps repeating itself in a small space, a random point is used."""
        for attempt in range(10_000):
            if attempt >= _REPEATS_BEFORE_RANDOM:
                drawn: dict[str, Any] = {}
                if self._seen.issuperset(map(key_of, self._candidates(optuna.trial.FixedTrial(drawn), drawn))):
                    continue
                self._study.enqueue_trial(drawn)
            trial = self._study.ask()
            if fresh := [params for params in self._candidates(trial) if key_of(params) not in self._seen]:
                self._seen.update(map(key_of, fresh))
                self._asked.append((trial, len(fresh)))
                return fresh
            self._study.tell(trial, state=TrialState.FAIL)
        return []

    def _candidates(self, trial: Any, drawn: dict[str, Any] | None = None) -> list[Params]:
        """Return the candidates of an Optuna trial. With `drawn`, values are drawn at random into it instead."""

        def values_of(position: int, dimension: Dimension) -> Sequence[Any]:
            if dimension.sweep or (len(dimension.values) == 1 and dimension.bounds is None):
                return dimension.values
            name = f"{position}:{dimension.name}"
            if drawn is not None:
                drawn.setdefault(name, self._random(dimension))
            return [_suggest(trial, name, dimension)]

        return list(self._space.expand(values_of))

    def _random(self, dimension: Dimension) -> Any:
        if dimension.bounds is None:
            return int(self._rng.integers(len(dimension.values)))
        low, high = dimension.bounds
        return (
            int(self._rng.integers(int(low), int(high) + 1)) if dimension.whole else float(self._rng.uniform(low, high))
        )


def _suggest(trial: Any, name: str, dimension: Dimension) -> Any:
    if dimension.bounds is None:
        last = len(dimension.values) - 1
        position = (
            trial.suggest_int(name, 0, last) if dimension.ordered else trial.suggest_categorical(name, range(last + 1))
        )
        return dimension.values[position]
    low, high = dimension.bounds
    if dimension.whole:
        return trial.suggest_int(name, low, high, log=dimension.log)
    value = trial.suggest_float(name, low, high, log=dimension.log)
    short = float(f"{value:.{_DIGITS}g}")
    return short if low < short < high and high - low > 0.01 * abs(short) else value


def _optuna_sampler(config: SearchConfig, seed: int) -> Any:
    if config.sampler == "tpe":
        return optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_AT_FIRST, constant_liar=True)
    if config.sampler == "genetic":
        # Optuna's default crossover only swaps the parents' values, so it would never refine a number.
        with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
            crossover = optuna.samplers.nsgaii.BLXAlphaCrossover()
        return optuna.samplers.NSGAIISampler(
            seed=seed, population_size=max(config.batch, 2), crossover=crossover, mutation_prob=0.15
        )
    return optuna.samplers.RandomSampler(seed=seed)
