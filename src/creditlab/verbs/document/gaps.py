"""What the store holds no evidence on. Something that was not assessed must never look as if it had passed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import pandas as pd

from ...display.blocks import Table, Text
from ...display.formats import counted
from ...report.model.words import has_good_positive_class
from ...tasks import Fraction
from ...validation.fairness.audit import Audit
from ...validation.gates import NOT_JUDGED, GateCode
from ...validation.monitoring.tables import ranking_metric
from .data import DocumentData


class GapCode(StrEnum):
    """Identifies what was not assessed. Topics may be reworded, but codes never change."""

    PURPOSE = auto()
    DEFAULT_DEFINITION = auto()
    CHALLENGERS = auto()
    BENCHMARK = auto()
    TEST_SET = auto()
    CALIBRATION = auto()
    OUT_OF_TIME = auto()
    STABILITY = auto()
    MONITORING = auto()
    PERFORMANCE_IN_USE = auto()
    RECALIBRATION = auto()
    PROFIT = auto()
    GRADES = auto()
    DECLINE_REASONS = auto()
    FAIRNESS = auto()
    SMALL_GROUPS = auto()
    DECLINED_APPLICANTS = auto()
    PROMOTION = auto()
    GATE = auto()
    REPEATABILITY = auto()


@dataclass(frozen=True)
class Gap:
    """One topic that was not assessed."""

    code: GapCode
    topic: str
    why: str
    remedy: str = ""


def find_gaps(data: DocumentData) -> list[Gap]:
    """Return everything that was not assessed."""
    return [*_in_development(data), *_on_later_rows(data), *_in_decisions(data), *_in_the_record(data)]


def not_assessed(data: DocumentData, *codes: GapCode) -> list[Text]:
    """Return a warning for each of these topics that was not assessed."""
    return [Text(f"{gap.topic}: not assessed. {gap.why}", "warning") for gap in find_gaps(data) if gap.code in codes]


def gaps_frame(gaps: Sequence[Gap]) -> pd.DataFrame:
    rows = [(gap.topic, gap.why, gap.remedy, gap.code.value) for gap in gaps]
    return pd.DataFrame(rows, columns=["topic", "why", "remedy", "code"])


def gaps_table(gaps: Sequence[Gap]) -> Table:
    headings = {"topic": "not assessed", "remedy": "how to assess it"}
    return Table(gaps_frame(gaps).drop(columns="code"), headings=headings)


def topics_text(gaps: Sequence[Gap]) -> str:
    """List the topics in one line."""
    return "; ".join(dict.fromkeys(gap.topic[0].lower() + gap.topic[1:] for gap in gaps))


def _in_development(data: DocumentData) -> Iterator[Gap]:
    rows = data.comparison.rows
    if not data.notes.strip():
        why = "The author gave no notes, so the intended use is not stated."
        yield Gap(GapCode.PURPOSE, "Purpose", why, "Run creditlab document with --notes notes.md.")
    profile = data.summary.profile
    is_in_recipe = profile["target"] == "outcome" and "\noutcome:" in profile["recipe"]
    if data.decisions and not is_in_recipe and not _notes_mention_default(data):
        why = f"No notes say when a loan counts as '{data.summary.task.labels[1]}', or within what time."
        remedy = 'Define it in the notes, in a sentence with the word "default" or the name of the target.'
        yield Gap(GapCode.DEFAULT_DEFINITION, "Definition of default", why, remedy)
    if not any(not row.is_reference and row.summary is not data.summary for row in rows):
        why = "No other model was built on the same data."
        yield Gap(GapCode.CHALLENGERS, "Challengers", why, "Search with model=all.")
    if not any(row.benchmark for row in rows):
        remedy = "Search with data.benchmark=COLUMN." if "data.benchmark" in data.summary.task.keys else ""
        yield Gap(GapCode.BENCHMARK, "Benchmark", "It was not compared with a score that is already in use.", remedy)
    if not data.summary.has_test_set:
        why = "The search had test_size=0, so the final model was fitted on every row of its data."
        remedy = "Search with a test_size above 0 or with data.test=FILE, or monitor a later file with outcomes."
        yield Gap(GapCode.TEST_SET, "Confirmation on a test set", why, remedy)
    if not data.summary.has_test_set and data.summary.task.outcome.classes:
        why = "The probabilities were calibrated on all rows, so none are left to check them."
        yield Gap(GapCode.CALIBRATION, "Calibration", why, "Monitor a later file with outcomes.")
    elif not (data.decisions or data.test_bands or isinstance(data.summary.task, Fraction)):
        why = f"For a {data.summary.task.name} model, only the overall level is checked."
        yield Gap(GapCode.CALIBRATION, "Calibration by band of risk", why)


def _notes_mention_default(data: DocumentData) -> bool:
    words = "default", "bad", re.escape(data.summary.profile["target"])
    return bool(re.search(rf"(?<![a-z])(?:{'|'.join(words)})(?:s|ed)?(?![a-z])", data.notes, re.IGNORECASE))


def _on_later_rows(data: DocumentData) -> Iterator[Gap]:
    source = data.origin.config.data
    if not (source.time or source.test):
        why = "The test set is a random sample from the same file as the training set, so it covers the same period."
        if not data.summary.has_test_set:
            why = "The folds are not in time order, so they cover the same period as their training rows."
            if source.fold:
                why = f"creditlab does not know whether the folds of '{source.fold}' are in time order."
        yield Gap(GapCode.OUT_OF_TIME, "Out-of-time test", why, "Search with data.test=FILE or data.time=COLUMN.")
    runs = data.monitoring
    judged = runs[runs["result"] != "too few rows"] if len(runs) else runs
    if not data.summary.profile.get("moves") and judged.empty:
        why = "No later data has been compared with the training set."
        yield Gap(GapCode.STABILITY, "Stability", why, "Monitor a later file, or search with data.test=FILE.")
    if judged.empty:
        why = "Every monitored file had too few rows to judge." if len(runs) else "The model has never been monitored."
        yield Gap(GapCode.MONITORING, "Monitoring", why, "Run creditlab monitor while it is the champion.")
    elif judged[ranking_metric(data.summary.task.headline)].isna().all():
        why = "No monitored file had outcomes."
        yield Gap(GapCode.PERFORMANCE_IN_USE, "Performance in use", why, "Monitor a file with outcomes.")
    recalibration, own = data.model.policy.recalibration, data.own_monitoring
    if recalibration and (own.empty or own["observed_positives"].isna().all()):
        why = f"The PDs were recalibrated to {recalibration.basis}, and have not been checked against outcomes since."
        yield Gap(GapCode.RECALIBRATION, "Recalibration", why, "Monitor this version on a file with outcomes.")


def _in_decisions(data: DocumentData) -> Iterator[Gap]:
    if not data.decisions:
        why = f"It is measured only for a model of two classes, and this is a {data.summary.task.name} model."
        remedy = ""
        if has_good_positive_class(task := data.summary.task):
            why = f"It is measured only for a model of a bad outcome, and '{task.labels[1]}' is a good one."
            remedy = "Search with the bad outcome in data.positive, and with data.positive_is=bad."
        yield Gap(GapCode.FAIRNESS, "Fairness", why, remedy)
        return
    policy = data.model.policy
    if "profit" not in data.decisions.study.table:
        remedy = "Search with data.exposure, data.loss_rate and data.margin."
        yield Gap(GapCode.PROFIT, "Profit", "The search was given no exposure, loss rate or margin.", remedy)
    if not policy.grades:
        remedy = _policy_remedy(data, "--grades scale.csv")
        yield Gap(GapCode.GRADES, "Grades", "The model is not mapped to a master scale.", remedy)
    if not policy.reason_texts:
        why = "The model has no wording for applicants, so it gives its reasons as feature names."
        yield Gap(GapCode.DECLINE_REASONS, "Decline reasons", why, _policy_remedy(data, "--reason-texts reasons.csv"))
    if not data.audit:
        remedy = "Search with data.protected=[COLUMNS]."
        yield Gap(GapCode.FAIRNESS, "Fairness", "No protected column was named.", remedy)
    elif small := _small_groups(data.audit):
        why = f"These have too few applicants to judge: {', '.join(small)}."
        yield Gap(GapCode.SMALL_GROUPS, "Small protected groups", why, "Search on more data.")
    if not data.decisions.study.door:
        why = "Outcomes are known only for applicants who were accepted, and no reject inference was made."
        yield Gap(GapCode.DECLINED_APPLICANTS, "Declined applicants", why, "Search with data.rejects=FILE.")


def _small_groups(audit: Audit) -> list[str]:
    """Name each group that is too small to judge, and count the crossed ones."""
    small = [one for one in audit.groups if not one.judged]
    names = [f"{one.column} '{one.group}'" for one in small if one.column not in audit.crossed]
    crossed = len(small) - len(names)
    return [*names, counted(crossed, "crossed group")] if crossed else names


def _policy_remedy(data: DocumentData, flag: str) -> str:
    if number := data.registry.version_of_search:
        return f"Document version {number} if it has them, or run creditlab promote with {flag}."
    return f"Run creditlab promote with {flag}."


def _in_the_record(data: DocumentData) -> Iterator[Gap]:
    registry = data.registry
    if number := registry.version_of_search:
        why = f"This document covers the search alone, and not version {number}, which is built on it."
        yield Gap(GapCode.PROMOTION, "Promotion", why, f"Run creditlab document with --version {number}.")
    elif not registry.promotion:
        why = "There is no record that this model was promoted through the gates."
        yield Gap(GapCode.PROMOTION, "Promotion", why, "Run creditlab promote.")
    for gate in registry.gates:
        if gate.result == NOT_JUDGED and not _is_no_gap(data, gate.code):
            yield Gap(GapCode.GATE, f"The gate '{gate.name}'", f"It could not be judged: {gate.figure}.")
    if not data.repeats:
        remedy = f"Run creditlab run --repeat {data.summary.run_id[:8]}."
        yield Gap(GapCode.REPEATABILITY, "Repeatability", "There is no record that the search was repeated.", remedy)


def _is_no_gap(data: DocumentData, gate: GateCode) -> bool:
    """Tell whether an unjudged gate is no gap of its own: there was no champion, or the missing test set is listed."""
    is_listed = gate == GateCode.TEST_SET or (gate == GateCode.CALIBRATION and data.summary.task.outcome.classes)
    if is_listed and not data.summary.has_test_set:
        return True
    registry = data.registry
    return (
        gate == GateCode.CHAMPION and (registry.promotion.previous if registry.promotion else registry.champion) is None
    )
