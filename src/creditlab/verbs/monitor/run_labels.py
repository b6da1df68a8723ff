"""The name and the description that tell a reader of MLflow's UI what a monitoring run found."""

from ...display.formats import counted
from ...tracking.runs.monitoring_runs import RunLabels
from ...tracking.store.descriptions import escape_markdown
from .advice import steps
from .conclusions import conclusions
from .names import reasons
from .report import MonitoringReport
from .text import monitoring_verdict, yes_or_no

_FAILED_STATUS = (
    "This run did not crash. Its status is Failed because the model did not pass, as the command's exit status 3 says."
)


def run_labels(report: MonitoringReport) -> RunLabels:
    result = report.result
    reason = reasons(report, result.failures)
    if result.failures:
        outcome = f"{counted(len(result.failures), 'check')} over the limit ({reason})"
    elif result.too_few_rows:
        outcome = "too few rows to judge"
    else:
        outcome = "passed" if result.outcomes else "passed, without outcomes"
    lines = [f"- {one.label}: {escape_markdown(one.brief)}" for one in conclusions(report)]
    lines += [f"- Fix first: {escape_markdown(step.action)}" for step in steps(report)[:1]]
    subject = f"version {report.version}" if report.version else escape_markdown(report.model_name)
    paragraphs = [
        f"**Does {subject} still work?** {escape_markdown(yes_or_no(report))}",
        "" if result.passed else _FAILED_STATUS,
        "\n".join(lines),
        f"{escape_markdown(monitoring_verdict(result))} The artifact `monitoring.html` has the details.",
    ]
    return RunLabels(f"monitor {report.source}: {outcome}", "\n\n".join(filter(None, paragraphs)), reason)
