"""Profiling and checking the data, without fitting a model."""

from pathlib import Path

from ...composition import Composer, Override, make_job
from ...data.proposals import propose
from ..common.arguments import Rows, Settings, overrides_of, training_data
from ..common.profiling import profile_dataset
from .result import DataReport


def check(
    frame: Rows | None = None,
    target: str | None = None,
    *,
    name: str | None = None,
    test: Rows | None = None,
    settings: Settings = None,
    config_dir: str | Path | None = None,
) -> DataReport:
    """Describe the data and look for problems such as leaks. It reads the data as `run` does, and logs nothing.

    Args:
        frame: The data, as a data frame or a file's path. It is None where `settings` names the data.
        target: The column to predict.
        name: The data's name.
        test: The test set, in place of a random split.
        settings: The data keys of `creditlab run`, as in `{"data.drop": ["branch"]}`.
        config_dir: A folder of your configuration files, in addition to ./conf.
    """
    rows, keys = training_data(frame, test, target, name)
    own_data: list[Override] = [] if frame is None and target is None else [("data", "file")]
    job = make_job(Composer(config_dir), [*own_data, *keys, *overrides_of(settings)])
    profiled = profile_dataset(job.searches[0], rows)
    return DataReport(profiled.dataset.data_hash, profiled.profile, profiled.findings, propose(profiled.dataset))
