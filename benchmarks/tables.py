"""The public tables on which rivals have scores."""

import os
from pathlib import Path

SEEDS = {
    "german": range(10),
    "australian": range(10),
    **{name: range(1) for name in ("hmeq", "telco", "taiwan", "bank")},
}
_FILES = {
    "hmeq": ("hmeq.csv", "BAD"),
    "telco": ("Telco-Customer-Churn.csv", "Churn"),
    "taiwan": ("taiwan_default.xlsx", "default payment next month"),
}


def data_keys(name: str) -> list[str]:
    if name not in _FILES:
        return [f"data={name}"]
    if "CREDITLAB_DATA" not in os.environ:
        raise SystemExit("Set CREDITLAB_DATA to a data folder that has as_published/ in it.")
    file, target = _FILES[name]
    path = Path(os.environ["CREDITLAB_DATA"]).resolve() / "as_published" / file
    return ["data=file", f"data.name={name}", f"data.path={path}", f"data.target={target}"]
