"""A table that is split into training and test rows, with the training rows coded as numbers."""

import hashlib
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..config import BalanceConfig, Config
from ..display.formats import counted
from ..errors import UserError, listing
from ..prepare.fold import Fold
from ..prepare.row_metadata import RowMetadata, or_ones
from ..prepare.sample import CodedRows, DeclinedRows
from ..scoring.columns import raw_names, read_columns
from ..tasks import Task
from .panels import as_panel
from .schema.categories import in_order, with_levels
from .schema.weights import sampling_weights
from .splits import Plan, Structure, make_plan, split_by_file, split_test
from .table import ModellingTable, load_table


@dataclass(frozen=True)
class Dataset:
    """A table and its split. In a split by time, some of the earlier rows may be in neither part."""

    table: ModellingTable
    train_rows: np.ndarray  # (training rows,) positions in the table
    test_rows: np.ndarray  # (test rows,) positions in the table
    train: CodedRows  # the training rows as numbers, (training rows, columns), with categories learned from them
    structure: Structure  # of the training rows
    plan: Plan  # its positions are within `train`
    metadata: RowMetadata  # of the whole table

    @property
    def task(self) -> Task:
        return self.table.task

    @property
    def has_test_set(self) -> bool:
        return len(self.test_rows) > 0

    @property
    def checked_split(self) -> Fold:
        """The table positions between which checks look for shared rows: the test split, or else the last fold."""
        if self.has_test_set:
            return Fold(self.train_rows, self.test_rows)
        last = self.plan.folds[-1]
        return Fold(self.train_rows[last.train], self.train_rows[last.valid])

    @property
    def checked_name(self) -> str:
        """What messages call the held-out side of `checked_split`."""
        return "the test set" if self.has_test_set else "the last fold"

    @property
    def test_frame(self) -> pd.DataFrame:
        return self.table.frame.iloc[self.test_rows]

    @property
    def y_test(self) -> np.ndarray:
        return self.table.y[self.test_rows]

    @cached_property
    def train_metadata(self) -> RowMetadata:
        return self.metadata.take(self.train_rows)

    @cached_property
    def test_metadata(self) -> RowMetadata:
        return self.metadata.take(self.test_rows)

    @cached_property
    def test_coded(self) -> np.ndarray:
        """The test set as numbers (test rows, columns), coded in the same way as the training rows."""
        return read_columns(self.train.columns, self.test_frame)[0]

    @cached_property
    def declined_coded(self) -> np.ndarray:
        """All the declined applicants as numbers (declined rows, columns)."""
        assert self.table.declined is not None
        return read_columns(self.train.columns, self.table.declined.frame)[0]

    @cached_property
    def data_hash(self) -> str:
        """A hash of the values that models see. The same table in another file format has the same hash."""
        coded = np.empty((len(self.table.y), len(self.train.columns)))
        coded[self.train_rows] = self.train.coded
        coded[self.test_rows] = self.test_coded
        used = np.union1d(self.train_rows, self.test_rows)
        layout = [(column.name, [level.casefold() for level in column.levels]) for column in self.train.columns]
        return digest(repr(layout).encode(), canonical_bytes(coded[used]), canonical_bytes(self.table.y))

    @cached_property
    def metadata_hash(self) -> str:
        """A hash of the row metadata that changes a search's results but not its split, or "" if there is none."""
        metadata = self.metadata
        numbers = [
            values for values in (metadata.gain, metadata.loss, *metadata.benchmarks.values()) if values is not None
        ]
        parts = [*map(canonical_bytes, numbers), *(groups.tobytes() for groups in metadata.protected.values())]
        if declined := self.table.declined:
            own = self.declined_coded, declined.metadata.weight, declined.times, np.array([declined.share])
            parts += [canonical_bytes(values) for values in own if values is not None]
        return digest(*parts)[:16] if parts else ""

    @cached_property
    def table_id(self) -> str:
        return table_id(self.task, self.table.y)

    @cached_property
    def split_id(self) -> str:
        """A hash of the rows, target, weights and folds. Searches can be ranked together only if they share it."""
        weight = b"" if self.metadata.weight is None else self.metadata.weight.astype("<f4").tobytes()
        return digest(self.table_id.encode(), weight, *self._partition())[:8]

    @cached_property
    def split_id_with_columns(self) -> str:
        """The split id of the first release, which is needed to find the searches that it stored."""
        return digest(self.data_hash.encode(), self.task.name.encode(), *self._partition())[:8]

    def _partition(self) -> list[bytes]:
        parts = [self.train_rows, *(fold.valid for fold in self.plan.folds)]
        return [rows.astype(np.int64).tobytes() for rows in parts]


