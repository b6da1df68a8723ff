"""Splitting rows into a test set and cross-validation folds, and sampling within the folds."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..errors import UserError
from ..prepare.fold import Fold

_LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Structure:
    """The classes, customers and times that a split must respect."""

    rows: int
    strata: np.ndarray | None = None  # (rows,) class codes from 0, kept in proportion on each side
    groups: np.ndarray | None = None  # (rows,) customer codes; a customer is on one side, except in a panel
    times: np.ndarray | None = None  # (rows,) numbers that put the rows in order; training comes first
    gap: float = 0.0  # the time that is left out before the validation rows
    given: np.ndarray | None = None  # (rows,) the user's own folds, as codes from 0; below 0 is never validated
    is_panel: bool = False  # customers stay over time, so the gap alone keeps the two sides apart

    def take(self, rows: np.ndarray) -> "Structure":
        def cut(values: np.ndarray | None) -> np.ndarray | None:
            return None if values is None else values[rows]

        arrays = cut(self.strata), cut(self.groups), cut(self.times)
        return Structure(len(rows), *arrays, self.gap, cut(self.given), self.is_panel)

    @property
    def given_folds(self) -> np.ndarray:
        """The codes of the user's own folds that have rows."""
        return np.arange(0) if self.given is None else np.unique(self.given[self.given >= 0])

    def units(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Return each row's unit of splitting (rows,), and each unit's stratum (units,): the rarest in its rows."""
        if self.groups is None:
            return np.arange(self.rows), self.strata
        unit = np.unique(self.groups, return_inverse=True)[1]
        if self.strata is None:
            return unit, None
        commonest_first = np.argsort(-np.bincount(self.strata)[self.strata], kind="stable")
        strata = np.zeros(unit.max() + 1, dtype=int)
        # Of several writes to one unit the last stays, which is the rarest.
        strata[unit[commonest_first]] = self.strata[commonest_first]
        return unit, strata


@dataclass(frozen=True)
class Plan:
    """Folds over the training rows, and the rows that a final model is fitted on."""

    folds: list[Fold]  # positions within the training rows
    rows: np.ndarray  # (fitted rows,) positions within the training rows
    forward: bool  # the folds go forward in time, so the first block is never validated
    repeats: int = 1  # `folds` holds so many cross-validations in turn, each of which validates the same rows

    @property
    def first_repeat(self) -> "Plan":
        """This plan without its later repeats, so that no row is validated twice."""
        return replace(self, folds=self.folds[: len(self.folds) // self.repeats], repeats=1)

    @property
    def validated(self) -> np.ndarray:
        """The positions of every fold's validation rows, fold after fold."""
        return np.concatenate([fold.valid for fold in self.folds])

    @property
    def valid_to_train(self) -> float:
        """The mean ratio of validation rows to training rows."""
        return float(np.mean([len(fold.valid) / len(fold.train) for fold in self.folds]))

    def thinned(self, structure: Structure, train: int | None, valid: int | None, seed: int) -> "Plan":
        """Return this plan restricted to one sample of `train` training rows and one of `valid` validation rows."""
        # A model needs rows of a rare class; validation needs the true rates.
        in_train = _sample(structure, train, seed, least_share=_LEAST_SHARE)
        in_valid = _sample(structure, valid, seed, least_share=0)
        folds = [Fold(fold.train[in_train[fold.train]], fold.valid[in_valid[fold.valid]]) for fold in self.folds]
        return replace(self, folds=folds, rows=self.rows[in_train[self.rows]])


def _sample(structure: Structure, size: int | None, seed: int, least_share: float) -> np.ndarray:
    """Return a mask (rows,) of `size` rows with the strata in proportion, and a rare one at about `least_share`.

    1. Each stratum's rows get evenly spaced places between 0 and 1, in random order.
    2. A stratum under `least_share` is spaced as if it had that share, so its rows come early.
    3. The rows with the lowest places are taken. A larger sample therefore holds every smaller one.
    """
    if size is None or size >= structure.rows:
        return np.ones(structure.rows, dtype=bool)
    strata = np.zeros(structure.rows, dtype=int) if structure.strata is None else structure.strata
    rng = np.random.default_rng(seed)
    place = np.empty(structure.rows)
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        place[members] = (rng.permutation(len(members)) + 0.5) / max(len(members), least_share * structure.rows)
    mask = np.zeros(structure.rows, dtype=bool)
    mask[np.argsort(place, kind="stable")[:size]] = True
    return mask


def split_test(structure: Structure, test_size: float, seed: int) -> Fold:
    """Hold out the test set: the latest rows if there are times, and otherwise a stratified random sample."""
    from sklearn.model_selection import train_test_split

    if not test_size:
        return Fold(np.arange(structure.rows), np.arange(0))
    if structure.times is not None:
        return _in_time(structure, [1 - test_size])[0]
    unit, strata = structure.units()
    units = np.arange(unit.max() + 1)
    if strata is not None and structure.groups is not None:
        # A stratum of one customer cannot be on both sides, so it is split along with the commonest.
        counts = np.bincount(strata)
        strata = np.where(counts[strata] < 2, counts.argmax(), strata)
    try:
        _, test = train_test_split(units, test_size=test_size, stratify=strata, random_state=seed)
    except ValueError:
        raise UserError(
            f"test_size={test_size} of {len(units)} rows or groups leaves a class out of the training or test set. "
            "Change test_size."
        ) from None
    return _holding_out(unit, test)


def split_by_file(structure: Structure, in_test_file: np.ndarray) -> Fold:
    """Use the rows of `data.test` as the test set, and leave out training rows within the time gap."""
    train = ~in_test_file
    if structure.gap and structure.times is not None:
        train &= structure.times < structure.times[in_test_file].min() - structure.gap
        if not train.any():
            raise UserError("data.time_gap leaves no training row before the earliest row of data.test. Lower it.")
    return Fold(np.flatnonzero(train), np.flatnonzero(in_test_file))


def make_plan(structure: Structure, folds: int, seed: int, repeats: int = 1) -> Plan:
    """Make the cross-validation folds: the user's own, or forward in time, or else stratified at random.

    The user's own folds are merged if there are more than `folds`. Only random folds are repeated.
    """
    from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold

    rows = np.arange(structure.rows)
    if structure.given is not None and len(given := structure.given_folds) > 1:
        merged = np.array_split(given, min(folds, len(given)))
        return Plan([_holding_out(structure.given, held) for held in merged], rows, forward=False)
    if structure.times is not None:
        return Plan(_in_time(structure, _fold_starts(structure, folds)), rows, forward=True)
    unit, strata = structure.units()
    units = np.arange(unit.max() + 1)
    most = len(units) if strata is None else np.bincount(strata).max()
    if most < folds:
        raise UserError(
            f"{folds} folds need {folds} training rows or groups in one class, but there are only {most}. Lower folds."
        )
    splitter_class = RepeatedKFold if strata is None else RepeatedStratifiedKFold
    splitter = splitter_class(n_splits=folds, n_repeats=repeats, random_state=seed)
    return Plan([_holding_out(unit, held) for _, held in splitter.split(units, strata)], rows, False, repeats)


def _fold_starts(structure: Structure, folds: int) -> list[float]:
    """Return where each fold starts, as a share of the rows in time order, after the first block and its gap."""
    if not structure.gap:
        return (np.arange(1, folds + 1) / (folds + 1)).tolist()
    times = np.asarray(structure.times)
    first = np.mean(times <= np.quantile(times, 1 / (folds + 1), method="lower") + structure.gap)
    return np.linspace(first, 1, folds, endpoint=False).tolist()


def _holding_out(unit: np.ndarray, held: np.ndarray) -> Fold:
    inside = np.isin(unit, held)
    return Fold(np.flatnonzero(~inside), np.flatnonzero(inside))


def _in_time(structure: Structure, shares: list[float]) -> list[Fold]:
    """Return a fold for each cut: it trains on the earlier rows, and validates on those up to the next cut.

    Rows with the same time stay together. A panel has few times, so its blocks may be fewer than asked for.
    """
    times = np.asarray(structure.times)
    groups = None if structure.is_panel else structure.groups
    ranks = [min(round(share * len(times)), len(times) - 1) for share in shares]
    cuts = [*np.sort(times)[ranks], np.inf]
    if structure.is_panel:
        distinct = sorted({cut for cut in cuts if cut - structure.gap > times.min()})
        cuts = distinct if len(distinct) > min(len(shares), 2) else cuts
    folds = []
    for start, end in pairwise(cuts):
        before = times < start - structure.gap
        within = (times >= start) & (times < end)
        if groups is not None:
            before &= ~np.isin(groups, groups[within])
        if not before.any() or not within.any():
            raise UserError(
                f"data.time has {len(np.unique(times))} distinct values, which are too few or too uneven for "
                f"{len(shares) + 1} blocks in time order. Lower folds or data.time_gap, or name a finer time column."
            )
        folds.append(Fold(np.flatnonzero(before), np.flatnonzero(within)))
    return folds
