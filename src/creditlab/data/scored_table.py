"""Loading a table that has been scored already, by anyone. It needs an outcome and scores, and no features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..config import Config, DataConfig
from ..display.formats import counted
from ..errors import UserError, unknown
from ..invocation import option
from ..prepare.row_metadata import RowMetadata
from ..scoring.columns import Column, find_column
from ..scoring.values import is_percent
from ..tasks import Task
from .checks.labels import doubts_on_class
from .later.judgement import LaterFacts, judge_outcomes
from .later.maturity import rarer_rate
from .later.periods import PeriodRule, Periods
from .schema.categories import learn_levels
from .schema.learn_columns import learn_marks, summarise_columns
from .schema.metadata_columns import MetadataColumns
from .schema.roles import columns_with_roles, with_exact_names
from .schema.target import learn_target
from .schema.weights import at_base_rate
from .sources.policy_tables import MOST_GRADES
from .sources.raw_table import read_source, source_name
from .table import customer_codes


@dataclass(frozen=True)
class ScoreColumns:
    """The names of the columns that a validation reads, besides those of the `data.` keys."""

    pds: Sequence[str]
    scores: Sequence[str]
    grade: str | None = None
    by: str | None = None
    segment: str | None = None
    fractions: Sequence[str] = ()  # predictions of an outcome from 0 to 1, in place of PDs and scores


@dataclass(frozen=True)
class ScoredTable:
    """The rows that have every score. Each array has one entry for each row."""

    name: str
    target: str
    y: np.ndarray  # -1 where the outcome is unknown, or its period is incomplete
    metadata: RowMetadata  # its groups are the customers
    values: dict[str, np.ndarray]  # of each PD and score, under the name that was given
    grades: np.ndarray | None  # as text
    ids: np.ndarray | None
    periods: Periods | None
    segments: dict[str, np.ndarray]  # by column, as text
    notes: list[str]


def load_scored_table(config: Config, frame: pd.DataFrame | None, asked: ScoreColumns) -> ScoredTable:
    raw = read_source(config.data, frame)
    frame, notes = raw.frame, raw.request.notes
    data = with_exact_names(config.data, list(frame.columns))
    given = [*asked.pds, *asked.scores, *asked.fractions, *filter(None, (asked.grade, asked.segment))]
    exact = {name: str(find_column(name, frame.columns) or "") for name in given}
    for name in given:
        if not exact[name]:
            raise unknown("column", name, frame.columns)
        if exact[name] == data.target:
            raise UserError(f"'{name}' is the outcome, so it cannot have another role. Name another column.")
    summaries = summarise_columns(frame, list(dict.fromkeys([*columns_with_roles(data), *exact.values()])), data)
    marks = learn_marks(summaries, data, raw.request.separator)
    task, target = learn_target(
        frame, replace(config, data=replace(data, task="fraction" if asked.fractions else "binary")), marks
    )
    if not asked.fractions:
        _require_bad_class(task, data)
        notes.append(f"'{task.labels[1]}' in '{data.target}' counts as a default. To change that, give data.positive.")

    def numbers(name: str) -> np.ndarray:
        if exact[name] not in marks:
            raise UserError(f"'{name}' does not hold numbers. Give a column of letters in {option('grade')}.")
        cells = frame[exact[name]]
        column = Column(exact[name], nominal=False, missing=summaries[exact[name]].missing, decimal=marks[exact[name]])
        has_percents = not pd.api.types.is_numeric_dtype(cells) and cells.dropna().map(is_percent).any()
        return (replace(column, hundred_percent=1) if has_percents else column).read(cells)[0]

    def texts(name: str) -> np.ndarray:
        column = learn_levels(name, frame[exact[name]], summaries[exact[name]].missing)
        if len(column.levels) > MOST_GRADES:
            raise UserError(f"'{name}' has {len(column.levels):,} values, and the limit is {MOST_GRADES}. Group them.")
        return np.array([*column.levels, "(missing)"])[
            np.nan_to_num(column.read(frame[exact[name]])[0], nan=-1).astype(int)
        ]

    values = {name: numbers(name) for name in (*asked.pds, *asked.scores, *asked.fractions)}
    for name in (*asked.pds, *asked.fractions):
        if (wrong := values[name][(values[name] < 0) | (values[name] > 1)]).size:
            other = "limit it to between 0 and 1" if asked.fractions else f"use {option('score')}"
            raise UserError(
                f"'{name}' holds {wrong[0]:g}, which is no {'fraction' if asked.fractions else 'probability'}. "
                f"Divide a percentage by 100, or {other}."
            )
    outcomes, known = target.read(frame)
    y = np.full(len(frame), -1, outcomes.dtype)
    y[known] = outcomes
    metadata = MetadataColumns.learn(frame, data, summaries, marks).read(frame)
    rule = PeriodRule(asked.by, data.day_first) if asked.by else None
    periods = rule.read(rule.cells(frame)) if rule else None
    judgement = judge_outcomes(
        source_name(data),
        np.isnan(target.column.read(frame[data.target])[0]),
        LaterFacts(mature=data.mature),
        rarer_rate=rarer_rate(task.strata(outcomes), metadata.take(known).weight),
        periods=periods,
        decisions=None,
        periods_option=f"{option('by')} a date",
    )
    y[~judgement.mature] = -1
    weight = np.ones(len(y)) if metadata.weight is None else metadata.weight.copy()
    if data.base_rate is not None:
        weight[y >= 0] = at_base_rate(y[y >= 0], weight[y >= 0], data.base_rate)
    ids, groups = (
        customer_codes(frame[name], summaries[name].missing) if name else None for name in (data.id, data.group)
    )
    is_scored = ~np.isnan(list(values.values())).any(axis=0)
    kept = is_scored & (weight > 0)
    if not is_scored.all():
        lost = counted(int((y[~is_scored] > 0).sum()), "outcome" if asked.fractions else "default")
        lost += " above 0" if asked.fractions else ""
        notes.append(f"Left out {counted(int((~is_scored).sum()), 'row')} without a score, with {lost}.")
    if len(np.unique(y[kept & (y >= 0)])) < 2:
        needed = "different outcomes" if asked.fractions else "both good and bad outcomes"
        raise UserError(f"The scored rows need {needed}. Check the outcome and the scores.")
    metadata = replace(metadata, weight=weight / weight[kept].mean(), groups=ids if groups is None else groups)
    segments = {asked.segment: texts(asked.segment)} if asked.segment else {}
    return ScoredTable(
        name=source_name(data),
        target=str(data.target),
        y=y[kept],
        metadata=metadata.take(kept),
        values={name: column[kept] for name, column in values.items()},
        grades=texts(asked.grade)[kept] if asked.grade else None,
        ids=None if ids is None else ids[kept],
        periods=periods.take(kept) if periods else None,
        segments={name: column[kept] for name, column in (segments | dict(metadata.protected)).items()},
        notes=[*notes, *judgement.notes],
    )


def _require_bad_class(task: Task, data: DataConfig) -> None:
    for doubt in doubts_on_class(task, data, str(data.target)):
        raise UserError(doubt.message)
    if not task.is_pd:
        raise UserError("A validation needs the bad outcome in data.positive. Remove data.positive_is=good.")
