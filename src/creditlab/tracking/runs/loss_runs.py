"""Logging the expected loss of a book as a run."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ...export.tables.spreadsheets import to_csv
from ..store.client import Store
from .search_runs import FORMAT_VERSION, tagged

PAGE = "expected_loss.html"


def log_expected_loss(
    store: Store, name: str, params: Mapping[str, Any], tables: Mapping[str, pd.DataFrame], page: bytes
) -> str:
    """Log a run in the experiment of the PD model `name`, and return its id. It holds totals, and no single loan."""
    tags = tagged(role="expected_loss", format_version=FORMAT_VERSION)
    run = store.start_run(store.existing_experiment(name), f"expected loss of {params['file']}", tags)
    figures = tables["totals"].iloc[0].dropna().astype(float)
    store.log(run, params, {f"book_{key}": value for key, value in figures.items()}, {})
    store.put_files(run, {PAGE: page} | {f"{key}.csv": to_csv(frame) for key, frame in tables.items()})
    store.end_run(run)
    return run
