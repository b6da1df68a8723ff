"""The descriptions, in Markdown, that MLflow's UI shows for experiments, runs, logged models and versions."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from ..display.formats import counted, metric_name, params_text, share_text
from ..scoring import StoredModel
from ..tracking.registry.history import Entry
from ..tracking.store.descriptions import escape_markdown
from ..validation.gates import Gate
from ..validation.ranking.comparison import Comparison
from ..validation.summary import SearchSummary
from .model.words import prediction_rule

if TYPE_CHECKING:  # it imports Optuna, which `compare` and `predict` do not need
    from ..search.trials import Trial
from .numbers import with_interval
from .ranking.verdict import verdict

_MOST_SPLITS = 4
_LONGEST_INPUTS = 1_200  # characters


def experiment_text(comparison: Comparison, other_pages: Mapping[str, str], latest_split: str) -> str:
    """Return the verdict, and how to find the searches and trials. `other_pages` are the other splits' addresses."""
    leader = comparison.leader
    basis = f"This ranking is for split `{leader.split_id}`: {escape_markdown(leader.split)}."
    if leader.split_id != latest_split:
        basis += (
            " The latest search is on another split, with fewer searches, and creditlab's commands use that one by "
            f"default. For this ranking, give `creditlab compare` the flag `--split {leader.split_id}`."
        )
    others = [
        f"- Not ranked here: [split {split}]({other_pages[split]}), {escape_markdown(about)}"
        for split, about in list(comparison.other_splits.items())[:_MOST_SPLITS]
    ]
    filters = (
        f"To see the searches, filter by `tags.creditlab.role = 'search'` and sort by "
        f"`cv_corrected_{comparison.metric}`. Each search's description links to a chart of its complete trials."
    )
    return "\n\n".join(filter(None, [escape_markdown(verdict(comparison)), basis, "\n".join(others), filters]))


def unranked_text(problem: str) -> str:
    """Return what takes the verdict's place when the searches cannot be ranked."""
    return f"There is none. {escape_markdown(problem[:600])}"


def headline_scores(summary: SearchSummary) -> dict[str, str]:
    """Return the main scores with their intervals, as text, by the names of their MLflow metrics."""
    performance = summary.performance
    scores = {}
    for name in dict.fromkeys([summary.objective, summary.task.headline]):
        scores[f"cv_corrected_{name}"] = str(performance.corrected[name])
        if summary.has_test_set:
            scores[f"test_{name}"] = str(performance.test_intervals[name])
    return scores


def _scores_text(summary: SearchSummary) -> str:
    performance, sentences = summary.performance, []
    for name in dict.fromkeys([summary.objective, summary.task.headline]):
        said = f"The {metric_name(name)} is {with_interval(performance.corrected[name], named=True)} in "
        said += f"cross-validation (`cv_corrected_{name}`)"
        if name in performance.nested:
            said += f", {with_interval(performance.nested[name])} in nested cross-validation (`cv_nested_{name}`)"
        if summary.has_test_set:
            said += f", and {with_interval(performance.test_intervals[name])} on the test set (`test_{name}`)"
        sentences.append(f"{said}.")
    return " ".join(sentences if summary.has_test_set else [*sentences, "There is no test set."])


def search_text(summary: SearchSummary, winner: int, importances: Mapping[str, float], trials: str) -> str:
    """Describe a search. `winner` is the number of its best trial, and `trials` a paragraph about them all."""
    settings = f", with {escape_markdown(params_text(summary.params))}" if summary.params else ""
    best = f"Trial {winner} is the best of {counted(summary.trials, 'trial')}{settings}."
    paragraphs = [text for text in (best, trials, _scores_text(summary)) if text]
    if importances:
        shares = [f"{escape_markdown(name)} {share:.0%}" for name, share in list(importances.items())[:8]]
        paragraphs.append(f"Hyperparameter importances: {', '.join(shares)}.")
    return "\n\n".join(paragraphs)


