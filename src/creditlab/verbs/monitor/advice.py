"""What to do about a monitoring result."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from ...errors import listing
from ...validation.monitoring import SCORE
from ...validation.monitoring.results import LEVEL_CHECKS
from .report import MonitoringReport


@dataclass(frozen=True)
class Step:
    text: str
    command: str = ""


def advice(report: MonitoringReport) -> list[Step]:
    """In the order to take them: a fault in the data can cause every other failure."""
    result = report.result
    if result.failures:
        return [*_on_the_data(report), *_on_the_model(report), *_on_the_population(report)]
    if result.too_few_rows:
        return [Step(f"Monitor again with {result.rows_needed:,} rows or more.")]
    if result.outcomes is None or result.outcomes.not_judged:
        return [Step("Keep the model, and monitor these rows again when more of their outcomes are known.")]
    return [Step("Keep the model, and monitor the next rows.")]


def _columns(report: MonitoringReport, *checks: str) -> str:
    subjects = dict.fromkeys(reading.subject for reading in report.failures(*checks))
    return listing((f"'{subject}'" for subject in subjects if subject != SCORE), 5)


def _command(report: MonitoringReport, verb: str, *words: str) -> str:
    return shlex.join(["creditlab", verb, report.name, *words])


def _on_the_data(report: MonitoringReport) -> Iterator[Step]:
    if columns := _columns(report, "missing_change"):
        yield Step(f"Find out why the share of blanks in {columns} changed. A failed join or export is a usual cause.")
    if columns := _columns(report, "out_of_range"):
        yield Step(f"Check the unit of {columns}, and look for a new code for missing.")
    if columns := _columns(report, "unseen_share"):
        yield Step(
            f"Find out what the new levels of {columns} mean. If they are old ones renamed, map them back before "
            "scoring. If they are new business, the model knows nothing of its risk until it is developed again."
        )


def _on_the_model(report: MonitoringReport) -> Iterator[Step]:
    is_binary = report.result.decisions is not None
    if report.failures("performance_drop") or (report.failures(*LEVEL_CHECKS) and not is_binary):
        yield Step("If the data is sound, search again on recent rows and promote the winner.")
    elif report.failures(*LEVEL_CHECKS):
        if report.recalibration:
            yield Step(
                f"This version was recalibrated to {report.recalibration.basis}. Rows from before that change are "
                "expected to miss its level, so look at the later ones."
            )
        slope = [] if report.failures("odds_ratio") else ["--slope"]
        yield Step(
            "If the change will last, recalibrate on recent rows whose outcomes are complete. That keeps the ranking.",
            _command(report, "recalibrate", "FILE", *slope),
        )


def _on_the_population(report: MonitoringReport) -> Iterator[Step]:
    if columns := _columns(report, "psi"):
        yield Step(
            f"Ask what changed behind {columns}: a channel, a campaign, a lending rule or a definition. "
            "A move alone does not make the model wrong; the outcomes of those rows will tell."
        )
    if any(reading.subject == SCORE for reading in report.failures("psi")):
        if report.result.decisions:
            yield Step("Check that the cut-off still approves what you intend.", _command(report, "cutoff", "FILE"))
        else:
            yield Step("Check whatever depends on the level of the score.")
