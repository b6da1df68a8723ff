"""Loading a file or a data frame as a table: the rows that have a target, and the kind of each column."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..config import Config, DataConfig
from ..display.formats import counted
from ..errors import UserError, listing
from ..prepare.row_metadata import RowMetadata
from ..scoring.columns import Column, raw_names
from ..scoring.values import level_key
from ..tasks import Task
from .declined import DeclinedTable, declined_table, marks_of_decline, read_rejects
from .derived_features import Formulas, derived_kind, learn_formulas, rows_where, with_derived
from .later.maturity import rarer_rate
from .later.sampling import TrainingSampling
from .schema.folds import GivenFolds, read_folds
from .schema.kinds import USED, Kind
from .schema.learn_columns import Marks, Summaries, learn_kind, learn_marks, model_columns, summarise_columns
from .schema.metadata_columns import MetadataColumns
from .schema.period_rows import rows_at_risk
from .schema.roles import columns_with_roles, with_exact_names
from .schema.target import TargetReader, learn_target
from .schema.times import Times, read_times
from .schema.weights import at_base_rate
from .sources.raw_table import read_source, source_name
from .sources.test_file import read_test_file
from .waterfall import Provenance, trace_rows


@dataclass(frozen=True)
class ModellingTable:
    """The rows that have a target. `frame`, `y`, `metadata` and `times` hold the same rows in the same order."""

    name: str
    data: DataConfig  # with columns named as in the frame
    frame: pd.DataFrame  # raw cells, then derived columns; the index is the position in its file as read
    kinds: list[Kind]  # one for each column of the frame
    columns: list[Column]  # those that models use; their categories are not learned yet
    orders: dict[str, list[str]]  # the categories of each ordinal column, in order
    task: Task
    target: TargetReader
    y: np.ndarray  # (rows,) class codes or amounts; for survival (rows, 2), time and event
    metadata_columns: MetadataColumns
    metadata: RowMetadata  # its weights are not scaled yet
    times: Times | None
    folds: GivenFolds | None
    in_test_file: np.ndarray | None  # (rows,) with data.test, the mask of its rows, which come last
    notes: list[str]  # what was skipped, renamed or left out
    provenance: Provenance
    declined: DeclinedTable | None


def load_table(config: Config, frame: pd.DataFrame | None = None) -> ModellingTable:
    """Read the data, decide the task and each column's kind, and append the rows of `data.test`."""
    raw = read_source(config.data, frame)
    frame, notes = raw.frame, raw.request.notes
    try:
        data = with_exact_names(config.data, list(frame.columns))
    except UserError as error:
        # A wrong encoding or header row may be the reason why a name was not found.
        raise UserError(" ".join([str(error), *notes])) from None
    if frame.empty:
        raise UserError("The table has a header but no rows. Check the file or the query.")

    roles = columns_with_roles(data)
    read = [name for name in frame.columns if name not in data.drop or name in roles or name == data.exposure]
    summaries = summarise_columns(frame, read, data)
    marks = learn_marks(summaries, data, raw.request.separator)
    formulas = learn_formulas(frame, data, marks, raw.request)
    derived, excluded = formulas.derived, formulas.excluded(frame)
    if excluded:
        frame = _without_excluded(frame, excluded, "the table")
    steps = {f"{label}: {data.exclude[label]}": rows for label, rows in excluded.items()}
    rejects = read_rejects(data, list(frame.columns), formulas, notes) if data.rejects else None
    if formulas.declined:
        steps[f"declined: {data.declined}"] = rows_where(raw.frame, formulas.declined)
        is_declined = rows_where(frame, formulas.declined)
        if is_declined.all():
            raise UserError("data.declined is true in every row. Give the condition that marks the declined.")
        rejects, frame = frame[is_declined], frame[~is_declined]
    accepted = frame
    task, target = learn_target(frame, replace(config, data=data), marks)
    if target.loan and not data.group:
        data = replace(data, group=target.loan)
    provenance = trace_rows(raw.frame, data, task, target, marks, steps, notes)
    y, known = target.read(frame)
    if not known.all():
        notes.append(
            f"Left out {counted(int((~known).sum()), 'row')} whose target is missing or in none of the classes."
        )
        frame = frame[known]
    frame, y = _until_exit(frame, y, target, notes)
    if len(frame) < len(raw.frame):
        summaries = summarise_columns(frame, summaries, data)

    kinds = [roles.get(name) or learn_kind(name, summaries, marks, data) for name in frame.columns]
    columns = model_columns(kinds, summaries, marks, raw.request.labels)
    frame = with_derived(frame, derived)
    for column in derived:
        kinds.append(derived_kind(column, frame[column.name], data))
        columns += [column] if kinds[-1].kind in USED else []
    if rejects is not None:
        rejects = with_derived(rejects, derived)
        kinds, columns = _without_marks_of_decline(kinds, columns, frame, rejects, data, notes)
    columns += [column for column in target.columns if column.name == task.outcome.age]
    if not columns:
        reasons = listing(f"{kind.name} ({kind.kind})" for kind in kinds)
        raise UserError(f"No column can be used as a feature: {reasons}. Keep one with data.numeric or data.nominal.")
    metadata_columns = MetadataColumns.learn(frame, data, summaries, marks)
    orders = _orders(frame, data, columns)
    declined = None if rejects is None else declined_table(rejects, accepted, data, metadata_columns, notes)
    if declined and data.time in declined.frame and declined.frame[data.time].notna().all():
        declined = replace(declined, times=_declined_times(declined.frame, frame, data, summaries, marks))

    # The test file is added only now, so that nothing is learned from it.
    in_test_file = None
    if data.test:
        later, y_later = _test_rows(data, frame, task, y, target, columns, formulas, metadata_columns, notes)
        later, y_later = _until_exit(*_with_formulas(later, y_later, formulas, notes), target, notes)
        in_test_file = np.arange(len(y) + len(y_later)) >= len(y)
        frame, y = pd.concat([frame, later]), np.concatenate([y, y_later])
    metadata = metadata_columns.read(frame)
    if metadata.weight is not None and not metadata.weight.all():
        kept = metadata.weight > 0
        if not kept.any():
            raise UserError(f"Every weight in '{data.weight}' is 0. Name another column in data.weight.")
        notes.append(f"Left out {counted(int((~kept).sum()), 'row')} with a weight of 0.")
        frame, y, metadata = frame[kept], y[kept], metadata.take(kept)
        in_test_file = None if in_test_file is None else in_test_file[kept]
    if data.group:
        metadata = replace(metadata, groups=customer_codes(frame[data.group], summaries[data.group].missing))
    folds = None
    if data.fold:
        needs_none = np.zeros(len(y), dtype=bool) if in_test_file is None else in_test_file
        folds = read_folds(frame[data.fold], summaries[data.fold].missing, metadata.groups, needs_none)
    return ModellingTable(
        name=source_name(data),
        data=data,
        frame=frame,
        kinds=kinds,
        columns=columns,
        orders=orders,
        task=task,
        target=target,
        y=y,
        metadata_columns=metadata_columns,
        metadata=metadata,
        times=read_times(frame, data, summaries, marks) if data.time else None,
        folds=folds,
        in_test_file=in_test_file,
        notes=notes,
        provenance=provenance,
        declined=declined,
    )


