"""The declined applicants of `data.rejects` or `data.declined`. They have features, and never an outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..config import DataConfig
from ..display.formats import counted, share_text
from ..errors import UserError, listing
from ..prepare.row_metadata import RowMetadata
from ..scoring.columns import Column, find_column, read_columns
from .derived_features import Formulas
from .schema.categories import with_levels
from .schema.metadata_columns import MetadataColumns
from .sources.raw_table import read_source

# A feature marks the declined if one value fills nearly all their rows and few others, or many and no others.
_NEARLY_ALL, _FEW_OTHERS = 0.9, 0.5
_MANY = 0.25
_LEAST_ROWS = 20


@dataclass(frozen=True)
class DeclinedTable:
    """The declined applicants, in the columns of the accepted."""

    frame: pd.DataFrame  # a column that their file lacks is blank
    metadata: RowMetadata  # its weights add up to 1; an unknown gain or loss is NaN
    share: float  # of all applicants
    times: np.ndarray | None = None


def read_rejects(data: DataConfig, names: Sequence[str], formulas: Formulas, notes: list[str]) -> pd.DataFrame:
    """Return the rows of `data.rejects` that no exclusion leaves out, under the column names of the accepted."""
    source = replace(data, path=data.rejects, query=None, url=None, builtin=None, sheet=None)
    raw = read_source(source, wanted=names)
    labels = {name: label for name in names if (label := find_column(name, raw.frame.columns)) is not None}
    if 2 * len(labels) < min(len(names), raw.frame.shape[1]) or raw.frame.empty:
        raise UserError(
            f"data.rejects has {counted(len(raw.frame), 'row')}, and only {len(labels)} of the {len(names)} columns "
            f"of the accepted. Its columns are: {listing(raw.frame.columns, 10)}. Name another file, or rename them."
        )
    notes += [f"In data.rejects: {note}" for note in raw.request.notes]
    frame = pd.DataFrame({name: raw.frame[labels[name]] if name in labels else None for name in names})
    is_excluded = np.any([np.zeros(len(frame), dtype=bool), *formulas.excluded(frame).values()], axis=0)
    if is_excluded.any():
        notes.append(f"Left out {counted(int(is_excluded.sum()), 'row')} of data.rejects by data.exclude.")
    return frame[~is_excluded]


def declined_table(
    rows: pd.DataFrame, accepted: pd.DataFrame, data: DataConfig, columns: MetadataColumns, notes: list[str]
) -> DeclinedTable:
    """Read the metadata of the declined. `accepted` has all the other applicants, even those without an outcome."""
    if rows.empty:
        raise UserError("No row is a declined applicant. Check data.rejects, data.declined and data.exclude.")

    def values(name: str | float | None, frame: pd.DataFrame = rows) -> np.ndarray:
        return columns.readers[name].read(frame[name])[0] if isinstance(name, str) else np.full(len(frame), name, float)

    weight = values(columns.weight or 1.0)
    if np.isnan(weight).all():
        weight = np.ones(len(rows))
        notes += [f"The declined have no '{columns.weight}', so each counts once."] * (data.declined_share is None)
    elif not (weight >= 0).all() or not weight.any():
        raise UserError(f"'{columns.weight}' must be 0 or more for every declined applicant, or blank for all. Fix it.")
    share = data.declined_share or weight.sum() / (weight.sum() + np.nansum(values(columns.weight or 1.0, accepted)))
    known = [name for name in columns.protected if not np.isnan(values(name)).all()]
    metadata = replace(columns, weight=None, exposure=None, protected={name: columns.protected[name] for name in known})
    exposure = values(columns.exposure)
    profit = {"gain": exposure * values(columns.margin), "loss": exposure * values(columns.loss_rate)}
    read = replace(metadata, loss_rate=None, margin=None).read(rows)
    read = replace(read, weight=weight / weight.sum(), **profit if columns.exposure else {})
    notes.insert(
        0,
        f"The {len(rows):,} declined are taken as {share_text(share)} of the applicants. No outcome of theirs is used.",
    )
    return DeclinedTable(rows[weight > 0], read.take(weight > 0), float(share))


def marks_of_decline(columns: Sequence[Column], accepted: pd.DataFrame, declined: pd.DataFrame) -> dict[str, str]:
    """Return the features that the decision itself seems to have set, each with the evidence.

    An amount lent that is blank or 0 for the declined is one. A model would learn the old decision from it.
    """
    found = {}
    both = pd.concat([accepted, declined], ignore_index=True)
    for column in (one for one in columns if not one.words_of):
        values = np.nan_to_num(read_columns([with_levels(column, both)], both)[0][:, 0], nan=np.inf)
        ours, theirs = values[: len(accepted)], values[len(accepted) :]
        distinct, counts = np.unique(theirs, return_counts=True)
        value, share = distinct[counts.argmax()], counts.max() / len(theirs)
        usual = (ours == value).mean()
        is_mark = (share >= _NEARLY_ALL and usual <= _FEW_OTHERS) or (share >= _MANY and usual == 0)
        if is_mark and (counts.max() >= _LEAST_ROWS or (share == 1 and value == np.inf)):
            what = "blank" if value == np.inf else f"'{declined[column.name].iloc[int((theirs == value).argmax())]}'"
            found[column.name] = f"it is {what} for {share:.0%} of the declined and {usual:.0%} of the accepted"
    return found
