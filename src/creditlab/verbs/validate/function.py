"""Validating scores that anyone made."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...composition import Composer
from ...data.scored_table import ScoreColumns, load_scored_table
from ...errors import UserError, require_choice
from ...export.pages import page_bytes
from ...invocation import option
from ...tracking.runs.validation_runs import PAGE, log_validation
from ...tracking.store.client import open_store
from ...validation.scores.assessment import assess_scores
from ...validation.scores.fractions import assess_fractions
from ..common.arguments import Rows, Settings, builtin_value, overrides_of, training_data
from ..common.destination import PAGE_FORMATS, Destination
from .result import ValidationResult

_KEYS = (
    *(
        "name",
        "positive",
        "positive_is",
        "negative",
        "weight",
        "base_rate",
        "group",
        "protected",
        "missing",
        "mature",
        "day_first",
    ),
    *("url", "query", "header", "sheet", "separator", "encoding", "decimal"),
)


def validate(
    rows: Rows | None = None,
    *,
    outcome: str,
    pd: str | Sequence[str] = (),
    score: str | Sequence[str] = (),
    fraction: str | Sequence[str] = (),
    safe: str | None = None,
    grade: str | None = None,
    id: str | None = None,
    by: str | None = None,
    segment: str | None = None,
    initial_auc: float | None = None,
    output: str | Path | None = None,
    settings: Settings = None,
) -> ValidationResult:
    """Test scores against their outcomes, without refitting them, and log a run. A red light raises nothing.

    Args:
        rows: The scored rows, as a data frame or a file's path.
        outcome: The column that says whether the loan defaulted, or that holds its true fraction.
        pd: One or more columns of PDs.
        score: One or more columns of scores that are no PDs.
        fraction: In place of both, one or more columns of predicted fractions, such as losses given default.
        safe: "high" or "low": which end of `score` is safe.
        grade: The column of rating grades.
        id: The column of customers, to follow their grades from period to period.
        by: "COLUMN", "COLUMN:month" or "COLUMN:quarter", to also test each period.
        segment: A column whose values are also tested one by one.
        initial_auc: The AUC of the first score when it was developed.
        output: A file for the report: .html, .docx or .xlsx.
        settings: `data.` keys, such as `data.positive`, `data.weight` and `data.protected`.
    """
    pds, scores, fractions = ([names] if isinstance(names, str) else list(names) for names in (pd, score, fraction))
    _check(pds, scores, fractions, safe, initial_auc := builtin_value(initial_auc))
    overrides = overrides_of(settings)
    for key, _ in overrides:
        require_choice("key", ".".join(key.split(".")[:2]), [f"data.{name}" for name in _KEYS])
    frame, keys = training_data(rows, None, outcome)
    config = Composer().config([("data", "file"), *keys, ("data.id", id), *overrides])
    destination = None if output is None else Destination(output, PAGE_FORMATS, config.data.path)
    try:
        table = load_scored_table(config, frame, ScoreColumns(pds, scores, grade, by, segment, fractions))
    except UserError as error:  # the reader names the keys of a search
        message = str(error).replace("data.target", option("outcome")).replace("data.id", option("id"))
        raise UserError(message.replace(", or set data.task=regression", "")) from None
    assessment = assess_fractions(table) if fractions else assess_scores(table, pds, safe == "high", initial_auc)
    notes = list(table.notes)
    if grade and id and by and not fractions and assessment.migration is None:
        notes.append(
            f"No migration is shown. It needs periods in time, with each '{id}' at most once in each, and some in two."
        )
    result = ValidationResult(table.name, notes, assessment)
    params = {
        "outcome": outcome,
        "pd": pds,
        "score": scores,
        "fraction": fractions,
        "safe": safe,
        "grade": grade,
        "by": by,
        "segment": segment,
    }
    params |= {"initial_auc": initial_auc, "file": Path(config.data.path).name if config.data.path else None}
    with open_store(create=True) as store:
        run_id = log_validation(store, table, assessment, params, page_bytes(result.title, result.blocks(), PAGE))
    if destination:
        destination.write(page_bytes(result.title, result.blocks(), destination.path))
    return replace(result, run_id=run_id, _written=output)


def _check(
    pds: list[str], scores: list[str], fractions: list[str], safe: str | None, initial_auc: float | None
) -> None:
    if not (names := [*pds, *scores, *fractions]):
        raise UserError(f"Name the column to validate, with {option('pd')}, {option('score')} or {option('fraction')}.")
    if fractions and (pds or scores or initial_auc is not None):
        others = f"{option('pd')}, {option('score')} and {option('initial_auc')}"
        raise UserError(f"{option('fraction')} has an outcome of its own. Leave out {others}.")
    if len(set(names)) < len(names):
        raise UserError("A column is named twice as a PD or a score. Name it once.")
    if bool(scores) != (safe is not None):
        raise UserError(
            f"{option('score')} and {option('safe')} go together: say whether a high or a low score is safe."
        )
    if safe is not None:
        require_choice(option("safe"), safe, ["high", "low"])
    if initial_auc is not None and not 0.5 <= initial_auc <= 1:
        raise UserError(f"{option('initial_auc')} must be from 0.5 to 1, not {initial_auc:g}. It is (Gini + 1) / 2.")
