"""The coefficient table of a scorecard, or of a logistic, linear or Cox model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ....display.formats import counted
from ....errors import listing
from ....models.family import AMOUNTS
from ....prepare.sample import DEFAULTED, CodedRows
from ...artifacts.artifact import Artifact, table
from ...numbers import joined
from .refit import Refit, RefitFailed, refit
from .terms import Terms

INTERCEPT = "(intercept)"
_MOST_TERMS = 300
_MOST_CELLS = 10_000_000  # of the design; statsmodels holds several copies of it
# In effective customers behind one term. The sandwich estimator sees only the residuals that they leave.
_TOO_FEW, _FEW = 4, 20
_EVENTS_PER_TERM = 10
_MOST_NAMED = 6
_MOST_CHARTED = 30
_RATIOS = {"binary": "odds_ratio", "survival": "hazard_ratio"}
_TITLES = {"binary": "Coefficients and odds ratios", "survival": "Coefficients and hazard ratios"}


@dataclass(frozen=True)
class CoefficientTable:
    """A table of coefficients, with the sentences that a reader needs beside it."""

    frame: pd.DataFrame
    notes: list[str]

    @property
    def served_column(self) -> str:
        """What a note calls the column that holds the model's own coefficients."""
        return "served coefficient" if "served_coefficient" in self.frame else "coefficient"

    def artifact(self, *last_notes: str) -> Artifact:
        title = next((_TITLES[task] for task, ratio in _RATIOS.items() if ratio in self.frame), "Coefficients")
        return table("coefficients", title, self.frame, " ".join([*self.notes, *last_notes]))


def served_table(terms: Terms, has_intercept: bool = True, *notes: str) -> CoefficientTable:
    """Return the model's own coefficients, with no statistics."""
    frame = pd.DataFrame({"term": [INTERCEPT, *terms.names]})
    if terms.units is not None:
        frame["unit"] = ["", *terms.units]
    frame["coefficient"] = np.append(terms.intercept, terms.served) + 0.0
    return CoefficientTable(frame.iloc[0 if has_intercept else 1 :], list(notes))


def refitted_table(
    terms: Terms,
    design_of: Callable[[np.ndarray], np.ndarray],
    train: CodedRows,
    groups: np.ndarray | None,
    differences: list[str],
) -> CoefficientTable:
    """Fit the terms again on the training rows. If that cannot be done, the table has the model's own coefficients.

    `design_of` turns read rows into (rows, terms). `differences` says how the model itself was fitted otherwise, in
    phrases that follow "fitted", such as "with a penalty".
    """
    task = train.outcome.task
    has_intercept = task != "survival"
    if not terms.names:
        return served_table(terms, has_intercept, "The model has no terms, so every row gets the same score.")
    rows = _affordable_rows(len(train.y), len(terms.names))
    some, customers = train.take(rows), None if groups is None else groups[rows]
    try:
        if len(terms.names) > _MOST_TERMS:
            raise RefitFailed(f"the model has {len(terms.names):,} terms, and at most {_MOST_TERMS} are fitted again")
        fit = refit(task, design_of(some.coded), some.y, some.weight, customers)
    except RefitFailed as why:
        said = f"There are no standard errors or p-values, because {why}. These are the served model's coefficients."
        return served_table(terms, has_intercept, said)

    frame = served_table(terms).frame
    served = frame.pop("coefficient")
    unsupported = fit.robust & (fit.effective_customers < _TOO_FEW)
    frame = frame.assign(**_statistics(fit.coefficients, np.where(unsupported, np.nan, fit.errors), _RATIOS.get(task)))
    frame = frame.assign(vif=fit.vif, served_coefficient=served)
    notes = [*_basis(fit, some, len(train.y), customers), *_cautions(fit, frame["term"], some, customers)]
    shown = slice(0 if has_intercept else 1, None)
    how = f", which was fitted {joined(differences)}" if differences else ""
    if np.allclose(served[shown], fit.coefficients[shown], rtol=1e-6, atol=1e-12):
        how = ", and equals the estimate"
    notes.append(f"The served coefficient is that of the model itself{how}.")
    return CoefficientTable(frame.iloc[shown], notes)


