"""Reading and checking a job before its store is opened. This does not wait for MLflow's import."""

from dataclasses import asdict

import pandas as pd

from ...config import Job
from ...errors import UserError
from ...models import suits_rows
from ...report.findings import accept_setting
from ...search.setup import Setup, set_up
from ..common.profiling import ProfiledDataset, profile_dataset


def prepare_job(job: Job, frame: pd.DataFrame | None = None) -> list[tuple[Setup, ProfiledDataset]]:
    """Read and check everything first, so that a mistake leaves no run behind."""
    read: dict[str, ProfiledDataset] = {}
    ready = []
    for config in job.searches:
        if config.tags or config.note:
            from ...tracking.runs.annotations import Annotations

            Annotations.from_config(config)
        # The data's own repr leaves out its address.
        split = [config.seed, config.folds, config.repeats, config.test_size]
        key = repr([asdict(config.data), *split, config.threshold, config.metric, config.metric and config.code])
        if key not in read:
            read[key] = profile_dataset(config, frame)
        profiled = read[key]
        if not job.skips_unsuited or suits_rows(str(config.model.name), profiled.dataset.train):
            ready.append((set_up(config, profiled.dataset, lenient=job.skips_unsuited), profiled))
    return ready


def refuse_pointless(ready: list[tuple[Setup, ProfiledDataset]]) -> None:
    """Refuse data with a finding that would spoil every model."""
    for _, profiled in ready:
        for finding in profiled.findings:
            if finding.stops_search:
                raise UserError(
                    f"[{finding.code}] {finding.message} Nothing was searched. "
                    f"If the data is right, run again with {accept_setting(finding, profiled.findings)}."
                )
