"""What to do about a monitoring result."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...display.blocks import Answer, NextStep
from ...errors import listing
from ...validation.monitoring import SCORE, CheckCode
from ...validation.monitoring.results import CALIBRATION_CHECKS
from .report import MonitoringReport


@dataclass(frozen=True)
class Step:
    """One thing to do about a failed check."""

    action: str  # a short instruction, in lower case and without a full stop
    explanation: str = ""
    command: NextStep | None = None

    @property
    def text(self) -> str:
        command = f"Command: {self.command.command}" if self.command else ""
        return " ".join(filter(None, [f"{self.action[0].upper()}{self.action[1:]}.", self.explanation, command]))


def steps(report: MonitoringReport) -> list[Step]:
    """Return the steps in the order to take them. The data comes first, since a fault in it can fail any check."""
    return [*_for_the_data(report), *_for_the_model(report), *_for_the_population(report)]


def closing_advice(report: MonitoringReport) -> Iterator[Answer | NextStep]:
    """Yield the closing lines that say what to fix first and what to do next."""
    result, to_do = report.result, steps(report)
    if to_do:
        yield Answer("Fix first", to_do[0].action)
        again = NextStep(["monitor", report.name, "FILE"], "check again afterwards")
        yield next((step.command for step in to_do if step.command), again)
    elif result.too_few_rows:
        yield Answer("Next", f"monitor again with at least {result.rows_needed:,} rows")
    else:
        yield Answer("Fix first", "nothing")
        is_partial = result.outcomes is None or result.outcomes.not_judged
        when = (
            "these rows again when more of their outcomes are known" if is_partial else "again when there is new data"
        )
        yield Answer("Next", f"keep the model, and monitor {when}")


def _features(report: MonitoringReport, code: CheckCode) -> str:
    subjects = dict.fromkeys(failure.subject for failure in report.failures(code))
    return listing((f"'{subject}'" for subject in subjects if subject != SCORE), 5)


def _for_the_data(report: MonitoringReport) -> Iterator[Step]:
    if features := _features(report, CheckCode.MISSING_CHANGE):
        yield Step(
            f"find out why the share of missing values in {features} changed",
            "A failed join or export is a common cause.",
        )
    if features := _features(report, CheckCode.OUT_OF_RANGE):
        yield Step(f"check the unit of {features}", "Also look for a new code that stands for a missing value.")
    if features := _features(report, CheckCode.UNSEEN_SHARE):
        yield Step(
            f"find out what the new categories of {features} mean",
            "If they are old categories with new names, change the names back before scoring. If they are new "
            "business, the model does not know its risk until it is trained again.",
        )


def _for_the_model(report: MonitoringReport) -> Iterator[Step]:
    miscalibrated = report.failures(*CALIBRATION_CHECKS)
    if report.failures(CheckCode.PERFORMANCE_DROP) or (miscalibrated and report.summary.task.name != "binary"):
        yield Step("if the data is correct, train again on recent data and promote the best model")
    elif miscalibrated:
        if report.recalibration:
            yield Step(
                "check whether these applicants are from before the last recalibration",
                f"This version was recalibrated to {report.recalibration.basis}, so its PDs are not expected to fit "
                "earlier applicants.",
            )
        slope = [] if report.failures(CheckCode.ODDS_RATIO) else ["--slope"]
        yield Step(
            "recalibrate the model, if the change in the default rate will last",
            "Use recent loans whose outcomes are complete. The ranking of applicants stays the same.",
            NextStep(["recalibrate", report.name, "FILE", *slope], "if the data is correct and the change will last"),
        )


def _for_the_population(report: MonitoringReport) -> Iterator[Step]:
    if features := _features(report, CheckCode.PSI):
        yield Step(
            f"find out why {features} changed",
            "Common causes are a new channel, campaign, lending rule or definition. A change alone does not make the "
            "model wrong: the outcomes will show whether it is.",
        )
    if any(failure.subject == SCORE for failure in report.failures(CheckCode.PSI)):
        if report.result.approval_rates:
            cutoff = NextStep(["cutoff", report.name, "FILE"], "see what the cut-off approves now")
            yield Step("check that the cut-off still gives the approval rate that you want", command=cutoff)
        else:
            yield Step("check every decision that depends on the score, because its distribution has changed")
