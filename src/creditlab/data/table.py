"""From a file or a data frame to the rows that have a target, with the kind of each column."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..config import Config, DataConfig
from ..errors import UserError, listing, unknown
from ..scoring.columns import Column, find_column
from ..scoring.values import level_key
from ..tasks import Task
from .builtin import load_builtin
from .dates import read_dates
from .decimals import decimal_marks
from .files import Request, read_file
from .files.grid import column_names
from .kinds import USED, Cells, Kind, Role, holds_numbers, infer_kind, survey
from .limits import check_shape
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
    request = Request(
        wanted=[config.data.target or ""],
        sheet=config.data.sheet,
        separator=config.data.separator,
        encoding=config.data.encoding,
    )
    if frame is None:
        frame = _source(config.data, request)
    else:
        frame = frame.set_axis(column_names(list(frame.columns), request), axis=1)
    frame = frame.reset_index(drop=True)
    check_shape(*frame.shape)
    data = _with_exact_names(config.data, list(frame.columns))
    if frame.empty:
        raise UserError("The table has a header but no rows.")

    surveys = {
        name: survey(frame[name], data.missing, data.not_missing)
        for name in frame.columns
        if name not in data.drop or name in _roles(data)
    }
    numbers = {
        name: cells.sample
        for name, cells in surveys.items()
        if name in data.numeric or (name not in data.nominal and holds_numbers(cells))
    }
    marks = dict.fromkeys(numbers, data.decimal) if data.decimal else decimal_marks(numbers, request.separator)
    task, target = learn_target(frame, replace(config, data=data), marks)
    y, known = target.read(frame)
    left_out = int((~known).sum())
    if left_out:
        request.notes.append(f"Left out {left_out:,} row(s) with no target, or with a label that was not asked for.")
        frame = frame[known]
        surveys = {name: survey(frame[name], data.missing, data.not_missing) for name in surveys}

    kinds = [_kind(name, surveys.get(name), marks.get(name), data) for name in frame.columns]
    columns = [
        Column(
            kind.name,
            nominal=kind.kind == "nominal",
            missing=surveys[kind.name].missing,
            decimal=marks.get(kind.name, "."),
        )
        for kind in kinds
        if kind.kind in USED
    ]
    if not columns:
        reasons = listing(f"{kind.name} ({kind.kind})" for kind in kinds)
        raise UserError(f"No column is left to predict from: {reasons}. Keep one with data.numeric or data.nominal.")
    groups = customer_codes(frame[data.group], surveys[data.group].missing) if data.group else None
    times = _times(frame, data, surveys, marks) if data.time else None
    return Table(
        name=_name(data),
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


def _source(data: DataConfig, request: Request) -> pd.DataFrame:
    if data.builtin and data.path:
        raise UserError(f"data.path does not go with data={data.builtin}. Add data=file to read your own file.")
    if data.builtin:
        return load_builtin(data.builtin)
    if not data.path:
        raise UserError("data=file needs data.path=FILE and data.target=COLUMN.")
    return read_file(Path(data.path).expanduser(), request)


def _name(data: DataConfig) -> str:
    if data.name is not None:
        if not data.name.strip() or re.search(r"[/:]", data.name):
            raise UserError(f"data.name='{data.name}' cannot name a model. Choose a name without / or :.")
        return data.name
    return Path(re.sub(r"(?i)\.(gz|zip)$", "", data.path or "data")).stem.replace(":", "_")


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


def _kind(name: str, cells: Cells | None, mark: str | None, data: DataConfig) -> Kind:
    if key := _roles(data).get(name):
        return Kind(name, _ROLES[key], f"it is data.{key}")
    if cells is None:
        return Kind(name, "dropped", "it is in data.drop")
    if name in data.nominal or name in data.numeric:
        return Kind(name, "nominal" if name in data.nominal else "number")
    return infer_kind(cells, mark)


def _times(frame: pd.DataFrame, data: DataConfig, surveys: dict[str, Cells], marks: dict[str, str]) -> np.ndarray:
    name = str(data.time)
    if name not in frame.columns:
        return np.arange(len(frame), dtype=float)
    if name in marks:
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