def _without_excluded(frame: pd.DataFrame, excluded: dict[str, np.ndarray], name: str) -> pd.DataFrame:
    kept = ~np.any(list(excluded.values()), axis=0)
    if not kept.any():
        counts = listing(f"'{label}' leaves out {int(rows.sum()):,}" for label, rows in excluded.items())
        raise UserError(f"data.exclude leaves no row of {name}: {counts}. A condition names the rows to leave out.")
    return frame[kept]


def _until_exit(
    frame: pd.DataFrame, y: np.ndarray, target: TargetReader, notes: list[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Leave out the rows of a loan-period table that follow a loan's exit."""
    if not (target.loan and target.time):
        return frame, y
    kept = rows_at_risk(frame[target.loan], target.time.read(frame[target.time.name])[0], y[:, 1], notes)
    return frame[kept], y[kept]


def _with_formulas(
    later: pd.DataFrame, y: np.ndarray, formulas: Formulas, notes: list[str]
) -> tuple[pd.DataFrame, np.ndarray]:
    """Apply the exclusions to the rows of `data.test`, and add the derived columns."""
    if formulas.exclusions:
        kept = _without_excluded(later, formulas.excluded(later), "data.test")
        notes.append(f"Left out {counted(len(later) - len(kept), 'row')} of data.test by data.exclude.")
        later, y = kept, y[later.index.isin(kept.index)]
    return with_derived(later, formulas.derived), y


def _without_marks_of_decline(
    kinds: list[Kind],
    columns: list[Column],
    accepted: pd.DataFrame,
    declined: pd.DataFrame,
    data: DataConfig,
    notes: list[str],
) -> tuple[list[Kind], list[Column]]:
    """Leave out the features that the old decision set, unless the user has named them as features."""
    free = [column for column in columns if column.name not in (*data.numeric, *data.nominal)]
    marks = marks_of_decline(free, accepted, declined) if len(declined) else {}
    notes += [
        f"Left out '{name}', because {why}. If it is known before the decision, add it to data.numeric or data.nominal."
        for name, why in marks.items()
    ]
    kinds = [Kind(one.name, "set by the decision", marks[one.name]) if one.name in marks else one for one in kinds]
    return kinds, [column for column in columns if column.input_name not in marks]


def _declined_times(
    declined: pd.DataFrame, accepted: pd.DataFrame, data: DataConfig, summaries: Summaries, marks: Marks
) -> np.ndarray:
    """Read the times of the declined beside those of the accepted, which may settle the order of day and month."""
    name = str(data.time)
    return read_times(pd.concat([declined[[name]], accepted[[name]]]), data, summaries, marks).values[: len(declined)]


def _test_rows(
    data: DataConfig,
    frame: pd.DataFrame,
    task: Task,
    y: np.ndarray,
    target: TargetReader,
    columns: list[Column],
    formulas: Formulas,
    metadata_columns: MetadataColumns,
    notes: list[str],
) -> tuple[pd.DataFrame, np.ndarray]:
    names = [*raw_names([*columns, *formulas.columns]), *metadata_columns.readers, data.time, target.loan]
    needed = [name for name in dict.fromkeys(names) if name in frame.columns and name not in (None, data.weight)]
    classes, own_weight = task.strata(y), metadata_columns.read(frame).weight
    weight = own_weight if data.base_rate is None else at_base_rate(y, own_weight, data.base_rate)
    rate = rarer_rate(classes, weight)
    later, y_later, its_notes = read_test_file(
        data, target, list(map(str, needed)), list(frame.columns), rate, formulas.declined
    )
    has_weights = data.weight in later.columns
    sampling = TrainingSampling.from_rows(classes, weight, data.weight, data.base_rate is not None)
    notes += filter(None, [*its_notes, sampling.assumption(data.sampled, has_weights, "data.test")])
    if data.weight and not has_weights:
        # The factors of data.base_rate are applied later, to both files.
        by_class = TrainingSampling.from_rows(classes, own_weight, data.weight, False).class_weights
        as_sampled = by_class[task.strata(y_later)] if data.sampled and by_class is not None else 1.0
        later = later.assign(**{data.weight: as_sampled})
    return later, y_later


def _orders(frame: pd.DataFrame, data: DataConfig, columns: list[Column]) -> dict[str, list[str]]:
    """Return the order of each ordinal column's categories, from `data.ordinal` or else from its dtype."""
    orders = {}
    for column in columns:
        dtype = frame[column.input_name].dtype
        if column.name in data.ordinal:
            orders[column.name] = [str(level) for level in data.ordinal[column.name]]
        elif column.nominal and isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
            orders[column.name] = [str(level) for level in dtype.categories]
    return orders


def customer_codes(cells: pd.Series, missing: list[str]) -> np.ndarray:
    """Return a number for each row's customer. A row with a missing customer gets a number of its own."""
    positions, distinct = pd.factorize(cells)
    keys = pd.Series([level_key(value) for value in distinct], dtype=object)
    codes = np.append(pd.factorize(keys.mask(keys.isin(missing)))[0], -1)[positions]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)
