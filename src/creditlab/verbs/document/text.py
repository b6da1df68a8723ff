"""The document's own sentences."""

import shlex
from collections.abc import Iterator, Mapping
from math import inf
from pathlib import Path

import yaml

from ...display.formats import params_text, share_text
from ...errors import listing
from ...models import FAMILIES
from ...report.policy import cutoff_rule, policy_text
from ...scoring.usage import used_columns
from ...tracking.registry.history import Entry
from ...validation.gates import PASSED
from ...validation.ranking.comparison import ALPHA
from ...validation.ranking.rows import RankingRow
from ..repeat.text import method_note
from .data import DocumentData
from .gaps import Gap
from .tables import moment_text

_UNSET: tuple[object, ...] = (None, [], {})


def status(dossier: DocumentData) -> str:
    standing, label = dossier.standing, dossier.label
    champion = f"The champion is version {standing.champion}." if standing.champion else "There is no champion."
    if standing.version is None:
        entries = [move for move in standing.history if isinstance(move, Entry)]
        versions = sorted({entry.version for entry in entries if entry.run_id == dossier.summary.run_id})
        if versions:
            return f"A draft: {label} as its search found it, without the policy of version {versions[-1]}. {champion}"
        return f"A draft: {label} has not been promoted. {champion}"
    said = f"Version {standing.version} ({label}) is "
    said += "the champion." if standing.is_champion else f"not in use. {champion}"
    if promotion := standing.promotion:
        how = "by force" if promotion.forced else "through the gates"
        said += f" It was promoted {how} on {promotion.when[:10]} by {promotion.who}"
        said += "".join(f", and recalibrated on {entry.when[:10]}" for entry in standing.entries[1:][-1:]) + "."
    return said


def concerns(dossier: DocumentData) -> list[str]:
    """What the evidence holds against the model, which a reader must not have to dig for."""
    return [*_of_the_gates(dossier), *_of_the_figures(dossier), *_of_later_events(dossier)]


def _of_the_gates(dossier: DocumentData) -> Iterator[str]:
    standing = dossier.standing
    refusing = listing(f"'{gate.name}'" for gate in standing.gates if gate.refuses)
    if standing.promotion and standing.promotion.forced:
        overridden = (
            f"The promotion overrode {refusing}" if refusing else "The promotion was forced, though no gate failed"
        )
        yield f"{overridden}. The reason given: {standing.promotion.reason}"
    elif refusing:
        yield f"A promotion today would be refused by {refusing}."
    if standing.version is not None and not standing.promotion:
        yield "No record shows that this version went through the gates."
    elif standing.is_champion and not isinstance(standing.history[-1], Entry):
        yield "It was last made the champion outside creditlab and its gates."
    if blocking := dossier.summary.blocking:
        yield f"The data has severe findings that nobody has accepted: {listing(blocking)}."
    if accepted := [finding.key for finding in dossier.summary.findings if finding.accepted]:
        yield f"The author accepted these findings in the data: {listing(accepted)}."


def _of_the_figures(dossier: DocumentData) -> Iterator[str]:
    if better := [row.label for row in dossier.comparison.rows if _lead_over(dossier, row) < 0]:
        yield f"On the folds it is beaten beyond chance by {listing(better)}."
    back_test = dossier.decisions.back_test if dossier.decisions else None
    if back_test and back_test.out_of_order:
        yield "The observed rates of some grades are out of order, beyond chance."
    if back_test and not dossier.model.policy.recalibration:
        grades = back_test.table.iloc[:-1].dropna()
        # Bonferroni's correction, so that a sound scale of many grades is not flagged by chance.
        if too_low := list(grades["grade"][grades["jeffreys_p"] < ALPHA / len(grades)]):
            yield f"On the test rows, the risk of grade {listing(too_low)} is underestimated beyond chance."


def _of_later_events(dossier: DocumentData) -> Iterator[str]:
    runs = dossier.own_monitoring
    if len(runs) and runs["result"].iloc[-1] == "FAILED":
        yield f"Its latest monitoring, of {runs['file'].iloc[-1]}, failed."
    if dossier.repeats and not dossier.repeats[-1].same:
        yield f"The latest repeat of its search differed. {dossier.repeats[-1].verdict}"
    if method_note(dossier.origin.method):
        yield "Its search was made with another version of creditlab's method, so a repeat today may differ."


