"""The test set, the folds, and samples of them."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold, train_test_split

from ..errors import UserError
from ..prepare.fold import Fold

_LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Structure:
    """What a split must respect."""

    rows: int
    strata: np.ndarray | None = None
    groups: np.ndarray | None = None
    times: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Structure":
        return Structure(len(rows), *(None if v is None else v[rows] for v in (self.strata, self.groups, self.times)))

    def units(self) -> tuple[np.ndarray, np.ndarray | None]:
        """Each row's unit of splitting, and each unit's stratum: the rarest among its rows."""
        if self.groups is None:
            return np.arange(self.rows), self.strata
        unit = np.unique(self.groups, return_inverse=True)[1]
        if self.strata is None:
            return unit, None
        commonest_first = np.argsort(-np.bincount(self.strata)[self.strata], kind="stable")
        strata = np.zeros(unit.max() + 1, dtype=int)
        strata[unit[commonest_first]] = self.strata[commonest_first]
        return unit, strata


@dataclass(frozen=True)
class Plan:
    """Folds over the training rows, and the rows that a final model is fitted on."""

    folds: list[Fold]
    rows: np.ndarray
    forward: bool

    @property
    def validated(self) -> np.ndarray:
        return np.concatenate([fold.valid for fold in self.folds])

    @property
    def valid_to_train(self) -> float:
        return float(np.mean([len(fold.valid) / len(fold.train) for fold in self.folds]))

    def thinned(self, structure: Structure, train: int | None, valid: int | None, seed: int) -> "Plan":
        """Training sides within one sample of `train` rows, and validation sides within one of `valid` rows."""
        # A model needs rows of a rare class; validation needs the true rates.
        in_train, in_valid = _sample(structure, train, seed, _LEAST_SHARE), _sample(structure, valid, seed, 0)
        folds = [Fold(fold.train[in_train[fold.train]], fold.valid[in_valid[fold.valid]]) for fold in self.folds]
        return replace(self, folds=folds, rows=self.rows[in_train[self.rows]])


def _sample(structure: Structure, size: int | None, seed: int, least_share: float) -> np.ndarray:
    """A mask of `size` rows with the strata in proportion, or at about `least_share`. Larger samples hold smaller."""
    if size is None or size >= structure.rows:
        return np.ones(structure.rows, dtype=bool)
    strata = np.zeros(structure.rows, dtype=int) if structure.strata is None else structure.strata
    place, rng = np.empty(structure.rows), np.random.default_rng(seed)
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        place[members] = (rng.permutation(len(members)) + 0.5) / max(len(members), least_share * structure.rows)
    mask = np.zeros(structure.rows, dtype=bool)
    mask[np.argsort(place, kind="stable")[:size]] = True
    return mask


def split_test(structure: Structure, test_size: float, seed: int) -> Fold:
    if structure.times is not None:
        return _in_time(structure, [1 - test_size])[0]
    unit, strata = structure.units()
    units = np.arange(unit.max() + 1)
    if strata is not None and structure.groups is not None:
        # A stratum of one customer cannot be on both sides, so it is split along with the commonest.
        strata = np.where(np.bincount(strata)[strata] < 2, np.bincount(strata).argmax(), strata)
    try:
        _, test = train_test_split(units, test_size=test_size, stratify=strata, random_state=seed)
    except ValueError:
        raise UserError(
            f"test_size={test_size} of {len(units)} rows or groups leaves one side without every class. Change it."
        ) from None
    return _holding_out(unit, test)


def make_plan(structure: Structure, folds: int, seed: int) -> Plan:
    rows = np.arange(structure.rows)
    if structure.times is not None:
        return Plan(_in_time(structure, (np.arange(1, folds + 1) / (folds + 1)).tolist()), rows, forward=True)
    unit, strata = structure.units()
    units = np.arange(unit.max() + 1)
    if (most := len(units) if strata is None else np.bincount(strata).max()) < folds:
        raise UserError(
            f"{folds} folds need {folds} training rows or groups of a kind, and there are {most}. Lower folds."
        )
    splitter = (KFold if strata is None else StratifiedKFold)(folds, shuffle=True, random_state=seed)
    return Plan([_holding_out(unit, held) for _, held in splitter.split(units, strata)], rows, forward=False)


def _holding_out(unit: np.ndarray, held: np.ndarray) -> Fold:
    inside = np.isin(unit, held)
    return Fold(np.flatnonzero(~inside), np.flatnonzero(inside))


def _in_time(structure: Structure, shares: list[float]) -> list[Fold]:
    """For each cut, the rows before it against those up to the next. Rows of one moment stay together."""
    times, groups = np.asarray(structure.times), structure.groups
    cuts = [*np.sort(times)[[min(round(share * len(times)), len(times) - 1) for share in shares]], np.inf]
    folds = []
    for start, end in pairwise(cuts):
        before, within = times < start, (times >= start) & (times < end)
        if groups is not None:
            before &= ~np.isin(groups, groups[within])
        if not before.any() or not within.any():
            raise UserError(
                f"data.time has {len(np.unique(times))} different times here, too few or too uneven for "
                f"{len(shares) + 1} blocks in time order. Lower folds, or name a finer time column."
            )
        folds.append(Fold(np.flatnonzero(before), np.flatnonzero(within)))
    return folds
