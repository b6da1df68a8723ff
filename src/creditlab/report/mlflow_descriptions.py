"""The descriptions, in Markdown, that MLflow's UI shows for an experiment, a search and a version."""

import re
from collections.abc import Mapping, Sequence

from ..display.formats import counted, metric_name, params_text, share_text
from ..validation.gates import Gate
from ..validation.ranking.comparison import Comparison
from ..validation.summary import SearchSummary
from .model.words import prediction_rule
from .numbers import with_interval
from .ranking.verdict import verdict

# An underscore within a word, as in a column's name, means nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>|#~&]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")


def _literal(text: object) -> str:
    """Escape a user's text, so that it is not read as Markdown or HTML."""
    return _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", " ".join(str(text).split()))


def experiment_text(comparison: Comparison) -> str:
    """Return the latest verdict, and how to find the searches and trials in the UI."""
    return (
        f"{_literal(verdict(comparison))}\n\n"
        f"This ranking is for split `{comparison.leader.split_id}`: {_literal(comparison.leader.split)}. "
        f"To see the searches, filter by `tags.creditlab.role = 'search'` and sort by "
        f"`cv_corrected_{comparison.metric}`. For one family's trials, filter by "
        f"`tags.creditlab.role = 'trial' and tags.creditlab.model = '{comparison.leader.family}'`."
    )


def headline_scores(summary: SearchSummary) -> dict[str, str]:
    """Return the main scores with their intervals, as text, by the names of their MLflow metrics."""
    performance = summary.performance
    scores = {}
    for name in dict.fromkeys([summary.objective, summary.task.headline]):
        scores[f"cv_corrected_{name}"] = str(performance.corrected[name])
        scores[f"test_{name}"] = str(performance.test_intervals[name])
    return scores


def _scores_text(summary: SearchSummary) -> str:
    corrected, test = summary.performance.corrected, summary.performance.test_intervals
    return " ".join(
        f"The {metric_name(name)} is {with_interval(corrected[name], named=True)} in cross-validation "
        f"(`cv_corrected_{name}`), and {with_interval(test[name])} on the test set (`test_{name}`)."
        for name in dict.fromkeys([summary.objective, summary.task.headline])
    )


def search_text(summary: SearchSummary, winner: int, importances: Mapping[str, float]) -> str:
    """Describe a search. `winner` is the number of its best trial."""
    settings = f", with {_literal(params_text(summary.params))}" if summary.params else ""
    paragraphs = [f"Trial {winner} is the best of {counted(summary.trials, 'trial')}{settings}.", _scores_text(summary)]
    if importances:
        shares = [f"{_literal(name)} {share:.0%}" for name, share in list(importances.items())[:8]]
        paragraphs.append(f"Hyperparameter importances: {', '.join(shares)}.")
    return "\n\n".join(paragraphs)


def version_text(
    summary: SearchSummary,
    gates: Sequence[Gate],
    *,
    who: str,
    reason: str,
    forced: bool,
    threshold: float | None,
    policy: str,
    link: str,
) -> str:
    """Describe a promotion. `link` is the address of the logged model, or empty if there is none."""
    how = " **by force**" if forced else ""
    cut_off = ""
    if threshold is not None and summary.task.is_pd:
        cut_off = f" It approves when the PD is under {share_text(threshold)}."
    elif threshold is not None:
        cut_off = f" It predicts {_literal(prediction_rule(summary.task, threshold))}."
    if policy:
        cut_off += f" Policy: {_literal(policy)}."
    paragraphs = [
        f"{_literal(summary.label)}, promoted by {_literal(who)}{how}. Reason: {_literal(reason) or 'none given'}",
        f"{_scores_text(summary)}{cut_off}" + (f" [The logged model]({link})" if link else ""),
        "\n".join(map(_gate_line, gates)),
    ]
    return "\n\n".join(paragraphs)


def _gate_line(gate: Gate) -> str:
    limit = f" (required: {_literal(gate.limit)})" if gate.limit else ""
    return f"- {gate.name}: **{gate.result}**; {_literal(gate.figure[:300])}{limit}"
