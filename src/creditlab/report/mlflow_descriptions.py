"""What MLflow's UI says on the page of an experiment, a search and a version. It is Markdown."""

import re
from collections.abc import Mapping, Sequence

from ..display.formats import params_text
from ..validation.gates import Gate
from ..validation.ranking.comparison import Comparison
from ..validation.summary import SearchSummary
from .ranking.verdict import verdict

# An underscore within a word, as in a column's name, means nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>|#~&]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")


def _literal(text: object) -> str:
    """Users' text stays text."""
    return _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", " ".join(str(text).split()))


def experiment_text(comparison: Comparison) -> str:
    return (
        f"{_literal(verdict(comparison))}\n\n"
        f"That is on split `{comparison.leader.split_id}`: {_literal(comparison.leader.split)}. "
        f"To see the searches, filter by `tags.creditlab.role = 'search'` and sort by "
        f"`cv_corrected_{comparison.metric}`. For one family's trials, filter by "
        f"`tags.creditlab.role = 'trial' and tags.creditlab.model = '{comparison.leader.family}'`."
    )


def headline_scores(summary: SearchSummary) -> dict[str, str]:
    """By the names of their metrics, each with its interval."""
    performance = summary.performance
    scores = {}
    for name in dict.fromkeys([summary.objective, summary.task.headline]):
        scores[f"cv_corrected_{name}"] = str(performance.corrected[name])
        scores[f"test_{name}"] = str(performance.test_intervals[name])
    return scores


def _scores_text(summary: SearchSummary) -> str:
    return ", ".join(f"`{name}` {score}" for name, score in headline_scores(summary).items())


def search_text(summary: SearchSummary, winner: int, importances: Mapping[str, float]) -> str:
    settings = f", with {_literal(params_text(summary.params))}" if summary.params else ""
    paragraphs = [f"Trial {winner} won among {summary.trials}{settings}.", f"{_scores_text(summary)}."]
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
    """`link` leads to the logged model, if there is one."""
    how = "**by force**" if forced else "without force"
    cut_off = "" if threshold is None else f" Threshold {threshold:.3f}."
    if policy:
        cut_off += f" Policy: {_literal(policy)}."
    paragraphs = [
        f"{_literal(summary.label)}, promoted by {_literal(who)} {how}. Reason: {_literal(reason) or 'none given'}",
        f"{_scores_text(summary)}.{cut_off}" + (f" [The logged model]({link})" if link else ""),
        "\n".join(map(_gate_line, gates)),
    ]
    return "\n\n".join(paragraphs)


def _gate_line(gate: Gate) -> str:
    limit = f" (limit: {_literal(gate.limit)})" if gate.limit else ""
    return f"- {gate.name}: **{gate.result}**; {_literal(gate.figure[:300])}{limit}"
