"""The gates of a promotion or a recalibration, as a table and in sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ..display.blocks import NextStep, Table
from ..invocation import option
from ..validation.gates import NOT_JUDGED, Gate, GateCode


def unjudged_text(gates: Sequence[Gate]) -> str:
    """Name the gates that could not be judged, in a sentence that follows another. It is empty if all were judged."""
    # With no champion there is nothing to judge, and a comparison with one that is not judged refuses.
    names = [one.name for one in gates if one.result == NOT_JUDGED and (one.code != GateCode.CHAMPION or one.required)]
    return f" Not judged: {', '.join(names)}." if names else ""


def how_to_override() -> str:
    return f"To override the gates, give {option('force')} and {option('reason')}."


def gates_table(gates: Sequence[Gate] | Sequence[Mapping[str, Any]], title: str = "") -> Table:
    """Return the table of gates that were just judged, or that the history recorded."""
    frame = pd.DataFrame(gates, columns=["name", "result", "figure", "limit"])
    return Table(frame, title, headings={"name": "gate", "figure": "measured", "limit": "required"})


def review_steps(name: str, has_champion: bool) -> list[NextStep]:
    """Return the commands that follow a proposal."""
    steps = [NextStep(["diff", name, "champion", "challenger"], "see what would change")] * has_champion
    return [*steps, NextStep(["sign-off", name, "--reason", "TEXT"], "make it the champion")]
