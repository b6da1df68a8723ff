"""The gates on the data checks and on the stored model."""

from typing import Any

import pandas as pd

from ...config import Gates
from ...display.formats import counted
from ...errors import listing
from ..evidence import EvaluatedModel
from ..summary import SearchSummary
from .gate import Gate, GateCode, judged


def clean_data(summary: SearchSummary) -> Gate:
    """Require that every severe finding of the data checks was accepted."""
    blocking = summary.blocking
    figure = f"{counted(len(blocking), 'severe finding')} not accepted: {listing(blocking, 8)}"
    return judged(
        GateCode.DATA_CHECKS,
        not blocking,
        figure if blocking else "no severe findings to fix",
        "none",
        severe_findings=len(blocking),
    )


def reloads(served: Any, evaluated: EvaluatedModel, limits: Gates) -> Gate:
    """Require that `served`, the model as MLflow loads it, reproduces the predictions for the test set."""
    expected = evaluated.held_out.predicted
    actual = served.predict(evaluated.held_out.frame)
    # An earlier release stored, and its code gives, no `decision` and no `default_<time>`.
    newer = [name for name in set(actual) ^ set(expected) if name == "decision" or name.startswith("default_")]
    expected, actual = (one.drop(columns=newer, errors="ignore") for one in (expected, actual))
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
