"""What the report and the development document both show of a search's data."""

from collections.abc import Collection, Iterator

import pandas as pd

from ...display.blocks import Block, Details, Table, Text
from ...display.formats import counted
from ...errors import listing
from ...scoring import StoredModel
from ...scoring.derived import DerivedColumn
from ...validation.summary import SearchSummary
from ..findings import columns_table, finding_blocks

_SMALL_PSI = 0.1
_KINDS = {"number": "numeric", "nominal": "categorical"}


def findings_blocks(summary: SearchSummary) -> list[Block]:
    """Return every finding of the data checks that applies to the model."""
    blocks = list(finding_blocks(summary.findings))
    return blocks or [Text("The data checks found no problem that applies to this model.")]


def columns_details(summary: SearchSummary) -> Details:
    """Return the folded table of how each column of the file was read."""
    columns = [one | {"kind": _KINDS.get(one["kind"], one["kind"])} for one in summary.profile["columns"]]
    return Details("How each column was read", [columns_table(columns)], counted(len(columns), "column"))


def formulas_table(model: StoredModel) -> Table:
    """Return the formula of each derived feature that the model uses, with how its dates are written."""

    def dates(column: DerivedColumn) -> str | None:
        return "; ".join(f"{one.name}: {one.date_format.in_words}" for one in column.sources if one.date_format) or None

    rows = [{"feature": one.name, "formula": one.formula, "reads": dates(one)} for one in model.derived]
    return Table(pd.DataFrame(rows).dropna(axis="columns", how="all"), "Derived features")


def correlation_blocks(summary: SearchSummary) -> Iterator[Block]:
    """Yield the folded table of the most correlated columns, if there are any."""
    if pairs := summary.profile["correlations"]:
        table = Table(pd.DataFrame(pairs), headings={"first": "column", "second": "with", "r": "correlation"})
        yield Details("The strongest correlations", [table], "in the training set")


def shifted_features(summary: SearchSummary, used: Collection[str]) -> list[str]:
    """Return the quoted names of the model's features that have changed from the training set to the test set."""
    moves = (move for move in summary.profile.get("moves", []) if move["column"] in used)
    return [f"'{move['column']}'" for move in moves if move["psi"] > max(_SMALL_PSI, move["by_chance"])]


def stability_blocks(summary: SearchSummary, used: Collection[str], max_rows: int | None = None) -> Iterator[Block]:
    """Yield how far each feature has moved in a test set that is not a random sample. `used` are the model's."""
    rows = [
        {
            "feature": move["column"],
            "in the model": "yes" if move["column"] in used else "no",
            "PSI": move["psi"],
            "PSI that sampling alone may give": move["by_chance"],
        }
        for move in summary.profile.get("moves", [])
    ]
    if rows:
        shifted = shifted_features(summary, used)
        which = f"The distribution of {listing(shifted)}" if shifted else "No feature of the model"
        yield Text(
            f"{which} has changed from the training set to the test set, by a significant PSI over {_SMALL_PSI}."
        )
        yield Table(pd.DataFrame(rows), "Change in each feature", max_rows=max_rows)
