"""What the store holds no evidence on. Nothing missing may pass for something that was found sound."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...validation.gates import NOT_JUDGED
from ...validation.monitoring.tables import ranking_metric
from .data import DocumentData


@dataclass(frozen=True)
class Gap:
    topic: str
    why: str
    remedy: str = ""


def gaps_of(dossier: DocumentData) -> dict[str, Gap]:
    """By their topics."""
    found = [*_of_the_evidence(dossier), *_of_later_rows(dossier), *_of_decisions(dossier), *_of_the_record(dossier)]
    return {gap.topic: gap for gap in found}


def _of_the_evidence(dossier: DocumentData) -> Iterator[Gap]:
    if not dossier.notes.strip():
        yield Gap("Purpose", "The author gave no notes, so the intended use is not stated.", "Add --notes notes.md.")
    if not any(not row.is_reference and row.summary is not dossier.summary for row in dossier.comparison.rows):
        yield Gap("Challengers", "No other model was searched on these rows.", "Run model=all on the same data.")
    if not any(row.benchmark for row in dossier.comparison.rows):
        remedy = "Search with data.benchmark=COLUMN." if dossier.decisions else ""
        yield Gap("Benchmark", "No score in present use was measured on these rows.", remedy)
    if not dossier.decisions and not dossier.test_bands:
        yield Gap("Calibration", f"A {dossier.summary.task.name} model gives no class probabilities to check.")


def _of_later_rows(dossier: DocumentData) -> Iterator[Gap]:
    if not dossier.has_test_sample_of_its_own:
        why = "The test rows are a random draw from the same file as the training rows, and so of the same period."
        yield Gap("Out-of-time test", why, "Search with data.test=FILE or data.time=COLUMN.")
    runs = dossier.monitoring
    judged = runs[runs["result"] != "too few rows"] if len(runs) else runs
    if not dossier.summary.profile.get("moves") and judged.empty:
        why = "No later rows have been compared with the training rows."
        yield Gap("Stability", why, "Monitor a later file, or search with data.test=FILE.")
    if judged.empty:
        why = "It has been monitored only on too few rows to judge." if len(runs) else "It has never been monitored."
        yield Gap("Monitoring", why, "Run creditlab monitor while it is the champion.")
    elif judged[ranking_metric(dossier.summary.task.headline)].isna().all():
        why = "No monitored file had outcomes."
        yield Gap("Performance in use", why, "Monitor a file with outcomes.")
    recalibrated = dossier.model.policy.recalibration
    own = dossier.own_monitoring
    if recalibrated and (own.empty or own["observed_positives"].isna().all()):
        why = f"It was set to {recalibrated.basis}, and has not been checked against outcomes since."
        yield Gap("The recalibrated level", why, "Monitor this version on a file with outcomes.")


def _of_decisions(dossier: DocumentData) -> Iterator[Gap]:
    if not dossier.decisions:
        why = f"It is measured only for a model of two classes, and this is a {dossier.summary.task.name} model."
        yield Gap("Fairness", why)
        return
    policy = dossier.model.policy
    if "profit" not in dossier.decisions.study.table:
        remedy = "Search with data.exposure, data.loss_rate and data.margin."
        yield Gap("Profit", "The search was not told what a decision earns or loses.", remedy)
    if not policy.grades:
        yield Gap("Grades", "The model is mapped to no master scale.", "Promote with --grades scale.csv.")
    if not policy.reason_texts:
        why = "No wording for customers is attached, so reasons are given as column names."
        yield Gap("Decline reasons", why, "Promote with --reason-texts reasons.csv.")
    if not dossier.audit:
        yield Gap("Fairness", "No protected column was named.", "Search with data.protected=[COLUMNS].")
    elif small := [f"{one.group} of {one.column}" for one in dossier.audit.groups if not one.judged]:
        yield Gap("Small protected groups", f"These have too few rows to judge: {', '.join(small)}.", "Add rows.")
    yield Gap(
        "Declined applicants", "Outcomes are known only for those who were accepted. No reject inference is made."
    )


def _of_the_record(dossier: DocumentData) -> Iterator[Gap]:
    standing = dossier.standing
    if not standing.promotion:
        yield Gap("Promotion", "No promotion of this model through the gates is on record.", "Run creditlab promote.")
    for gate in standing.gates:
        if gate.result == NOT_JUDGED and not _has_nothing_to_judge(dossier, gate.name):
            yield Gap(f"The gate '{gate.name}'", f"It could not judge: {gate.figure}.")
    if not dossier.repeats:
        yield Gap("Repeatability", "No repeat of the search is on record.", "Run creditlab run --repeat RUN.")


def _has_nothing_to_judge(dossier: DocumentData, gate: str) -> bool:
    """A first champion has no forerunner, and a model with no probabilities has that listed already."""
    standing = dossier.standing
    if gate == "against the champion":
        return (standing.promotion.previous if standing.promotion else standing.champion) is None
    return gate == "calibration" and not dossier.decisions and not dossier.test_bands
