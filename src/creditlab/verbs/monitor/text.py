"""The names of the monitoring checks, and a monitoring result in sentences."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...display.formats import counted, metric_name, share_text
from ...errors import listing
from ...report.numbers import joined, value_text, with_interval
from ...validation.calibration import count_of_events
from ...validation.level import LevelCheck, level_text
from ...validation.monitoring import SCORE, CheckCode, CheckResult, Monitoring
from ...validation.monitoring.results import CALIBRATION_CHECKS, STABILITY_CHECKS, OutcomeChecks
from ...validation.monitoring.tables import as_ranking_metric, ranking_metric
from .report import MonitoringReport

_MOST_NAMED = 3

# Each check's display name, and what it measures.
CHECKS = {
    CheckCode.PSI: ("PSI", "how much the distribution has changed"),
    CheckCode.MISSING_CHANGE: ("missing values", "the change in the share of missing values"),
    CheckCode.UNSEEN_SHARE: ("new categories", "the share of rows with a category that was not in the training data"),
    CheckCode.OUT_OF_RANGE: ("out of range", "the share of rows with a value outside the training range"),
    CheckCode.PERFORMANCE_DROP: ("performance drop", "how much worse the metric is than at validation"),
    CheckCode.ODDS_RATIO: ("odds ratio", "the factor between the observed and the predicted odds, in either direction"),
    CheckCode.RATE_GAP: ("rate gap", "the gap between the predicted and the observed rate in one band of the score"),
    CheckCode.LEVEL_GAP: (
        "level",
        "the gap between the mean outcome and the mean prediction, as a share of the latter",
    ),
}


@dataclass(frozen=True)
class Conclusion:
    """The answer to one question about the model, both as a closing line and in full."""

    label: str
    brief: str
    question: str
    full: str
    failed: bool = False


def check_name(code: CheckCode) -> str:
    return CHECKS[code][0]


def ranking_name(headline: str) -> str:
    return metric_name(ranking_metric(headline))


def row_noun(result: Monitoring) -> str:
    """Return what one row is called: an applicant or a booked loan where the target is a default."""
    if result.decisions is None:
        return "row"
    return "booked loan" if result.decisions.approval_rate is None else "applicant"


def checks_summary(result: Monitoring) -> str:
    """Say how many checks failed, and whether there were enough rows to judge."""
    checks = len(result.readings)
    failed = f"{len(result.failures):,} of {checks:,} checks failed"
    if result.too_few_rows:
        too_few = f"Too few rows to judge: {result.rows:,}, and at least {result.rows_needed:,} are needed."
        return f"{too_few} Even so, {failed}." if result.failures else too_few
    return f"{failed}." if result.failures else f"All {checks:,} checks passed."


def not_judged(result: Monitoring) -> list[str]:
    """Return a sentence for each thing that could not be checked."""
    sentences = ["New rows were not judged, as these look like the training rows."] if result.of_training_rows else []
    if result.outcomes is None:
        sentences.append("Outcomes were not judged.")
    elif result.outcomes.not_judged:
        sentences.append(f"Not judged: {'; '.join(result.outcomes.not_judged)}.")
    if result.decisions and result.decisions.approval_rate is None:
        sentences.append("The approval rate and the declined applicants were not judged.")
    small = [period.name for period in result.periods if period.too_few_rows]
    if small and not result.too_few_rows:
        sentences.append(f"Too few rows to judge {period_ranges(small, result)} separately.")
    others = [period for period in result.periods if not period.too_few_rows and result.outcomes]
    if awaiting := [period.name for period in others if period.awaits_outcomes]:
        sentences.append(f"Outcomes of {period_ranges(awaiting, result)} are incomplete and were not judged.")
    if sparse := [period.name for period in others if period.outcomes and period.outcomes.not_judged]:
        sentences.append(f"Too few outcomes for some checks in {period_ranges(sparse, result)}.")
    return sentences


def monitoring_verdict(result: Monitoring) -> str:
    return " ".join([checks_summary(result), *not_judged(result)])


def look_at(result: Monitoring) -> str:
    """Name the failed checks in one line, for a scheduler's log."""
    subjects = dict.fromkeys(f"{failure.subject} ({check_name(failure.check)})" for failure in result.failures)
    return f"Look at: {listing(subjects, 8)}." if subjects else ""


