"""Monitoring the champion on new rows."""

from dataclasses import dataclass, replace

from ..config import MonitorLimits
from ..data.dataset import canonical_bytes, digest
from ..data.side_columns import SideColumns
from ..report.monitoring_page import monitoring_page
from ..tracking.monitoring_runs import log_monitoring
from ..tracking.provenance import monitored_data
from ..validation.monitoring import Monitoring, assess
from .champion import Champion
from .later_rows import read_later_rows
from .new_rows import RowSource


@dataclass(frozen=True)
class Monitored:
    result: Monitoring
    page: str
    run_id: str


def monitor(champion: Champion, source: RowSource, limits: MonitorLimits) -> Monitored:
    """Assess the rows, and log the result as a run."""
    search, version = champion.search, champion.version.number
    candidate = replace(search.candidate(), model=champion.model)
    side_columns = SideColumns.from_plain(search.summary.side_columns).for_monitoring()
    rows = read_later_rows(source, candidate, side_columns, {})
    result = assess(candidate, search.frozen(), rows, limits)
    page = monitoring_page(result, search.summary, version, source.name)
    data_hash = digest(canonical_bytes(rows.coded))
    data = monitored_data(source.path or source.name, data_hash, champion.model.inputs, result.rows)
    return Monitored(result, page, log_monitoring(search, version, result, data, page))
