"""From a file or a data frame to the rows that have a target, with the kind of each column."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..config import Config, DataConfig
from ..errors import UserError, listing, unknown
from ..scoring.columns import Column, find_column
from ..scoring.values import level_key
from ..tasks import Task
from .dates import is_compact_date, read_dates
from .kinds import Kind, Role
from .learn_columns import Marks, Surveys, learn_kind, learn_marks, model_columns, survey_columns
from .sources import read_source, source_name
from .target import TargetReader, learn_target

ROW_ORDER = "row_order"  # as data.time, where no column has this name
# Each key of `data` that gives a column a role. A column with two has the first.
_ROLES: dict[str, Role] = {"target": "target", "event_time": "event time", "id": "id", "group": "group", "time": "time"}


@dataclass(frozen=True)
class Table:
    """The rows that have a target. `frame`, `y`, `groups` and `times` hold the same rows in the same order."""

    name: str
    data: DataConfig  # with columns named as in the frame
    frame: pd.DataFrame  # raw cells; the index is the position in the data as read
    kinds: list[Kind]  # one for each column of the frame
    columns: list[Column]  # those that models use; nominal ones have no levels yet
    task: Task
    target: TargetReader
    y: np.ndarray  # (rows,) class codes or amounts; for survival (rows, 2), time and event
    groups: np.ndarray | None  # (rows,) customer codes
    times: np.ndarray | None  # (rows,) numbers that put the rows in time order
    notes: list[str]  # what was skipped, renamed or left out


def load_table(config: Config, frame: pd.DataFrame | None = None) -> Table:
    raw = read_source(config.data, frame)
    frame, request = raw.frame, raw.request
    try:
        data = _with_exact_names(config.data, list(frame.columns))
    except UserError as error:
        # How the file was read may be why a name is not in it.
        raise UserError(" ".join([str(error), *request.notes])) from None
    if frame.empty:
        raise UserError("The table has a header but no rows.")

    roles = _roles(data)
    surveys = survey_columns(frame, [name for name in frame.columns if name not in data.drop or name in roles], data)
    marks = learn_marks(surveys, data, request.separator)
    task, target = learn_target(frame, replace(config, data=data), marks)
    y, known = target.read(frame)
    left_out = int((~known).sum())
    if left_out:
        request.notes.append(f"Left out {left_out:,} row(s) with no target, or with a label that was not asked for.")
        frame = frame[known]
        surveys = survey_columns(frame, surveys, data)

    kinds = [
        Kind(name, _ROLES[roles[name]], f"it is data.{roles[name]}")
        if name in roles
        else learn_kind(name, surveys, marks, data)
        for name in frame.columns
    ]
    columns = model_columns(kinds, surveys, marks, request.labels)
    if not columns:
        reasons = listing(f"{kind.name} ({kind.kind})" for kind in kinds)
        raise UserError(f"No column is left to predict from: {reasons}. Keep one with data.numeric or data.nominal.")
    groups = customer_codes(frame[data.group], surveys[data.group].missing) if data.group else None
    times = _times(frame, data, surveys, marks) if data.time else None
    return Table(
        name=source_name(data),
        data=data,
        frame=frame,
        kinds=kinds,
        columns=columns,
        task=task,
        target=target,
        y=y,
        groups=groups,
        times=times,
        notes=request.notes,
    )


def customer_codes(cells: pd.Series, missing: list[str]) -> np.ndarray:
    """A number for each customer; a row without one is a customer of its own."""
    positions, distinct = pd.factorize(cells)
    keys = pd.Series([level_key(value) for value in distinct], dtype=object)
    codes = np.append(pd.factorize(keys.mask(keys.isin(missing)))[0], -1)[positions]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def _roles(data: DataConfig) -> dict[str, str]:
    """For each column with a role, the key that gives it."""
    return {getattr(data, key): key for key in reversed(_ROLES) if getattr(data, key)}


def _with_exact_names(data: DataConfig, names: list[str]) -> DataConfig:
    def exact(key: str, given: str) -> str:
        found = find_column(given, names) or next((n for n in names if _squeezed(n) == _squeezed(given)), None)
        if found is None and (key, given) != ("time", ROW_ORDER):
            raise unknown(f"column in data.{key}", given, names)
        return str(found or given)

    if not data.target:
        raise UserError(f"Name the column to predict with data.target. Choose from: {listing(names)}.")
    single = {key: exact(key, getattr(data, key)) for key in _ROLES if getattr(data, key)}
    several = {key: [exact(key, name) for name in getattr(data, key)] for key in ("drop", "nominal", "numeric")}
    both = set(several["nominal"]) & set(several["numeric"])
    if both:
        raise UserError(f"'{both.pop()}' is in both data.nominal and data.numeric. Remove it from one.")
    return replace(data, **single, **several)  # type: ignore[arg-type]


def _squeezed(name: str) -> str:
    return "".join(name.casefold().split())


def _times(frame: pd.DataFrame, data: DataConfig, surveys: Surveys, marks: Marks) -> np.ndarray:
    name = str(data.time)
    if name not in frame.columns:
        return np.arange(len(frame), dtype=float)
    if name in marks and not all(map(is_compact_date, surveys[name].sample)):
        column = Column(name, nominal=False, missing=surveys[name].missing, decimal=marks[name])
        times, _ = column.read(frame[name])
    else:
        times = read_dates(frame[name], data.day_first)
    lost = np.isnan(times)
    if lost.any():
        raise UserError(
            f"{lost.sum():,} rows have no date or number in data.time='{name}'; the first is data row "
            f"{frame.index[lost][0] + 1}, with '{frame[name][lost].iloc[0]}'. Mend or remove them."
        )
    return times
