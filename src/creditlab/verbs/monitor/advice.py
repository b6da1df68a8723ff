"""What to do about a monitoring result."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...display.blocks import Answer, NextStep
from ...display.formats import cell_text, number_text, share_text
from ...report.numbers import joined, value_text
from ...tasks import Regression
from ...validation.monitoring import SCORE, CheckCode
from ...validation.monitoring.causes import Replay
from ...validation.monitoring.diagnosis import Problem
from ...validation.monitoring.episodes import Timing
from ...validation.monitoring.tables import as_ranking_metric
from .conclusions import possible_fall
from .names import basis, capitalised, level_name, phrase, quoted, ranking_name, row_noun
from .report import MonitoringReport

_FOR_EACH_CHECK = {
    CheckCode.MISSING_CHANGE: (
        "find out why the share of missing values in {} changed",
        "A failed join or export is a common cause.",
    ),
    CheckCode.OUT_OF_RANGE: ("check the unit of {}", "Also look for a new code that stands for a missing value."),
    CheckCode.UNSEEN_SHARE: (
        "find out what the new categories of {} mean",
        "If they are old categories with new names, change the names back before scoring. If they are new business, "
        "the model does not know its risk until it is trained again.",
    ),
    CheckCode.PSI: (
        "find out why {} changed",
        "Rule out a new unit or definition first. Other common causes are a new channel, campaign or rule, which do "
        "not make the model wrong by themselves.",
    ),
}


@dataclass(frozen=True)
class Step:
    """One thing to do about a failed check."""

    action: str  # a short instruction, in lower case and without a full stop
    explanation: str = ""
    command: NextStep | None = None
    features: Sequence[str] = ()  # that it asks to check

    @property
    def text(self) -> str:
        command = f"Command: {self.command.command}" if self.command else ""
        return phrase(f"{capitalised(self.action)}.", self.explanation, command)


def steps(report: MonitoringReport) -> list[Step]:
    """Return the steps in the order to take them. The data comes first, since a fault in it can fail any check."""
    if report.diagnosis.suspects:
        return [_for_the_suspects(report), *_for_the_features(report), _after_the_repair(report)]
    return [*_for_the_features(report), *_for_the_model(report), *_for_the_score(report)]


def closing_advice(report: MonitoringReport) -> Iterator[Answer | NextStep]:
    """Yield the closing lines that say what to fix first and what to do next."""
    result, to_do = report.result, steps(report)
    if to_do:
        yield Answer("Fix first", to_do[0].action)
        again = NextStep(report.commands.on_the_file("monitor"), "check again afterwards")
        must_wait = any(problem.causes.unconfirmed for problem in report.diagnosis.problems)
        yield next((step.command for step in to_do if step.command and not must_wait), again)
    elif result.too_few_rows:
        yield Answer("Next", f"monitor again with at least {result.rows_needed:,} rows")
    else:
        yield Answer("Fix first", "nothing")
        when = "again when there is new data"
        if result.outcomes is None or result.outcomes.not_judged:
            when = "these rows again when more of their outcomes are known"
        elif possible_fall(result):
            when = "again as soon as there are more outcomes, to see whether the loss is real"
        yield Answer("Next", f"keep the model, and monitor {when}")


def _for_the_suspects(report: MonitoringReport) -> Step:
    suspects, sentences = report.diagnosis.suspects, []
    effects: dict[str, list[str]] = {}
    for problem in report.diagnosis.problems:
        if replay := problem.causes.replay:
            effects.setdefault(quoted(replay.columns), []).append(_replayed_effect(report, problem, replay))
        elif name := problem.causes.unlinked:
            rows = f"In {basis(problem.episode.periods, report.result)}," if report.result.periods else ""
            sentences.append(
                phrase(rows, f"'{name}' no longer predicts the outcome, although the other features do.")
                + " A join on the wrong key has this effect."
            )
    for features, changes in effects.items():
        sentences.append(
            f"When the same change is made to {features} in the test set, whose outcomes stay as they are, "
            f"{joined(changes)}. So a new unit, a new definition or a failed join would cause this failure."
        )
    return Step(f"check the data in {quoted(suspects)}", " ".join(dict.fromkeys(sentences)), features=suspects)


def _replayed_effect(report: MonitoringReport, problem: Problem, replay: Replay) -> str:
    both = replay.before, replay.after
    if problem is report.diagnosis.performance:
        before, after = (value_text(as_ranking_metric(one.performance, report.headline)) for one in both)
        return f"its {ranking_name(report.headline)} goes from {before} to {after}"
    write = number_text if isinstance(report.summary.task, Regression) else share_text
    before, after = (write(one.mean_outcomes[1]) for one in both)
    return f"its predicted {level_name(report)} goes from {before} to {after}"


def _after_the_repair(report: MonitoringReport) -> Step:
    diagnosis, left = report.diagnosis, []
    if (problem := diagnosis.performance) and not _is_explained(problem):
        left.append("the model may also perform worse on correct data")
    if (problem := diagnosis.calibration) and not _is_explained(problem):
        replay = problem.causes.replay
        way = "changed" if replay is None else "risen" if replay.remainder > 0 else "fallen"
        left.append(f"the true {level_name(report)} may also have {way}")
    explanation = phrase(
        f"The fault would not account for everything: {joined(left)}." if left else "",
        "Do not adjust the model to these rows, or it will be wrong as soon as the data is right.",
        "If the data proves correct, the model does not fit these rows, and must be trained again.",
    )
    again = NextStep(report.commands.on_the_file("monitor"), "after correcting the data")
    return Step("correct the data, and monitor again", explanation, again)


def _is_explained(problem: Problem) -> bool:
    causes = problem.causes
    return causes.replay.explains_all if causes.replay else causes.unlinked is not None


def _for_the_features(report: MonitoringReport) -> Iterator[Step]:
    """Yield a step for each kind of change. A feature is named once, under its most specific failure."""
    named = set(report.diagnosis.suspects)
    for code, (action, explanation) in _FOR_EACH_CHECK.items():
        failed = {failure.subject for failure in report.failures(code)} - named
        if features := [move.column for move in report.diagnosis.moves if move.column in failed]:
            named.update(features)
            yield Step(action.format(quoted(features)), explanation, features=features)


def _for_the_model(report: MonitoringReport) -> Iterator[Step]:
    performance, calibration = report.diagnosis.performance, report.diagnosis.calibration
    if performance and performance.episode.timing != Timing.ENDED:
        yield _train_again(
            "A recalibration cannot restore the ranking." if report.summary.task.name == "binary" else ""
        )
        return
    if calibration and report.recalibration and calibration.episode.timing != Timing.ONGOING:
        yield Step(
            f"check whether these {row_noun(report.result)}s are from before the last recalibration",
            f"This version was recalibrated to {report.recalibration.basis}, so its PDs are not expected to fit "
            "earlier ones.",
        )
    ended = [one.episode for one in report.diagnosis.problems if one.episode.timing == Timing.ENDED]
    if periods := [name for episode in ended for name in episode.periods]:
        yield Step(
            f"find out what happened in {basis(periods, report.result)}",
            "The later periods do not have this failure, so a model that is adjusted to it would be wrong for them.",
        )
    if calibration and calibration.episode.timing != Timing.ENDED:
        yield _for_the_level(report, calibration)


def _train_again(explanation: str = "") -> Step:
    return Step("if the data is correct, train again on recent data and promote the best model", explanation)


def _for_the_level(report: MonitoringReport, problem: Problem) -> Step:
    result, proposal, command = report.result, report.diagnosis.proposal, report.recalibration_command
    name, episode = level_name(report), problem.episode
    if report.summary.task.name != "binary" and episode.timing != Timing.IN_PARTS:
        return _train_again()
    if proposal is None or command is None:
        where = basis(episode.periods or result.periods_of(episode.failures), result)
        return Step(
            f"find out why the predicted {name} is wrong in {where}",
            "One adjustment of the model would not fit all the rows. If the gap lasts, train again on recent data.",
        )
    factor = cell_text(math.exp(abs(proposal.shift)))
    change = f"{'multiplies' if proposal.shift > 0 else 'divides'} the predicted odds by {factor}"
    if not command.is_allowed:
        return Step(
            "check that the outcomes are complete, and defined as in training",
            "The correction would change the odds by more than gates.max_odds_shift allows. If the outcomes are right, "
            "train again on recent data.",
        )
    fits_slope = "--slope" in command.words
    if fits_slope:
        change = "corrects both the level and the spread of the predictions"
    explanation = phrase(
        f"This {change}, and the ranking stays the same.",
        ""
        if proposal.shift > 0 or fits_slope
        else "First make sure that the outcomes are complete: young loans have fewer defaults.",
        "The rate in the command is not the observed one, as --rate applies to the search's rows."
        if command.rate
        else "",
        "Some bands will stay wrong, unless you give recalibrate a file of these periods and --slope."
        if proposal.needs_slope and not fits_slope
        else "",
        f"The periods before {episode.periods[0]} will no longer fit." if episode.periods else "",
    )
    unconfirmed = problem.causes.unconfirmed
    condition = f"the data in {quoted(unconfirmed)} is correct and " if unconfirmed else ""
    rows = f"since {episode.periods[0]}" if episode.periods else "of these rows"
    return Step(
        f"if {condition}the change will last, recalibrate to the {name} {rows}",
        explanation,
        NextStep(command.words, "if the data is correct and the change will last"),
    )


def _for_the_score(report: MonitoringReport) -> Iterator[Step]:
    if not any(failure.subject == SCORE for failure in report.failures(CheckCode.PSI)):
        return
    if not report.result.approval_rates:
        yield Step("check every decision that depends on the score, because its distribution has changed")
        return
    # Without outcomes in the file, `cutoff` would refuse it.
    words = report.commands.on_the_file("cutoff") if report.result.outcomes else ["cutoff", report.name]
    cutoff = NextStep(words, "if the data is correct, review the cut-off")
    yield Step(
        "if the data is correct, check that the cut-off still gives the approval rate that you want", command=cutoff
    )
