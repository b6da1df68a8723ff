"""A monitoring result in sentences."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from ...display.formats import share_text
from ...errors import listing
from ...validation.monitoring import SCORE, CheckResult, Monitoring
from ...validation.monitoring.results import LEVEL_CHECKS, STABILITY_CHECKS, OutcomeChecks
from ...validation.monitoring.tables import as_ranking_metric, ranking_metric
from .report import MonitoringReport

_NAMED_SHIFTS = 3


def monitoring_verdict(result: Monitoring) -> str:
    readings = f"{len(result.readings):,} readings on {result.rows:,} rows"
    if result.periods:
        readings += f" in {len(result.periods)} periods" if len(result.periods) > 1 else " in one period"
    sentences = []
    if result.too_few_rows:
        sentences.append(f"{result.rows:,} rows are too few to judge: {result.rows_needed:,} are needed.")
    if result.failures:
        sentences.append(f"{len(result.failures):,} of {readings} are past their limits.")
    elif not result.too_few_rows:
        sentences.append(f"All {readings} are within their limits.")
    if result.outcomes is None:
        sentences.append("Outcomes were not judged.")
    elif result.outcomes.not_judged:
        sentences.append(f"Not judged: {'; '.join(result.outcomes.not_judged)}.")
    return " ".join(sentences + _periods_not_judged(result))


def _periods_not_judged(result: Monitoring) -> list[str]:
    sentences = []
    small = [period.name for period in result.periods if period.too_few_rows]
    if small and not result.too_few_rows:
        sentences.append(f"Too few rows to judge alone: {period_ranges(small, result)}.")
    others = [period for period in result.periods if not period.too_few_rows and result.outcomes]
    if awaiting := [period.name for period in others if period.awaits_outcomes]:
        sentences.append(f"Awaiting outcomes, so judged on stability only: {period_ranges(awaiting, result)}.")
    if sparse := [period.name for period in others if period.outcomes and period.outcomes.not_judged]:
        sentences.append(f"Too few outcomes to judge fully alone: {period_ranges(sparse, result)}.")
    return sentences


def period_ranges(names: Iterable[str | None], result: Monitoring) -> str:
    """Such as '2025-01, 2025-04 to 2025-09'. Only dates and numbers make ranges, which regions would not."""
    chosen = set(names)
    every = [period.name for period in result.periods]
    is_ordered = all(any(map(str.isdigit, name)) for name in every)
    texts = []
    for is_chosen, neighbours in groupby(every, chosen.__contains__):
        run = list(neighbours) if is_chosen else []
        texts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 and is_ordered else run
    return listing(texts, 6)


def yes_or_no(report: MonitoringReport) -> str:
    result = report.result
    troubles = {
        "the rows have changed": report.failures(*STABILITY_CHECKS),
        "the model performs worse": report.failures("performance_drop"),
        "its probabilities are off": report.failures(*LEVEL_CHECKS),
    }
    if found := [trouble for trouble, failures in troubles.items() if failures]:
        return f"No: {_joined(found)}."
    if result.too_few_rows:
        return "Too few rows to say."
    if result.outcomes is None or result.outcomes.not_judged:
        return "Yes, as far as can be told: the rows are as they were, but their outcomes cannot be judged yet."
    return "Yes: the model still holds."


def answers(report: MonitoringReport) -> dict[str, str]:
    """By question. One that does not apply to this kind of target is left out."""
    by_question = {
        "Same rows?": _stability(report),
        "Effect on the score?": _effect(report),
        "Still as good?": _ranking(report),
        "Right level?": _level(report),
    }
    return {question: answer for question, answer in by_question.items() if answer}


def _stability(report: MonitoringReport) -> str:
    result, failures = report.result, report.failures(*STABILITY_CHECKS)
    if not failures:
        return "Too few rows to say." if result.too_few_rows else "Yes. No column has moved, and nor has the score."
    moves = report.diagnosis.moves
    moved = [f"'{move.column}'" for move in moves]
    if any(reading.subject == SCORE for reading in failures):
        moved.insert(0, "the score")
    sentences = [f"No. Moved{_where(failures, result)}: {listing(moved, 8)}."]
    for move in [move for move in moves if move.new_levels][:_NAMED_SHIFTS]:
        levels = (f"'{level}' ({share_text(share)})" for level, share in move.new_levels.items())
        sentences.append(f"New in '{move.column}': {listing(levels, 3)}.")
    return " ".join(sentences)


def _effect(report: MonitoringReport) -> str:
    result, diagnosis = report.result, report.diagnosis
    sentences = []
    clear = diagnosis.shifts.query("shift_low > 0 or shift_high < 0").head(_NAMED_SHIFTS)
    if report.failures(*STABILITY_CHECKS) and clear.empty:
        sentences.append("No column has shifted the mean score beyond chance.")
    elif report.failures(*STABILITY_CHECKS):
        if result.decisions:
            what = f"The odds of '{report.summary.task.labels[1]}' were shifted most by"
            sizes = [f"{change:+.0%}" for change in np.expm1(clear["shift"])]
        else:
            what = "The score was shifted most by"
            sizes = [f"{shift:+,.3g}" for shift in clear["shift"]]
        shifts = [f"'{column}' ({size})" for column, size in zip(clear["column"], sizes, strict=True)]
        sentences.append(f"{what} {_joined(shifts)}.")
    if result.decisions and result.decisions_before:
        approved = f"{share_text(result.decisions.approval_rate)} are approved"
        sizeable = [period for period in result.periods if not period.too_few_rows]
        if len(sizeable) > 1 and (last := sizeable[-1].decisions):
            approved += f" ({share_text(last.approval_rate)} in {sizeable[-1].name})"
        sentences.append(f"{approved}, against {share_text(result.decisions_before.approval_rate)} at validation.")
    return " ".join(sentences)


def _ranking(report: MonitoringReport) -> str:
    outcomes, failures = report.result.outcomes, report.failures("performance_drop")
    if outcomes is None:
        return "Not judged: there are no complete outcomes yet."
    now, before = (as_ranking_metric(one, report.headline) for one in (outcomes.performance, outcomes.validated))
    figures = f"{metric_name(report.headline)} is {now} on {outcomes.rows:,} rows with an outcome, and was {before}."
    if worst := _worst_period(failures, report.result):
        figures += f" In {worst[0]} it is {as_ranking_metric(worst[1].performance, report.headline)}."
    if failures:
        return f"No{_where(failures, report.result)}. {figures}"
    return f"Yes. {figures}" if report.judged("performance_drop") else f"Too few outcomes to say. {figures}"


def _level(report: MonitoringReport) -> str:
    outcomes, failures = report.result.outcomes, report.failures(*LEVEL_CHECKS)
    if outcomes is None or outcomes.level is None or outcomes.rates is None:
        return ""
    level, rates = outcomes.level, outcomes.rates
    figures = (
        f"In all, {level.predicted:,.1f} were predicted and {level.observed:,.0f} observed: "
        f"{share_text(rates.predicted)} and {share_text(rates.observed.value)}."
    )
    worst = _worst_period(report.failures("odds_ratio"), report.result)
    if worst and (then := worst[1].rates):
        figures += f" In {worst[0]}, {share_text(then.predicted)} and {share_text(then.observed.value)}."
    if failures:
        bands = "" if report.failures("odds_ratio") else ", in some bands of the score"
        return f"No{_where(failures, report.result)}{bands}. {figures}"
    return f"Yes. {figures}" if report.judged("odds_ratio") else f"Too few outcomes to say. {figures}"


def _worst_period(failures: list[CheckResult], result: Monitoring) -> tuple[str, OutcomeChecks] | None:
    """The name and outcomes of the period that is furthest off, which the whole file's figures may hide."""
    dated = [reading for reading in failures if reading.period is not None]
    if not dated:
        return None
    name = max(dated, key=lambda reading: reading.value).period
    return next((one.name, one.outcomes) for one in result.periods if one.name == name and one.outcomes)


def metric_name(headline: str) -> str:
    return ranking_metric(headline).replace("gini", "Gini")


def _where(failures: list[CheckResult], result: Monitoring) -> str:
    periods = period_ranges((reading.period for reading in failures), result)
    if not periods:
        return ""
    is_whole_too = any(reading.period is None for reading in failures)
    return f" (overall, and in {periods})" if is_whole_too else f" (in {periods})"


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def look_at(result: Monitoring) -> str:
    """The readings that failed, in one line for a scheduler's log."""
    subjects = dict.fromkeys(f"{reading.subject} ({reading.check.replace('_', ' ')})" for reading in result.failures)
    return f"Look at: {listing(subjects, 8)}." if subjects else ""
