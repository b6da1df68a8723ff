"""Monitoring the champion on new rows."""

from dataclasses import dataclass, replace

from ...config import MonitorLimits
from ...data.dataset import canonical_bytes, digest
from ...data.later.periods import PeriodRule
from ...data.schema.metadata_columns import MetadataColumns
from ...errors import Refused
from ...tracking.registry.champion import Champion
from ...tracking.runs.monitoring_runs import log_monitoring, monitoring_history
from ...tracking.store.provenance import monitored_data
from ...validation.monitoring import assess
from ...validation.monitoring.diagnosis import diagnose
from ..common.later_rows import read_later_rows
from ..common.row_source import RowSource
from .page import monitoring_page
from .report import MonitoringReport
from .text import look_at, monitoring_verdict


@dataclass(frozen=True)
class Monitored:
    report: MonitoringReport
    page: str
    run_id: str

    def raise_if_failed(self) -> None:
        result = self.report.result
        if not result.passed:
            raise Refused(f"{monitoring_verdict(result)} {look_at(result)}".strip())


def monitor(champion: Champion, source: RowSource, limits: MonitorLimits, by: PeriodRule | None = None) -> Monitored:
    """Assess the rows, and log the result as a run."""
    search, frozen = champion.search, champion.search.reference_distributions()
    candidate = replace(search.evaluated_model(), model=champion.model)
    metadata_columns = MetadataColumns.from_dict(search.summary.metadata_columns).for_monitoring()
    rows = read_later_rows(source, candidate, metadata_columns, {}, by)
    result = assess(candidate, frozen, rows, limits)
    report = MonitoringReport(
        name=champion.registry.name,
        source=source.name,
        version=champion.version.number,
        summary=search.summary,
        recalibration=champion.model.policy.recalibration,
        result=result,
        diagnosis=diagnose(candidate, frozen, rows, result),
        history=monitoring_history(search),
    )
    page = monitoring_page(report)
    data_hash = digest(canonical_bytes(rows.coded))
    data = monitored_data(source.path or source.name, data_hash, champion.model.inputs, result.rows)
    params = {"version": report.version} | ({"by": by.by} if by else {})
    run_id = log_monitoring(search, result, report.diagnosis, params=params, data=data, page=page)
    return Monitored(report, page, run_id)
