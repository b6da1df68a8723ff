"""The tables that a run keeps of its model, with headings that people can read."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from ...display.blocks import Block, Heading, Table, Text
from ...display.charts import Kind
from ...display.formats import metric_name, stored_table
from ..artifacts.artifact import Artifact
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
    "information_value_change": "change in information value",
    "label": "model",
    "lr_df": "test's degrees of freedom",
    "lr_p": "p",
    "lr_statistic": "likelihood-ratio statistic",
    "odds_ratio_high": "95% interval to",
    "odds_ratio_low": "95% interval from",
    "pearson_residual": "Pearson residual",
    "second_column": "second feature",
    "share_inside_of_class": "of those, in the class",
    "share_outside_not_of_class": "of those, not in the class",
    "test_share": "test set share",
    "test_woe": "test set WoE",
    "woe": "WoE",
}
_COUNTS = ("negatives", "positives", "rows", "rows_inside", "rows_outside")
_SHARES = ("support", "confidence", "share_inside_of_class", "share_outside_not_of_class")


def stored_table_blocks(artifact: Artifact, max_rows: int | None, words: ClassWords) -> Iterator[Block]:
    """Yield a stored table's note and its first `max_rows` rows."""
    frame = stored_table(artifact.content)
    has_hyperparameters = PurePosixPath(artifact.file).stem.startswith("best_by_")
    headings = {name: _heading(name, has_hyperparameters) for name in frame.columns}
    kinds: dict[str, Kind] = {}
    if not has_hyperparameters:
        headings |= class_headings(words)
        kinds = {**dict.fromkeys(_COUNTS, "count"), **dict.fromkeys(_SHARES, "share")}
    yield Text(artifact.note, "note")
    yield Table(frame.round({"woe": 3, "test_woe": 3}), kinds=kinds, headings=headings, max_rows=max_rows)
    if max_rows is not None and len(frame) > max_rows:
        yield Text(f"The whole table is {artifact.file}, in the search's MLflow run.", "note")


def class_headings(words: ClassWords) -> dict[str, str]:
    """Return the headings of the columns that count the two classes."""
    return {
        "negatives": words.negatives,
        "positives": words.positives,
        "bad_rate": words.bad_rate,
        "test_bad_rate": f"test set {words.bad_rate}",
    }


def _heading(name: str, has_hyperparameters: bool) -> str:
    """Return a column's heading. A hyperparameter keeps the name by which it is configured."""
    if name.startswith("cv_"):
        return f"cross-validated {metric_name(name.removeprefix('cv_'))}"
    return name if has_hyperparameters else _HEADINGS.get(name, name.replace("_", " "))


def confusion_blocks(content: bytes, has_cutoff: bool) -> Iterator[Block]:
    """Yield the stored confusion matrix of the test set."""
    counts = stored_table(content)
    classes = list(counts.columns[1:])
    at = ", at the search's own cut-off" if has_cutoff else ""
    yield Heading("Confusion matrix")
    yield Text(f"The actual and predicted classes of the test set{at}. Any sampling weights are applied.", "note")
    yield Table(counts, kinds=dict.fromkeys(classes, "count"), headings={one: f"predicted {one}" for one in classes})