def table_id(task: Task, y: np.ndarray) -> str:
    """Return a hash of the outcomes in their order, which identifies the same rows whatever their columns."""
    return digest(task.name.encode(), canonical_bytes(y))[:16]


def digest(*parts: bytes) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(len(part).to_bytes(8, "little"))
        hashed.update(part)
    return hashed.hexdigest()


def canonical_bytes(values: np.ndarray) -> bytes:
    """Return the same bytes for the same numbers, whatever the sign of a zero or the payload of a NaN."""
    return np.where(np.isnan(values), np.inf, values + 0.0).astype("<f8").tobytes()


def row_hashes(coded: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each row of `coded` (rows, columns)."""
    content = canonical_bytes(coded)
    width = 8 * coded.shape[1]
    hashes = (hashlib.blake2b(content[at : at + width], digest_size=8).digest() for at in range(0, len(content), width))
    return np.frombuffer(b"".join(hashes), dtype="<u8")


def load_dataset(config: Config, frame: pd.DataFrame | None = None) -> Dataset:
    """Read and split the data that `config` names, or `frame`, and plan the cross-validation folds."""
    table = load_table(config, frame)
    structure = Structure(len(table.y), table.task.strata(table.y), table.metadata.groups)
    if table.times:
        structure = replace(structure, times=table.times.values, gap=table.times.gap)
    if table.folds:
        structure = replace(structure, given=table.folds.codes)
    structure, assumption = as_panel(structure, table)
    table.notes.extend(filter(None, [assumption]))
    try:
        split = _split(table, structure, config)
        plan = _plan(table, structure.take(split.train), config)
    except UserError as error:
        raise UserError(f"{error} {assumption}".strip()) from None
    metadata = replace(table.metadata, weight=sampling_weights(table, split.train))
    train_metadata = metadata.take(split.train)
    names = [*raw_names(table.columns), *(column.input_name for column in table.columns)]
    cells = table.frame[list(dict.fromkeys(names))].iloc[split.train]
    columns = [with_levels(column, cells) for column in table.columns]
    ordered = frozenset(j for j, column in enumerate(columns) if column.name in table.orders)
    for j in ordered:
        columns[j] = in_order(columns[j], table.orders[columns[j].name])
    coded, _ = read_columns(columns, cells)
    dataset = Dataset(
        table=replace(table, task=table.task.with_training_rows(table.y[split.train], train_metadata)),
        train_rows=split.train,
        test_rows=split.valid,
        train=CodedRows(coded, table.y[split.train], columns, table.task.outcome, train_metadata.weight, ordered),
        structure=structure.take(split.train),
        plan=plan,
        metadata=metadata,
    )
    return replace(dataset, train=_with_declined(dataset, config.seed)) if table.declined else dataset


def _with_declined(dataset: Dataset, seed: int) -> CodedRows:
    """Return the training rows with their share of the declined, which is what inference may learn from."""
    table, declined = dataset.table, dataset.table.declined
    assert declined is not None and declined.metadata.weight is not None
    in_file = np.ones(len(table.y), dtype=bool) if table.in_test_file is None else ~table.in_test_file
    weight = or_ones(dataset.metadata.weight, len(table.y)) * in_file
    order = np.random.default_rng(seed).permutation(len(declined.frame))
    scaled = declined.metadata.weight * weight.sum() * declined.share / (1 - declined.share)
    times = None if declined.times is None or table.times is None else (declined.times[order], table.times.values)
    everyone = DeclinedRows(dataset.declined_coded[order], scaled[order], *times or (None, None))
    return replace(dataset.train, declined=everyone.beside(dataset.train_rows, weight))


def outer_plan(dataset: Dataset, config: Config) -> Plan:
    """Return the outer folds of nested cross-validation, which part the training rows as any folds do."""
    structure, folds = dataset.structure, int(config.outer_folds or 0)
    if given := len(structure.given_folds):
        if folds > given or given - math.ceil(given / folds) < 2:
            fix = f"Set outer_folds={given}." if given > 2 else "Give at least 3 folds, or remove outer_folds."
            raise UserError(
                f"Outer folds are made of the {given} folds of data.fold, and each must leave 2 for the inner search, "
                f"which outer_folds={folds} cannot do. {fix}"
            )
    elif structure.strata is not None and (fewest := np.bincount(structure.strata).min()) < folds:
        raise UserError(
            f"outer_folds={folds} needs {folds} training rows of each class, but one has {fewest}. Lower it."
        )
    try:
        return make_plan(structure, folds, config.seed)
    except UserError as error:
        raise UserError(f"outer_folds={folds} cannot be made. {error}".replace("Lower folds", "Lower it")) from None


def within_fold(dataset: Dataset, fold: Fold, config: Config) -> Dataset:
    """Return the data set whose training rows and test set are the two sides of one of `dataset`'s folds."""
    train, structure = dataset.train.take(fold.train), dataset.structure.take(fold.train)
    task = dataset.task.with_training_rows(train.y, dataset.train_metadata.take(fold.train))
    return Dataset(
        table=replace(dataset.table, task=task),
        train_rows=dataset.train_rows[fold.train],
        test_rows=dataset.train_rows[fold.valid],
        train=train,
        structure=structure,
        plan=make_plan(structure, len(dataset.plan.first_repeat.folds), config.seed, config.repeats),
        metadata=dataset.metadata,
    )


def _plan(table: ModellingTable, structure: Structure, config: Config) -> Plan:
    if table.folds is None or structure.given is None:
        return make_plan(structure, config.folds, config.seed, config.repeats)
    for code, name in enumerate(table.folds.names):
        rows = np.flatnonzero(structure.given == code)
        if len(rows) < 2:
            lack = counted(len(rows), "training row")
        elif structure.strata is not None and np.ptp(structure.strata[rows]) == 0:
            lack = "training rows of one class only"
        else:
            continue
        raise UserError(
            f"Fold '{name}' of data.fold='{table.data.fold}' has {lack}, so no model can be evaluated on it. "
            "Merge it with another fold, or name another column."
        )
    if always := int((structure.given < 0).sum()):
        table.notes.append(f"Never validated on {counted(always, 'row')} whose data.fold is -1.")
    return make_plan(structure, len(table.folds.names), config.seed)


def _split(table: ModellingTable, structure: Structure, config: Config) -> Fold:
    folds = 2 if table.folds else config.folds  # the user's own folds are checked one by one
    if table.in_test_file is None:
        _check_class_sizes(table.task, structure, folds, config.test_size)
        split = split_test(structure, config.test_size, config.seed)
    else:
        split = split_by_file(structure, table.in_test_file)
        _check_class_sizes(table.task, structure.take(split.train), folds, test_size=0)
    if purged := len(table.y) - len(split.train) - len(split.valid):
        why = "within data.time_gap of the test period" if structure.gap else "of customers in the test period"
        table.notes.append(f"Left out {counted(purged, 'earlier row')} {why}.")
    if structure.strata is not None and len(np.unique(structure.strata[split.valid])) == 1:
        fix = "Raise test_size." if table.in_test_file is None else "Name another file in data.test."
        raise UserError(f"The test set has only one class, so no model can be evaluated on it. {fix}")
    return split


def _check_class_sizes(task: Task, structure: Structure, folds: int, test_size: float) -> None:
    needed = int(np.ceil(folds / (1 - test_size) - 1e-9))
    if structure.strata is None:
        if structure.rows < 2 * needed:
            raise UserError(
                f"There are {structure.rows} rows, and {folds} folds need {2 * needed}. Lower folds, or add rows."
            )
        return
    counts = np.bincount(structure.strata, minlength=len(task.labels))
    small = [f"'{label}' has {count}" for label, count in zip(task.labels, counts, strict=True) if count < needed]
    if small:
        fix = "Lower folds, or add rows."
        if "data.merge_classes" in task.keys:
            fix = (
                "Merge classes with data.merge_classes='{NEW: [OLD, OLD]}', leave them out with "
                "data.drop_classes=[OLD], lower folds, or make two classes with data.positive=[LABEL,LABEL]."
            )
        uses = f"{folds} folds and the test set" if test_size else f"{folds} folds"
        raise UserError(f"Each class needs {needed} rows for {uses}, but {listing(small)}. {fix}")


def check_plan(dataset: Dataset, plan: Plan, balance: BalanceConfig) -> None:
    """Refuse a plan in which some fold has too few rows to fit or validate a model."""
    strata = dataset.structure.strata
    if strata is None:
        return
    smote = balance.method == "smote" and dataset.task.outcome.classes
    needed = balance.neighbours + 1 if smote else 1
    counts = np.min(
        [np.bincount(strata[fold.train], minlength=len(dataset.task.labels)) for fold in plan.folds], axis=0
    )
    if counts.min() < needed:
        who = "SMOTE" if smote else "A model"
        fix = "Use balance=oversample, lower balance.neighbours," if smote else "Lower folds,"
        raise UserError(
            f"{who} needs {needed} training rows of each class in every fold, but one fold has "
            f"{counts.min()} of '{dataset.task.labels[counts.argmin()]}'. {fix} or use more rows (search.sample)."
        )
    if not all(len(fold.valid) for fold in plan.folds):
        raise UserError("search.validation_sample leaves a fold with no rows. Raise it.")