def period_ranges(names: Iterable[str | None], result: Monitoring) -> str:
    """List periods as in "2025-01, 2025-04 to 2025-09". Names without digits, such as regions, form no ranges."""
    chosen = set(names)
    every = [period.name for period in result.periods]
    is_ordered = all(any(map(str.isdigit, name)) for name in every)
    texts = []
    for is_chosen, neighbours in groupby(every, chosen.__contains__):
        run = list(neighbours) if is_chosen else []
        texts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 and is_ordered else run
    return listing(texts, 6)


def yes_or_no(report: MonitoringReport) -> str:
    """Answer the question in the report's title, in one sentence."""
    result = report.result
    rows = f"the {row_noun(result)}s"
    predicted = "default rate is" if result.decisions else "probabilities are"
    if result.outcomes and result.outcomes.means:
        predicted = "level is"
    problems = {
        f"{rows} have changed": report.failures(*STABILITY_CHECKS),
        "the model performs worse": report.failures(CheckCode.PERFORMANCE_DROP),
        f"the predicted {predicted} wrong": report.failures(*CALIBRATION_CHECKS),
    }
    if found := [problem for problem, failures in problems.items() if failures]:
        return f"No: {joined(found)}."
    if result.too_few_rows:
        return "There are too few rows to say."
    if result.of_training_rows:
        return "These rows cannot say, because the model was built on them."
    if result.outcomes is None or result.outcomes.not_judged:
        return f"Partly checked: {rows} have not changed, but their outcomes cannot be fully judged yet."
    return "Yes: the model still works."


def conclusions(report: MonitoringReport) -> list[Conclusion]:
    """Return the conclusions on stability, performance and calibration. The last two need outcomes."""
    found = [_stability(report)]
    if outcomes := report.result.outcomes:
        found.append(_performance(report, outcomes))
        if outcomes.rates:
            found.append(_calibration(report, outcomes))
        if outcomes.means:
            found.append(_level(report, outcomes.means))
    return found


def _stability(report: MonitoringReport) -> Conclusion:
    result, failures, moves = report.result, report.failures(*STABILITY_CHECKS), report.diagnosis.moves
    rows = f"{row_noun(result)}s"
    if failures:
        changed = ["the score"] if any(failure.subject == SCORE for failure in failures) else []
        changed += [f"'{move.column}'" for move in moves]
        brief = f"changed in {listing(changed, _MOST_NAMED)}"
        full = f"No{_where(failures, result)}. Changed: {listing(changed, 8)}."
        for move in [move for move in moves if move.new_categories][:_MOST_NAMED]:
            categories = (f"'{name}' ({share_text(share)})" for name, share in move.new_categories.items())
            full += f" New categories in '{move.column}': {listing(categories, _MOST_NAMED)}."
    elif result.too_few_rows:
        brief, full = "too few to judge", "There are too few rows to say."
    else:
        brief, full = "not changed", "Yes. The score and every feature are within their limits."
    return Conclusion(rows.capitalize(), brief, f"Are the {rows} the same?", full, bool(failures))


def effect_on_the_score(report: MonitoringReport) -> str:
    """Say which features shifted the score most, and how the approval rate has changed."""
    result, shifts = report.result, report.diagnosis.significant_shifts.head(_MOST_NAMED)
    sentences = []
    if report.failures(*STABILITY_CHECKS) and shifts.empty:
        sentences.append("No feature has changed the mean score significantly.")
    elif report.failures(*STABILITY_CHECKS):
        if result.decisions:
            what, sizes = "The odds of default were", [f"{change:+.0%}" for change in np.expm1(shifts["shift"])]
        else:
            what, sizes = "The score was", [f"{shift:+,.3g}" for shift in shifts["shift"]]
        features = [f"'{column}' ({size})" for column, size in zip(shifts["column"], sizes, strict=True)]
        sentences.append(f"{what} changed most by {joined(features)}.")
    if rates := result.approval_rates:
        before, now = map(share_text, rates)
        large_enough = [period for period in result.periods if not period.too_few_rows]
        if len(large_enough) > 1 and (last := large_enough[-1].decisions) and last.approval_rate is not None:
            now += f" ({share_text(last.approval_rate)} in {large_enough[-1].name})"
        sentences.append(f"The approval rate is {now}, and was {before} at validation.")
    return " ".join(sentences)


