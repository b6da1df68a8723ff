"""Handing the champion over as SQL or PMML."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..lifecycle.export import Exported, ExportRequest, export_champion
from ..tracking.store import open_store
from .inputs import row_source


def export_model(
    name: str,
    path: str | Path,
    *,
    dialect: str | None = None,
    table: str | None = None,
    keep: Sequence[str] = (),
    reasons: int | None = None,
    verify: pd.DataFrame | str | Path | None = None,
) -> Exported:
    """Write the champion as SQL (.sql) or PMML (.pmml). A query that fails its proof raises `Refused`."""
    source = row_source(verify)
    request = ExportRequest(Path(path), dialect=dialect, table=table, keep=keep, reasons=reasons, verify=source)
    with open_store() as store:
        return export_champion(store, name, request)
