"""Python's arguments, in the forms that the commands give them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..composition import Override
from ..composition.compose import GROUPS
from ..lifecycle.new_rows import RowSource


def flattened(settings: Mapping[str, Any]) -> Iterator[Override]:
    for key, value in settings.items():
        if key in GROUPS and isinstance(value, Mapping):
            yield from ((f"{key}.{name}", item) for name, item in value.items())
        else:
            yield key, value


def row_source(rows: pd.DataFrame | str | Path | None) -> RowSource | None:
    if rows is None:
        return None
    return RowSource(rows if isinstance(rows, pd.DataFrame) else Path(rows))