def _lead_over(dossier: DocumentData, row: RankingRow) -> float:
    """By how much the model is better than `row` on the folds, or 0 where that could be chance."""
    contrast = dossier.comparison.contrasts[dossier.label].get(row.label)
    if contrast is None or not contrast.p < ALPHA:
        return 0
    return -dossier.comparison.direction * contrast.on_folds.value


def first_answers(dossier: DocumentData, gaps: Mapping[str, Gap]) -> dict[str, str]:
    return {
        "The model": model_text(dossier),
        "How good?": _how_good(dossier),
        "Against what?": against_the_others(dossier),
        "Decisions": _decisions(dossier),
        "Gates": _gates(dossier),
        "Test rows": looks_text(dossier),
        "Not assessed": f"{'; '.join(gaps)}." if gaps else "",
    }


def model_text(dossier: DocumentData) -> str:
    summary, entry = dossier.summary, FAMILIES.get(dossier.summary.family)
    kind = entry.help if entry else dossier.origin.config.model.estimator
    used = len(used_columns(dossier.model.pipeline))
    return (
        f"{dossier.label} ({kind}) predicts '{summary.profile['target']}' from {used} of the "
        f"{len(summary.offered_columns)} columns that it was offered."
    )


def _how_good(dossier: DocumentData) -> str:
    summary, metric = dossier.summary, dossier.comparison.metric
    as_chosen = dossier.comparison.score_as_chosen(summary)
    return (
        f"Its {metric} is {as_chosen} cross-validated and corrected, and "
        f"{summary.performance.test_intervals[metric]} on {summary.profile['test_rows']:,} test rows."
    )


def against_the_others(dossier: DocumentData) -> str:
    leads = {row.label: _lead_over(dossier, row) for row in dossier.comparison.rows if row.label != dossier.label}
    groups = {
        "Beyond chance, it beats: {}.": [label for label, lead in leads.items() if lead > 0],
        "It cannot be told apart from: {}.": [label for label, lead in leads.items() if lead == 0],
        "It is beaten by: {}.": [label for label, lead in leads.items() if lead < 0],
    }
    return " ".join(sentence.format(listing(labels)) for sentence, labels in groups.items() if labels)


def _decisions(dossier: DocumentData) -> str:
    if not dossier.decisions:
        return ""
    cutoff = dossier.decisions.study.present
    on_test = cutoff.approvals[-1]
    said = f"It approves {cutoff_rule(cutoff)}: {share_text(on_test.approval_rate.value)} of the test rows"
    if on_test.approval_rate.value:
        said += f", with a bad rate of {share_text(on_test.bad_rate.value)} among them"
    if dossier.model.policy.recalibration:
        said += " at the old level"
    return f"{said}."


def _gates(dossier: DocumentData) -> str:
    standing = dossier.standing
    results = [gate.result for gate in standing.gates]
    counts = ", ".join(f"{results.count(result)} {result}" for result in dict.fromkeys([PASSED, *results]))
    return f"At its promotion: {counts}." if standing.promotion else f"If it were promoted today: {counts}."


def looks_text(dossier: DocumentData) -> str:
    known = [look for look in dossier.looks if look.share is not None]
    said = f"{len(known)} models have been scored on these rows, this one included"
    if len(known) == 1:
        said = "Only this model is known to have been scored on these rows"
    if in_part := sum(look.share != 1 for look in known):
        said += f"; {in_part} on a part of them"
    if deleted := sum(look.run.deleted for look in known):
        said += f"; {deleted} deleted since"
    if unknown := len(dossier.looks) - len(known):
        said += f". For {unknown} more, searched on other data under this name, it cannot be told"
    return f"{said}."


def data_facts(dossier: DocumentData) -> dict[str, str]:
    summary, data = dossier.summary, dossier.origin.config.data
    profile = summary.profile
    return {
        "Source": _source(dossier),
        "Target": f"'{profile['target']}', {summary.task.name}; {profile['balance']}.",
        "Bad and good": _positive_class(dossier),
        "Rows": f"{profile['rows']:,}: {profile['train_rows']:,} to train on and {profile['test_rows']:,} to test.",
        "Test rows": _test_rows(dossier),
        "Customers": f"The rows of one '{data.group}' stay on one side of every split." if data.group else "",
        "Weights": _weights(dossier),
    }