def trials_text(trials: "Sequence[Trial]", shown: int, page: str) -> str:
    """Return a link to `page`, which compares the best `shown` of the complete trials, and say what it leaves out."""
    pruned, failed = sum(trial.pruned for trial in trials), sum(trial.failed for trial in trials)
    complete = len(trials) - pruned - failed
    which = counted(complete, "complete trial")
    text = f"[Compare the {which if shown == complete else f'best {shown} of the {which}'}]({page})."
    if pruned or failed:
        left_out = " and ".join(f"{n:,} {kind}" for n, kind in ((pruned, "pruned"), (failed, "failed")) if n)
        text += (
            f" That leaves out {left_out}. Such a trial has no `cv_` metrics, and MLflow's parallel coordinates draw a "
            "missing value above the highest one."
        )
    return text


def trial_text(trial: "Trial", objective: str) -> str:
    """Say why a trial has no result. The text is empty for a complete trial."""
    if trial.failed:
        cause = escape_markdown(str(trial.evaluation.error)[:600])
        return f"**This trial failed**, so it has no metrics and no model. The cause: {cause}"
    if not trial.pruned:
        return ""
    return (
        f"**This trial was pruned** after {counted(len(trial.evaluation.fit_seconds), 'fold')}, on which another trial "
        f"had a clearly better {metric_name(objective)}. It has no model and no `cv_` metrics. To compare it with "
        f"other trials, use `first_folds_{objective}`."
    )


def search_model_text(summary: SearchSummary, model: StoredModel) -> str:
    """Describe a search's logged model."""
    text = f"The final model of the search {escape_markdown(summary.label)}."
    if summary.threshold is not None:
        text += (
            f"{_cut_off_text(summary, summary.threshold, '')} That is the search's own cut-off. "
            "A version with another one, or with a recalibration, has its own logged model."
        )
    return f"{text}\n\n{_inputs_text(model)}"


def changed_model_text(summary: SearchSummary, model: StoredModel, policy: str) -> str:
    """Describe the logged model of a version that has its own cut-off or policy."""
    cut_off = _cut_off_text(summary, summary.task.threshold_of(model.output), policy)
    return (
        f"The model of the search {escape_markdown(summary.label)}, with its own cut-off or policy.{cut_off} "
        f"The search's metrics were measured without these, so they are not repeated here.\n\n{_inputs_text(model)}"
    )


def _cut_off_text(summary: SearchSummary, threshold: float | None, policy: str) -> str:
    text = ""
    if threshold is not None and summary.task.is_pd:
        text = f" It approves when the PD is under {share_text(threshold)}."
    elif threshold is not None:
        text = f" It predicts {escape_markdown(prediction_rule(summary.task, threshold))}."
    return f"{text} Policy: {escape_markdown(policy)}." if policy else text


def _inputs_text(model: StoredModel) -> str:
    """List the columns that the model needs, as many as fit."""
    names = [f"{escape_markdown(one.name)} ({'category' if one.nominal else 'number'})" for one in model.inputs]
    shown = [name for name, length in zip(names, accumulate(map(len, names)), strict=True) if length < _LONGEST_INPUTS]
    if len(shown) < len(names):
        shown.append(f"and {len(names) - len(shown):,} more, which the file `MLmodel` lists")
    return (
        f"**Inputs ({len(names):,}):** {', '.join(shown) or 'none'}. "
        "The model checks its inputs itself, so MLflow's schema lists only the outputs."
    )


def version_text(summary: SearchSummary, model: StoredModel, entry: Entry, gates: Sequence[Gate], link: str) -> str:
    """Describe a promotion or a recalibration. `link` is the address of the logged model, or empty if there is none."""
    how = {"recalibrate": "recalibrated", "propose": "proposed"}.get(
        entry.action, "promoted"
    ) + f" by {escape_markdown(entry.who)}"
    reason = escape_markdown(entry.reason) or "none given"
    scores = _scores_text(summary) + _cut_off_text(summary, entry.threshold, entry.policy)
    paragraphs = [
        f"{escape_markdown(summary.label)}, {how}{' **by force**' if entry.forced else ''}. Reason: {reason}",
        scores + (f" [The logged model]({link})" if link else ""),
        "\n".join(map(_gate_line, gates)),
        _inputs_text(model),
    ]
    return "\n\n".join(paragraphs)


def _gate_line(gate: Gate) -> str:
    limit = f" (required: {escape_markdown(gate.limit)})" if gate.limit else ""
    return f"- {gate.name}: **{gate.result}**; {escape_markdown(gate.figure[:300])}{limit}"
