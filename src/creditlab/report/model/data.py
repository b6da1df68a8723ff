"""What the report and the development document both show of a search's data."""

from collections.abc import Collection, Iterator

import pandas as pd

from ...display.blocks import Block, Details, Table, Text
from ...display.formats import columns_table, counted
from ...validation.summary import SearchSummary
from ..findings import finding_blocks

_KINDS = {"number": "numeric", "nominal": "categorical"}


def findings_blocks(summary: SearchSummary) -> list[Block]:
    """Return every finding of the data checks that applies to the model."""
    blocks = list(finding_blocks(summary.findings))
    return blocks or [Text("The data checks found no problem that applies to this model.")]


def columns_details(summary: SearchSummary) -> Details:
    """Return the folded table of how each column of the file was read."""
    table = columns_table(summary.profile["columns"]).replace({"kind": _KINDS})
    return Details("How each column was read", [Table(table)], counted(len(table), "column"))


def correlation_blocks(summary: SearchSummary) -> Iterator[Block]:
    """Yield the folded table of the most correlated columns, if there are any."""
    if pairs := summary.profile["correlations"]:
        table = Table(pd.DataFrame(pairs), headings={"first": "column", "second": "with", "r": "correlation"})
        yield Details("The strongest correlations", [table], "in the training set")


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
        yield Text("How much each feature's distribution has changed from the training set to the test set.", "note")
        yield Table(pd.DataFrame(rows).round(3), max_rows=max_rows)