def most_significant(coefficients: pd.DataFrame) -> pd.DataFrame:
    """Return the terms of a table that a chart shows, smallest p-value first. A numeric term's name has its unit."""
    if "z" not in coefficients:
        return coefficients.iloc[:0]
    terms = coefficients[(coefficients["term"] != INTERCEPT) & coefficients["z"].notna()]
    if "unit" in terms:
        units = terms["unit"].astype(str)
        terms = terms.assign(term=terms["term"].mask(units.str.fullmatch(r"per \S+"), terms["term"] + ", " + units))
    return terms.sort_values("z", key=abs, ascending=False).head(_MOST_CHARTED)


def _affordable_rows(rows: int, terms: int) -> np.ndarray:
    most = _MOST_CELLS // terms
    return np.arange(rows) if rows <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _statistics(estimate: np.ndarray, error: np.ndarray, ratio: str | None) -> dict[str, np.ndarray]:
    """Return the columns of Wald's tests and 95% intervals. The first entry is the intercept, which has no ratio."""
    z = estimate / np.where(error > 0, error, np.nan)
    ends = {"_low": estimate + ndtri(0.025) * error, "_high": estimate + ndtri(0.975) * error}
    columns = {"coefficient": estimate, **{f"coefficient{end}": values for end, values in ends.items()}}
    columns |= {"standard_error": error, "z": z, "p": 2 * ndtr(-np.abs(z))}
    if ratio:
        with np.errstate(over="ignore"):
            for end, values in ({"": estimate} | ends).items():
                columns[f"{ratio}{end}"] = np.append(np.nan, np.exp(values[1:]))
    return columns


def _basis(fit: Refit, rows: CodedRows, training_rows: int, groups: np.ndarray | None) -> list[str]:
    """Say what was fitted, and what the standard errors allow for."""
    which = f"all {training_rows:,}" if len(rows.y) == training_rows else f"a random {len(rows.y):,} of the"
    weighted = "" if rows.weight is None else ", weighted to the population"
    without = "no balancing and no penalty" if rows.outcome.classes else "no penalty"
    errors = "Standard errors are the usual ones, for independent rows."
    if fit.robust:
        clustered = "" if groups is None else f", clustered by {counted(len(np.unique(groups)), 'customer')}"
        errors = f"Standard errors are robust (sandwich){clustered}."
    return [
        f"The estimates and 95% intervals come from one fit of the model's terms on {which} training rows{weighted}, "
        f"with {without}.",
        errors,
        "They do not account for any selection, binning or transformation of the terms on these same rows, which "
        "makes p-values too small and intervals too narrow.",
    ]


def _cautions(fit: Refit, names: pd.Series, rows: CodedRows, groups: np.ndarray | None) -> list[str]:
    """Name the terms whose statistics are missing or doubtful, and say why."""
    who = "rows" if groups is None else "customers"
    judged = fit.robust & np.isfinite(fit.coefficients)
    too_few = judged & (fit.effective_customers < _TOO_FEW)
    few = judged & (fit.effective_customers < _FEW) & ~too_few
    reasons = (
        (fit.aliased, "No estimate for {}: constant, or a linear combination of the terms above."),
        (fit.separating, "No finite estimate for {}: the outcome of some rows is predicted perfectly (separation)."),
        (too_few, f"No standard error for {{}}: fewer than {_TOO_FEW} {who} decide the estimate."),
        (few, f"The interval may be too narrow for {{}}: fewer than {_FEW} {who} decide the estimate."),
    )
    notes = [text.format(listing(map(repr, names[mask]), _MOST_NAMED)) for mask, text in reasons if mask.any()]
    if rows.outcome.task not in AMOUNTS:
        is_rare = rows.y[:, 1] == DEFAULTED if rows.y.ndim > 1 else rows.y == np.bincount(rows.y).argmin()
        events, terms = is_rare.sum() if groups is None else len(np.unique(groups[is_rare])), len(names) - 1
        if events < _EVENTS_PER_TERM * terms:
            outcome = "the event" if rows.y.ndim > 1 else "the rarer outcome"
            notes.append(
                f"Only {events:,} {who} have {outcome}, for {counted(terms, 'term')}, so all intervals are approximate."
            )
    return notes
