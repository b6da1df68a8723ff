"""The gates of a promotion as a table."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ..display.blocks import Table
from ..validation.gates import Gate


def gates_table(gates: Sequence[Gate] | Sequence[Mapping[str, Any]], title: str = "") -> Table:
    """Return the table of gates that were just judged, or that the history recorded."""
    frame = pd.DataFrame(gates, columns=["name", "result", "figure", "limit"])
    return Table(frame, title, headings={"name": "gate", "figure": "measured", "limit": "required"})
