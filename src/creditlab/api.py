"""The commands, from a notebook."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from .composition import Composer, Override, make_job
from .composition.compose import GROUPS
from .execution import make_executor
from .export.files import check_destination
from .lifecycle import champion
from .lifecycle import compare as comparing
from .lifecycle import promote as promotion
from .lifecycle.choose import choose
from .lifecycle.compare import COMPARISON_FORMATS, save_comparison
from .lifecycle.progress import Progress
from .lifecycle.run import prepare_job, run_prepared
from .report.comparison_tables import ranking_table
from .report.verdict import verdict
from .scoring import StoredModel
from .tracking.location import work_folder
from .tracking.store import open_store
from .validation.comparison import Comparison


@dataclass(frozen=True)
class Ranking:
    """Searches on one split, best first."""

    table: pd.DataFrame
    verdict: str
    _comparison: Comparison = field(repr=False)

    def save(self, path: str | Path) -> None:
        """Write the report (.html) or the table (.csv, .json)."""
        check_destination(Path(path), COMPARISON_FORMATS)
        with open_store() as store:
            save_comparison(store, self._comparison, Path(path))


def _ranking(comparison: Comparison) -> Ranking:
    return Ranking(ranking_table(comparison), verdict(comparison), comparison)


def _flattened(settings: Mapping[str, Any]) -> Iterator[Override]:
    for key, value in settings.items():
        if key in GROUPS and isinstance(value, Mapping):
            yield from ((f"{key}.{name}", item) for name, item in value.items())
        else:
            yield key, value


def run(
    frame: pd.DataFrame, target: str, *, name: str, model: str = "all", settings: Mapping[str, Any] | None = None
) -> Ranking:
    """Search on a data frame. `settings` holds any keys of `creditlab run`, as in `{"search.trials": 10}`."""
    overrides = [
        ("data", "file"),
        ("model", model),
        ("data.name", name),
        ("data.target", target),
        *_flattened(settings or {}),
    ]
    job = make_job(Composer(), overrides)
    command = f"creditlab.run(frame, {target!r}, name={name!r}, model={model!r}, settings={settings!r})"
    ready = prepare_job(job, frame)
    for finding in ready[0][1].findings:
        if finding.blocks:
            warnings.warn(f"[{finding.code}] {finding.message}", stacklevel=2)
    with make_executor(job.searches[0].executor, job.searches[0].workers, work_folder() / "folds") as executor:
        results = run_prepared(job, ready, executor, command, Progress())
    return _ranking(results.comparisons()[0])


def compare(
    name: str,
    *,
    by: str | None = None,
    split: str | None = None,
    against: str | None = None,
    models: Sequence[str] = (),
) -> Ranking:
    """Rank the stored searches of a name, or only `models`. Each is also tested `against` that label."""
    with open_store() as store:
        return _ranking(comparing.compare(store, name, by, split, against=against, models=models))


def promote(
    name: str,
    *,
    model: str | None = None,
    run: str | None = None,
    threshold: float | None = None,
    force: bool = False,
    reason: str = "",
) -> pd.DataFrame:
    """Promote the leader, or the family or run given. Returns the gates, or raises `Refused`."""
    with open_store() as store:
        result = promotion.promote(
            choose(store, name, model, run), Composer().limits([]).gates, threshold, force, reason
        )
    result.raise_if_refused()
    return pd.DataFrame(result.gates, columns=["name", "result", "figure", "limit", "evidence"])


def load_champion(name: str) -> StoredModel:
    """The champion. Its `predict` takes a data frame of raw columns."""
    with open_store() as store:
        return champion.load_champion(store, name).model
