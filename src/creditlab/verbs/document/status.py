"""The document's conclusion: where the model stands in the registry, and the evidence against it."""

from collections.abc import Iterable, Iterator

from ...display.blocks import NextStep
from ...errors import listing
from ...report.fairness import fairness_concerns
from ...report.model.data import shifted_features
from ...report.numbers import joined
from ...report.row_names import unseen_name
from ...tracking.registry.history import Entry
from ...validation.gates import Gate
from ...validation.ranking.contrasts import Significance
from ..repeat.text import method_note
from .data import DocumentData

_MOST_NAMED = 8


def status(data: DocumentData) -> str:
    """Say whether the document is of the champion, of another version, or of a search's own model."""
    registry, label = data.registry, data.row.label
    champion = f"The champion is version {registry.champion}." if registry.champion else "There is no champion."
    if built := registry.version_of_search:
        own = "with its own cut-off and no policy" if data.decisions else "and not a registered version"
        said = f"Draft: this describes the search {label}, {own}."
        if built == registry.champion:
            return f"{said} Version {built}, the champion, is built on this search."
        return f"{said} Version {built} is built on this search. {champion}"
    if registry.version is None:
        return f"Draft: the search {label} has no registered version. {champion}"
    said = f"Version {registry.version} ({label}) is "
    said += "the champion." if registry.is_champion else f"not in use. {champion}"
    if promotion := registry.promotion:
        how = "by force" if promotion.forced else "through the gates"
        subject = "It" if registry.is_champion else f"Version {registry.version}"
        said += f" {subject} was promoted {how} on {promotion.when[:10]} by {promotion.who}"
        said += f", as proposed by {promotion.proposed_by}" if promotion.proposed_by else ""
        said += "".join(f", and recalibrated on {entry.when[:10]}" for entry in registry.recalibrations[-1:]) + "."
    return said


def document_the_version(data: DocumentData) -> NextStep | None:
    """Return the command that documents the version built on this search, if the document is of the search alone."""
    if (number := data.registry.version_of_search) is None:
        return None
    words = ["document", data.name, "--version", str(number), "-o", f"version_{number}.html"]
    return NextStep(words, f"document version {number} as it was registered")


def concerns(data: DocumentData) -> list[str]:
    """Return the evidence against the model, which the document puts first."""
    return [
        *_about_promotion(data),
        *_about_data(data),
        *_about_performance(data),
        *_about_fairness(data),
        *_about_later_events(data),
    ]


def _about_promotion(data: DocumentData) -> Iterator[str]:
    registry = data.registry
    if registry.promotion and registry.promotion.forced:
        yield _forced_text("The promotion", registry.promotion)
    elif refusing := _refusing(registry.gates):
        yield f"These gates would refuse a promotion today: {refusing}."
    for entry in registry.recalibrations:
        if entry.forced:
            yield _forced_text(f"The recalibration to version {entry.version}", entry)
    if registry.version is not None and not registry.promotion:
        yield "There is no record that this version went through the gates."
    elif registry.is_champion and not isinstance(registry.history[-1], Entry):
        yield "It was last made the champion outside creditlab, without the gates."


def _refusing(gates: Iterable[Gate]) -> str:
    return listing(f"'{gate.name}'" for gate in gates if gate.refuses)


def _forced_text(subject: str, entry: Entry) -> str:
    refusing = _refusing(Gate(**gate) for gate in entry.gates)
    how = f"past these gates: {refusing}" if refusing else "although no gate failed"
    return f"{subject} was forced, {how}. The reason given: {entry.reason}"


def _about_data(data: DocumentData) -> Iterator[str]:
    findings = data.summary.findings
    if blocking := data.summary.blocking:
        yield f"The data has severe findings that nobody has accepted: {listing(blocking)}."
    if accepted := [finding.key for finding in findings if finding.accepted]:
        yield f"The author accepted these findings in the data: {listing(accepted)}."
    if warned := [finding.key for finding in findings if not finding.accepted and not finding.blocks]:
        yield f"The data checks warn of: {listing(warned, _MOST_NAMED)}."
    if shifted := shifted_features(data.summary, data.details.used_features):
        yield f"These features have changed from the training set to the test set: {listing(shifted, _MOST_NAMED)}."


def _about_performance(data: DocumentData) -> Iterator[str]:
    if better := data.labels_that_are(Significance.BETTER):
        yield f"In cross-validation, it is significantly worse than {joined(better)}."
    alike = data.labels_that_are(Significance.NOT_DIFFERENT)
    if unbeaten := [row.label for row in data.comparison.rows if row.is_reference and row.label in alike]:
        yield f"In cross-validation, it is not significantly better than {joined(unbeaten)}."
    yield from (f"Its fit gave a warning: {warning}" for warning in data.model.pipeline.state.get("warnings", []))
    back_test = data.decisions.back_test if data.decisions and not data.model.policy.recalibration else None
    if back_test and back_test.out_of_order:
        yield "The observed default rates of some grades are significantly out of order."
    if back_test and back_test.underestimated:
        grades = listing(back_test.underestimated)
        yield f"On {unseen_name(data.summary)}, the PD of these grades is significantly too low: {grades}."


def _about_fairness(data: DocumentData) -> list[str]:
    limit = next((entry.min_impact_ratio for entry in reversed(data.registry.entries)), None)
    return fairness_concerns(data.audit, limit) if data.audit else []


def _about_later_events(data: DocumentData) -> Iterator[str]:
    runs = data.own_monitoring
    if len(runs) and runs["result"].iloc[-1] == "FAILED":
        yield f"Its latest monitoring run, on {runs['file'].iloc[-1]}, failed."
    elif runs.empty and len(data.monitoring) and (last := data.monitoring.iloc[-1])["result"] == "FAILED":
        yield f"Version {last['version']} of this model failed monitoring on {last['file']}, and this one has had none."
    if data.repeats and not data.repeats[-1].same:
        yield f"The latest repeat of its search gave a different result. {data.repeats[-1].verdict}"
    if method_note(data.origin.method, data.origin.families):
        yield "Its search was made with another version of creditlab's method, so a repeat today may differ."
