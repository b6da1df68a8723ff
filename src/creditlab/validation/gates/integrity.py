"""Are the data and the stored model what they seem?"""

from typing import Any

import pandas as pd

from ...config import Gates
from ...display.formats import counted
from ...errors import listing
from ..evidence import EvaluatedModel
from ..summary import SearchSummary
from .gate import Gate, GateCode, judged


def clean_data(summary: SearchSummary) -> Gate:
    blocking = summary.blocking
    figure = f"{counted(len(blocking), 'severe finding')} not accepted: {listing(blocking, 8)}"
    return judged(GateCode.DATA_CHECKS, not blocking, figure if blocking else "no severe findings to fix", "none", severe_findings=len(blocking))


def reloads(served: Any, candidate: EvaluatedModel, limits: Gates) -> Gate:
    """`served` is the model as MLflow loads it."""
    expected = candidate.held_out.predicted
    actual = served.predict(candidate.held_out.frame)
    numbers = [name for name in expected if pd.api.types.is_float_dtype(expected[name])]
    gaps = (actual[numbers] - expected[numbers]).abs() / expected[numbers].abs().clip(lower=1)
    gap = float(gaps.to_numpy().max())
    differs = actual.drop(columns=numbers).to_numpy() != expected.drop(columns=numbers).to_numpy()
    changed = int(differs.any(axis=1).sum())
    return judged(
        GateCode.RELOAD,
        gap <= limits.max_reload_difference and not changed,
        f"largest difference {gap:.2g}; {counted(changed, 'decision')} changed",
        f"at most {limits.max_reload_difference:g}; none",
        largest_difference=gap,
        decisions_changed=changed,
    )