def _positive_class(dossier: DocumentData) -> str:
    if not dossier.decisions:
        return ""
    negative, positive = dossier.summary.task.labels
    return f"A bad row is one of the positive class, '{positive}'. To approve is to predict '{negative}'."


def _source(dossier: DocumentData) -> str:
    data = dossier.origin.config.data
    if data.builtin:
        return f"The built-in data set {data.builtin}"
    if data.query:
        return f"The query: {data.query}"
    return str(dossier.origin.data_file or data.path or "A data frame, given in Python")


def _test_rows(dossier: DocumentData) -> str:
    config = dossier.origin.config
    if config.data.test:
        return f"Those of {Path(config.data.test).name}. Whether they are of a later period is for the author to say."
    if config.data.time:
        gap = f", after a gap of {config.data.time_gap}" if config.data.time_gap else ""
        return f"The latest by '{config.data.time}'{gap}."
    return f"A random {config.test_size:.0%}, drawn with the seed {config.seed}."


def _weights(dossier: DocumentData) -> str:
    data = dossier.origin.config.data
    if data.weight:
        return f"Each row stands for as many as '{data.weight}' says, and every rate and metric is weighted so."
    if data.base_rate:
        return f"The population's positive rate is given as {share_text(data.base_rate)}."
    return "None: the rows are taken to be the population as it comes."


def model_facts(dossier: DocumentData) -> dict[str, str]:
    summary, config, model = dossier.summary, dossier.origin.config, dossier.model
    failed = f", of which {summary.failed_trials} failed" if summary.failed_trials else ""
    trials = f"The best of {summary.trials} trials" if summary.trials > 1 else "One trial"
    return {
        "Found by": f"{trials}{failed}, by {summary.objective} over {config.folds} folds.",
        "Settings": params_text(summary.params) or "It has no hyperparameters.",
        "Inputs": ", ".join(column.name for column in model.inputs) or "None.",
        "Balancing": _balancing(dossier),
        "Calibration": _calibration(dossier),
        "Policy": policy_text(model.policy, summary.task.threshold_of(model.output)),
        "Run": summary.run_id,
    }


def _balancing(dossier: DocumentData) -> str:
    if not dossier.summary.task.outcome.classes:
        return ""
    return f"balance={dossier.origin.config.balance.method}, on the training side of each fold alone."


def _calibration(dossier: DocumentData) -> str:
    output, line = dossier.model.output, dossier.model.policy.recalibration
    if output["task"] != "binary":
        return ""
    said = (
        f"The log odds are {output['slope']:.4g} times the raw score, plus {output['intercept'] + output['shift']:.4g}."
    )
    return f"{said} The recalibration multiplies them by {line.slope:.4g}, and adds {line.shift:.4g}." if line else said


def cutoff_basis(dossier: DocumentData) -> str:
    """Whether the cut-off in force is the search's own."""
    summary = dossier.summary
    if summary.task.threshold_of(dossier.model.output) != summary.threshold:
        return "It was set at the promotion."
    if dossier.origin.config.threshold == "native":
        return "Nobody has chosen it: it is the model's own boundary, and has no business meaning."
    return f"The search set it, with threshold={dossier.origin.config.threshold}."


def repeat_command(dossier: DocumentData) -> str:
    return shlex.join(["creditlab", "run", "--repeat", dossier.summary.run_id])


def origin_facts(dossier: DocumentData) -> dict[str, str]:
    origin = dossier.origin
    return {
        "Searched": f"On {moment_text(origin.run.started)} by {origin.run.tags.get('mlflow.user', 'unknown')}",
        "Command": dossier.summary.command,
        "Commit": origin.run.tags.get("mlflow.source.git.commit", ""),
        "Data's hash": origin.run.tag("data_hash"),
        "Versions": ", ".join(f"{name} {version}" for name, version in origin.versions.items()),
    }


def settings_lines(dossier: DocumentData) -> str:
    """config.yaml with a line for each section, and without the keys that have no value."""
    lines = []
    for section, value in yaml.safe_load(dossier.origin.config_text).items():
        given = {key: one for key, one in value.items() if one not in _UNSET} if isinstance(value, dict) else value
        if given not in _UNSET:
            flow = yaml.safe_dump(
                {section: given}, default_flow_style=True, sort_keys=False, allow_unicode=True, width=inf
            )
            lines.append(flow.strip()[1:-1])
    return "\n".join(lines)
