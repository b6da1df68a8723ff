"""Where the challenger's decisions are logged, and what that log shows."""

from pathlib import Path

import pandas as pd

from ..files import Request, read_chunks

PREFIX = "shadow."
_ENDING = ".shadow.jsonl"


def shadow_path(log: Path) -> Path:
    """Return the challenger's half of a decision log. The champion's lines cannot wait for it, so it is apart."""
    return log if log.name.endswith(_ENDING) else log.with_suffix(_ENDING)


def shadow_counts(log: Path) -> pd.DataFrame | None:
    """Count the logged pairs of decisions by version, or return None if this is no decision log with a shadow."""
    path = shadow_path(log)
    if log.suffix.lower() != ".jsonl" or not path.is_file() or not path.stat().st_size:
        return None
    counts = []
    for chunk in read_chunks(path, Request([f"{PREFIX}version"], streaming=True)):
        pairs = {}
        for side, prefix in {"served": "decision.", "shadow": PREFIX}.items():
            logged = chunk.reindex(columns=[prefix + key for key in ("version", "decision", "prediction", "error")])
            pairs[f"{side}_version"] = pd.to_numeric(logged.iloc[:, 0]).fillna(0).astype(int)
            pairs[side] = logged.iloc[:, 1:].astype(object).bfill(axis=1).iloc[:, 0].fillna("scored").astype(str)
        counts.append(pd.DataFrame(pairs).value_counts(sort=False))
    return pd.concat(counts).groupby(level=[0, 1, 2, 3]).sum().rename("rows").reset_index()
