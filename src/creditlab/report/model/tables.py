"""The tables that a run keeps of its model, with headings that people can read."""

from collections.abc import Iterator
from pathlib import PurePosixPath

import pandas as pd

from ...display.blocks import Block, Heading, NumberCell, Table, Text
from ...display.charts import Kind
from ...display.formats import metric_name, number_text, read_table
from ...validation.summary import SearchSummary
from ..artifacts.artifact import Artifact
from ..intervals import with_intervals
from ..row_names import unseen_name
from .words import ClassWords

_HEADINGS = {
    "added": "feature added",
    "aic": "AIC",
    "card": "on the scorecard",
    "card_gini_change": "change in the scorecard's Gini",
    "column": "feature",
    "columns": "features",
    "cooks_distance": "Cook's distance",
    "df": "degrees of freedom",
    "df_residual": "residual degrees of freedom",
    "gini": "Gini",
    "gini_change": "change in Gini",
    "gvif": "GVIF",
    "gvif_per_df": "GVIF per degree of freedom",
    "information_value": "information value of the card's bins",
    "information_value_change": "change in information value",
    "label": "model",
    "lr_df": "test's degrees of freedom",
    "lr_p": "p",
    "lr_statistic": "likelihood-ratio statistic",
    "pearson_residual": "Pearson residual",
    "second_column": "second feature",
    "share_inside_of_class": "of those, in the class",
    "share_outside_not_of_class": "of those, not in the class",
    "test_share": "test set share",
    "test_woe": "test set WoE",
    "vif": "VIF",
    "woe": "WoE",
}
_COLUMNS_BY_KIND: dict[Kind, tuple[str, ...]] = {
    "count": ("negatives", "positives", "rows", "rows_inside", "rows_outside", "open_loans"),
    "share": (
        *("share", "bad_rate", "test_share", "test_bad_rate"),
        *("support", "confidence", "share_inside_of_class", "share_outside_not_of_class"),
    ),
    "p": ("p", "lr_p"),
    "coefficient": ("coefficient", "standard_error"),
}
# The significant digits of the columns from which a row is scored by hand.
_SCORING_DIGITS = {
    **dict.fromkeys(("served_coefficient", "term_mean", "cumulative_hazard", "baseline_survival"), 7),
    **dict.fromkeys(("default_log_odds", "competing_log_odds", "competing_coefficient"), 7),
    **dict.fromkeys(("default_hazard", "competing_hazard", "chance_coefficient", "size_coefficient"), 7),
    **dict.fromkeys(("blank_value", "minimum", "maximum", "power", "centre", "scale", "time"), 10),
}
_KINDS = {name: kind for kind, names in _COLUMNS_BY_KIND.items() for name in names}


def stored_table_of(artifact: Artifact, words: ClassWords, max_rows: int | None) -> Table:
    """Return a table that a run stores. In that of the best trials, a hyperparameter keeps its configured name."""
    frame = read_table(artifact.content)
    if not PurePosixPath(artifact.file).stem.startswith("best_by_"):
        return model_table(frame, words, max_rows)
    return Table(frame, headings={name: _heading(name) for name in frame if name.startswith("cv_")}, max_rows=max_rows)


def model_table(frame: pd.DataFrame, words: ClassWords, max_rows: int | None = None) -> Table:
    """Return a table about a model. The columns X, X_low and X_high become one estimate with its interval."""
    served = ["coefficient"] if "term" in frame and "standard_error" not in frame else []
    for name in frame.select_dtypes(float).columns.intersection([*_SCORING_DIGITS, *served]):
        frame = frame.assign(**{name: [_exact_cell(value, _SCORING_DIGITS.get(name, 7)) for value in frame[name]]})
    frame = with_intervals(frame)
    headings = {name: _heading(name) for name in frame} | class_headings(words)
    if "card" in frame:
        headings["coefficient"] = "served coefficient"
    return Table(frame, kinds=_KINDS, headings=headings, max_rows=max_rows)


def _exact_cell(value: float, digits: int) -> NumberCell | None:
    return None if pd.isna(value) else NumberCell(value, "text", number_text(value, digits))


def class_headings(words: ClassWords) -> dict[str, str]:
    """Return the headings of the columns that count the two classes."""
    return {
        "negatives": words.negatives,
        "positives": words.positives,
        "bad_rate": words.bad_rate,
        "test_bad_rate": f"test set {words.bad_rate}",
    }


def _heading(name: str) -> str:
    if name.startswith("cv_"):
        return f"cross-validated {metric_name(name.removeprefix('cv_'))}"
    return _HEADINGS.get(name, name.replace("_", " "))


def confusion_blocks(content: bytes, summary: SearchSummary) -> Iterator[Block]:
    """Yield the stored confusion matrix."""
    counts = read_table(content)
    classes = list(counts.columns[1:])
    at = ", at the search's own cut-off" if summary.threshold is not None else ""
    yield Heading("Confusion matrix")
    rows = unseen_name(summary)
    yield Text(f"The actual and predicted classes of {rows}{at}. Any sampling weights are applied.", "note")
    yield Table(counts, kinds=dict.fromkeys(classes, "count"), headings={one: f"predicted {one}" for one in classes})
