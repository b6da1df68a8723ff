"""Reading, profiling and checking the data."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ...config import Config
from ...data.checks import Finding, run_checks
from ...data.dataset import Dataset, load_dataset
from ...data.profile import Profile, make_profile
from ...validation.cross_validation.benchmark import ScoredBenchmark, assess_benchmark
from ...validation.cross_validation.performance import Performance, baseline_performance
from ...validation.fairness.proxies import Proxy, find_proxies


@dataclass
class ProfiledDataset:
    """A data set with its profile and findings, shared by the searches of one command."""

    dataset: Dataset
    profile: Profile
    findings: list[Finding]
    seed: int

    @cached_property
    def baseline(self) -> Performance:
        return baseline_performance(self.dataset, self.seed)

    @cached_property
    def benchmarks(self) -> dict[str, ScoredBenchmark]:
        return {name: assess_benchmark(self.dataset, name, self.seed) for name in self.dataset.metadata.benchmarks}

    @cached_property
    def proxies(self) -> list[Proxy]:
        return find_proxies(self.dataset)


def profile_dataset(config: Config, frame: pd.DataFrame | None = None) -> ProfiledDataset:
    """Load the configured data, or `frame`, and run the data checks."""
    dataset = load_dataset(config, frame)
    return ProfiledDataset(dataset, make_profile(dataset), run_checks(dataset), config.seed)
