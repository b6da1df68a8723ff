"""Monitoring the champion on new rows."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ...composition import Composer
from ...config import MonitorLimits
from ...data.dataset import canonical_bytes, digest
from ...data.schema.metadata_columns import MetadataColumns
from ...export.pages import page_bytes
from ...tracking.runs.monitoring_runs import PAGE, log_monitoring, monitoring_history
from ...tracking.store.client import open_store
from ...tracking.store.provenance import monitored_data
from ...validation.monitoring import Baseline, assess
from ...validation.monitoring.diagnosis import diagnose
from ..common.arguments import Rows, Settings
from ..common.deciding_model import decided_by
from ..common.destination import Destination
from ..common.later_request import LaterRequest, data_keys_and_limits
from ..common.later_rows import read_later_rows
from ..common.resolver import ResolvedModel, readable_champion, resolve_model
from ..common.row_source import bad_input_as_user_error
from ..common.scored_rows import out_of_fold
from .blocks import monitoring_blocks
from .commands import Commands
from .report import MonitoringReport
from .result import OUTPUT_FORMATS, MonitoringResult
from .run_labels import run_labels


def monitor(
    name: str,
    rows: Rows | None = None,
    *,
    by: str | None = None,
    model: str | None = None,
    version: int | None = None,
    output: str | Path | None = None,
    settings: Settings = None,
    config_dir: str | Path | None = None,
) -> MonitoringResult:
    """Check the champion on new applicants, and log the result as a run. A failed check raises nothing.

    Args:
        name: The data's name.
        rows: The new applicants, with outcomes if they are known, as a data frame or a file's path.
        by: "COLUMN", "COLUMN:month" or "COLUMN:quarter", to also check each period.
        model: The label or family of a search to check, at its own cut-off, in place of the champion.
        version: A registered version to check, in place of the champion.
        output: A file for the page (.html), or for a workbook of its tables (.xlsx).
        settings: Limits, as in `{"monitor.max_psi": 0.2}`, and the `data.` keys that describe the file.
        config_dir: A folder with your limits.yaml, in addition to ./conf.
    """
    data_keys, overrides = data_keys_and_limits(settings)
    limits = Composer(config_dir).limits(overrides)
    request = LaterRequest.from_arguments(rows, by, data_keys)
    destination = None if output is None else Destination(output, OUTPUT_FORMATS, request.source.path)
    commands = Commands(name, request, data_keys or {}, overrides, config_dir, limits.gates, model, version)
    with open_store() as store, bad_input_as_user_error():
        result = _monitor(name, resolve_model(store, name, model=model, version=version), commands, limits.monitor)
    if destination:
        result._write(destination)
    return replace(result, _written=output)


def _monitor(name: str, resolved: ResolvedModel, commands: Commands, limits: MonitorLimits) -> MonitoringResult:
    request = commands.request
    search, source = resolved.search, request.source
    champion = readable_champion(name, resolved)
    is_champion = champion is not None and champion.version.number == resolved.version
    evaluated = replace(search.evaluated_model(), model=resolved.model)
    metadata_columns = MetadataColumns.from_dict(search.summary.metadata_columns).for_monitoring()
    deciding = decided_by(champion, resolved.model)
    rows = read_later_rows(request, evaluated, metadata_columns, {}, deciding).as_selected()
    baseline = Baseline.for_rows(evaluated, search.reference_distributions(), rows)
    result = assess(evaluated, baseline, rows, limits)
    diagnosis, recalibration = diagnose(evaluated, baseline, rows, result, limits), None
    if not is_champion:  # only the champion can be recalibrated
        diagnosis = replace(diagnosis, proposal=None)
    if diagnosis.proposal:
        recalibration = commands.recalibration(diagnosis, resolved.model.policy, out_of_fold(search, resolved.model))
    report = MonitoringReport(
        name=name,
        source=source.name,
        day=datetime.now(UTC).date(),
        version=resolved.version,
        summary=search.summary,
        recalibration=resolved.model.policy.recalibration,
        result=result,
        diagnosis=diagnosis,
        notes=source.notes + result.notes,
        history=monitoring_history(search),
        commands=commands,
        recalibration_command=recalibration,
    )
    page = page_bytes(report.title, monitoring_blocks(report), PAGE)
    data_hash = digest(canonical_bytes(rows.coded))
    data = monitored_data(source.path or source.name, data_hash, resolved.model.inputs, result.rows)
    params = {"version": report.version or "none"} | ({"by": request.by} if request.by else {})
    run_id = log_monitoring(search, result, diagnosis, labels=run_labels(report), params=params, data=data, page=page)
    return MonitoringResult(run_id, report)