def _performance(report: MonitoringReport, outcomes: OutcomeChecks) -> Conclusion:
    result, failures = report.result, report.failures(CheckCode.PERFORMANCE_DROP)
    name = ranking_name(report.headline)
    now, before = (as_ranking_metric(one, report.headline) for one in (outcomes.performance, outcomes.validated))
    brief = f"{name} {'unknown' if np.isnan(now.value) else value_text(now)}, and {value_text(before)} at validation"
    full = (
        f"{name} is {with_interval(now, named=True)} on {counted(outcomes.rows, row_noun(result))} with an outcome, "
        f"and was {with_interval(before)} at validation{' under the same cut-off' if result.booking else ''}."
    )
    if worst := _worst_period(failures, result):
        then = as_ranking_metric(worst[1].performance, report.headline)
        brief = f"{name} {value_text(then)} in {worst[0]}, and {value_text(before)} at validation"
        full += f" In {worst[0]} it is {with_interval(then)}."
    if result.booking:
        brief += ", both among the approved"
    if failures:
        state, answer = "worse", f"No{_where(failures, result)}."
    else:
        state, answer = _passed_or_not_judged(report, CheckCode.PERFORMANCE_DROP)
    question = "Does the model perform as well?"
    return Conclusion("Performance", f"{state}: {brief}", question, f"{answer} {full}", bool(failures))


def _calibration(report: MonitoringReport, outcomes: OutcomeChecks) -> Conclusion:
    result, failures = report.result, report.failures(*CALIBRATION_CHECKS)
    if result.decisions:
        label, question, events = "Default rate", "Is the predicted default rate right?", "defaults were predicted"
    else:
        # With more than two classes, the calibrated event is that the most probable class is the true one.
        label, question, events = "Probabilities", "Are the probabilities right?", "correct predictions were expected"
        if report.summary.task.name == "binary":
            events = f"rows of '{report.summary.task.labels[1]}' were predicted"

    def totals(of: OutcomeChecks) -> str:
        assert of.level is not None
        return f"{count_of_events(of.level.predicted)} {events} and {of.level.observed:,.0f} observed"

    def with_rates(of: OutcomeChecks) -> str:
        assert of.rates is not None
        return f"{totals(of)} ({share_text(of.rates.predicted)} and {share_text(of.rates.observed.value)})"

    brief, full = totals(outcomes), f"In total, {with_rates(outcomes)}."
    odds_failures = report.failures(CheckCode.ODDS_RATIO)
    if worst := _worst_period(odds_failures, result):
        full += f" In {worst[0]}, {with_rates(worst[1])}."
        if odds_failures[0].period is not None:  # the whole file passed, so its totals would hide the failure
            brief = f"in {worst[0]}, {totals(worst[1])}"
    if failures:
        bands = "" if odds_failures else " in some bands of the score"
        state, answer = f"wrong{bands}", f"No{bands and ','}{bands}{_where(failures, result)}."
    else:
        state, answer = _passed_or_not_judged(report, CheckCode.ODDS_RATIO)
    return Conclusion(label, f"{state}: {brief}", question, f"{answer} {full}", bool(failures))


def _level(report: MonitoringReport, means: LevelCheck) -> Conclusion:
    result, failures, task = report.result, report.failures(CheckCode.LEVEL_GAP), report.summary.task
    brief = level_text(task, means)
    full = f"In total, {brief}."
    if (worst := _worst_period(failures, result)) and worst[1].means:
        full += f" In {worst[0]}, {level_text(task, worst[1].means)}."
        if failures[0].period is not None:  # the whole file passed, so its means would hide the failure
            brief = f"in {worst[0]}, {level_text(task, worst[1].means)}"
    if failures:
        state, answer = "wrong", f"No{_where(failures, result)}."
    else:
        state, answer = _passed_or_not_judged(report, CheckCode.LEVEL_GAP)
    question = "Is the predicted level right?"
    return Conclusion("Level", f"{state}: {brief}", question, f"{answer} {full}", bool(failures))


def _passed_or_not_judged(report: MonitoringReport, code: CheckCode) -> tuple[str, str]:
    """Return the brief and the full wording for a check that did not fail."""
    return ("within its limit", "Yes.") if report.judged(code) else ("not judged", "There are too few outcomes to say.")


def _worst_period(failures: list[CheckResult], result: Monitoring) -> tuple[str, OutcomeChecks] | None:
    """Return the name and the outcomes of the period with the largest failure, if any period failed."""
    dated = [failure for failure in failures if failure.period is not None]
    if not dated:
        return None
    name = max(dated, key=lambda failure: failure.value).period
    return next((one.name, one.outcomes) for one in result.periods if one.name == name and one.outcomes)


def _where(failures: list[CheckResult], result: Monitoring) -> str:
    periods = period_ranges((failure.period for failure in failures), result)
    if not periods:
        return ""
    is_overall_too = any(failure.period is None for failure in failures)
    return f" (overall, and in {periods})" if is_overall_too else f" (in {periods})"
