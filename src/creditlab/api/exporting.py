"""Handing the champion over as SQL or PMML."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from ..tracking.store.client import open_store
from ..verbs.export import function as export
from .display import Block, Shown, Table
from .inputs import Rows, Settings, optional_row_source


class Exported(Shown, export.Exported):
    """What was written, and its proof."""

    @property
    def table(self) -> pd.DataFrame:
        """`proof`, as a data frame."""
        return pd.DataFrame(self.proof, columns=["source", "rows", "largest_gap"])

    def _heading(self) -> str:
        return f"Wrote version {self.version} ({self.label}) to {self.path}"

    def _blocks(self) -> Iterator[Block]:
        yield f"It gives {', '.join(self.outputs)}."
        yield f"Made-up inputs and their expected outputs are in {self.checks_path}"
        gaps = [f"{agreement.largest_gap:.1e}" for agreement in self.proof]
        yield Table("Every decision equals the model's on", self.table.assign(largest_gap=gaps))
        yield from self.notes


def export_model(
    name: str,
    path: str | Path,
    *,
    dialect: str | None = None,
    table: str | None = None,
    keep: Sequence[str] = (),
    reasons: int | None = None,
    verify: Rows | None = None,
    settings: Settings = None,
) -> Exported:
    """Write the champion as SQL (.sql) or PMML (.pmml). A query that fails its proof raises `Refused`."""
    source = optional_row_source(verify, settings)
    request = export.ExportRequest(Path(path), dialect=dialect, table=table, keep=keep, reasons=reasons, verify=source)
    with open_store() as store:
        return Exported(**vars(export.export_champion(store, name, request)))
