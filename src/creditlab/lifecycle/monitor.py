"""Monitoring the champion on a file of new rows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..config import MonitorLimits
from ..data.target import TargetReader
from ..errors import UserError
from ..report.monitoring_page import monitoring_page
from ..scoring.columns import find_column, read_columns
from ..tracking.monitoring_runs import log_monitoring
from ..validation.monitoring import Monitoring, NewRows, assess
from .champion import Champion


@dataclass(frozen=True)
class Monitored:
    result: Monitoring
    page: str
    run_id: str


def monitor(champion: Champion, source: Path, limits: MonitorLimits) -> Monitored:
    """Assess the file, and log the result as a run."""
    search, version = champion.search, champion.version.number
    result = assess_file(champion, source, limits)
    page = monitoring_page(result, search.summary, version, source.name)
    return Monitored(result, page, log_monitoring(search, version, result, source.name, page))


def assess_file(champion: Champion, source: Path, limits: MonitorLimits) -> Monitoring:
    search = champion.search
    return assess(champion.model, search.summary, search.frozen(), _read(champion, source), limits)


def _read(champion: Champion, source: Path) -> NewRows:
    target = TargetReader.from_plain(champion.search.summary.target)
    parts = []
    for rows in champion.read(source):
        if len(rows):
            has_outcomes = all(find_column(name, rows.columns) is not None for name in target.names)
            outcomes = target.read(rows) if has_outcomes else (np.empty(0), np.zeros(len(rows), dtype=bool))
            parts.append((read_columns(champion.model.columns, rows)[0], *outcomes))
    if not parts:
        raise UserError(f"'{source}' has a header but no rows.")
    return NewRows(*map(np.concatenate, zip(*parts, strict=True)))
