"""Showing the columns of an interval as one."""

import pandas as pd

from ..metrics.significance import Estimate


def with_intervals(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame with the columns X, X_low and X_high as one estimate, which is None where X is blank."""
    for name in [name for name in frame if {f"{name}_low", f"{name}_high"} <= set(frame)]:
        ends = [f"{name}_low", f"{name}_high"]
        estimates = [None if pd.isna(one[0]) else Estimate(*one) for one in frame[[name, *ends]].to_numpy().tolist()]
        frame = frame.drop(columns=ends).assign(**{name: estimates})
    return frame
