"""The commands, from a notebook."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from .composition import Composer, Override, make_job
from .composition.compose import GROUPS
from .data.policy_tables import PolicyTable
from .execution import make_executor
from .export.files import check_destination
from .lifecycle import champion
from .lifecycle import compare as comparing
from .lifecycle import cutoff as cutting
from .lifecycle import promote as promotion
from .lifecycle import recalibrate as recalibrating
from .lifecycle.bins import write_bins
from .lifecycle.choose import choose
from .lifecycle.compare import COMPARISON_FORMATS, save_comparison
from .lifecycle.export import Exported, ExportRequest, export_champion
from .lifecycle.new_rows import RowSource
from .lifecycle.policy import PolicyRequest
from .lifecycle.progress import Progress
from .lifecycle.run import prepare_job, run_prepared
from .report.comparison_tables import ranking_table
from .report.fairness_tables import groups_table
from .report.policy_words import ONLY_THE_ACCEPTED, change_sentences, recommendation, swap_sentences
from .report.verdict import verdict
from .scoring import StoredModel
from .tracking.location import work_folder
from .tracking.store import open_store
from .validation.comparison import Comparison
from .validation.policy.grades import scale_table


@dataclass(frozen=True)
class Ranking:
    """Searches on one split, best first."""

    table: pd.DataFrame
    verdict: str
    _comparison: Comparison = field(repr=False)

    @property
    def fairness(self) -> pd.DataFrame | None:
        """The leader's figures for each protected group, where the search had `data.protected`."""
        return groups_table(self._comparison.audit) if self._comparison.audit else None

    def save(self, path: str | Path) -> None:
        """Write the report (.html) or the table (.csv, .json)."""
        check_destination(Path(path), COMPARISON_FORMATS)
        with open_store() as store:
            save_comparison(store, self._comparison, Path(path))


@dataclass(frozen=True)
class Cutoffs:
    """What each cut-off of one model would do."""

    table: pd.DataFrame
    recommended: dict[str, float]  # its row of the table, with the ends of each interval
    swap_sets: dict[str, pd.DataFrame]  # by rival
    proposed_grades: pd.DataFrame | None
    back_test: pd.DataFrame | None  # of the proposed grades, or else the champion's
    verdict: str


@dataclass(frozen=True)
class Recalibrated:
    """The champion after a recalibration. Its log-odds are `slope` times the search's own, plus `shift`."""

    version: int
    slope: float
    shift: float
    decisions_changed: int
    verdict: str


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


def bins(name: str, path: str | Path, *, model: str | None = None, force: bool = False) -> None:
    """Write the bins of the latest scorecard, or of the one with this label, as a file to edit."""
    with open_store() as store:
        write_bins(store, name, Path(path), model, force)


def _row_source(rows: pd.DataFrame | str | Path | None) -> RowSource | None:
    if rows is None:
        return None
    return RowSource(rows if isinstance(rows, pd.DataFrame) else Path(rows))


def cutoff(
    name: str,
    rows: pd.DataFrame | str | Path | None = None,
    *,
    model: str | None = None,
    against: str | None = None,
    approve: float | None = None,
    grade_count: int | None = None,
) -> Cutoffs:
    """The cut-offs of `model`, the champion or the leader, on `rows` or else on its out-of-fold rows."""
    source = _row_source(rows)
    with open_store() as store:
        result = cutting.cutoff(store, name, cutting.CutoffRequest(model, against, approve, source, grade_count))
    study = result.study
    sentences = [*result.notes, *recommendation(study), ONLY_THE_ACCEPTED]
    for rival, swap_sets in study.swap_sets.items():
        sentences += swap_sentences(swap_sets, result.summary.label, rival, result.simpler.get(rival))
    return Cutoffs(
        table=study.table.reset_index(drop=True),
        recommended=study.recommended.numbers(),
        swap_sets={rival: swap_sets[0].cells for rival, swap_sets in study.swap_sets.items()},
        proposed_grades=scale_table(result.proposed) if result.proposed else None,
        back_test=result.back_test.table if result.back_test else None,
        verdict=" ".join(map(str.strip, sentences)),
    )


def promote(
    name: str,
    *,
    model: str | None = None,
    run: str | None = None,
    threshold: float | None = None,
    force: bool = False,
    reason: str = "",
    approve: float | None = None,
    points: int | None = None,
    grades: PolicyTable | None = None,
    reason_texts: PolicyTable | None = None,
) -> pd.DataFrame:
    """Promote the leader, or the family or run given. Returns the gates, or raises `Refused`."""
    request = PolicyRequest(threshold, approve, points).with_tables(grades, reason_texts)
    with open_store() as store:
        result = promotion.promote(choose(store, name, model, run), Composer().limits([]).gates, request, force, reason)
    result.raise_if_refused()
    return pd.DataFrame(result.gates, columns=["name", "result", "figure", "limit", "evidence"])


def recalibrate(
    name: str,
    rows: pd.DataFrame | str | Path | None = None,
    *,
    rate: float | None = None,
    slope: bool = False,
    reason: str = "",
) -> Recalibrated:
    """Register the champion anew, at the level of the outcomes in `rows` or else at `rate`."""
    source = _row_source(rows)
    with open_store() as store:
        result = recalibrating.recalibrate(store, name, source, rate=rate, slope=slope, reason=reason)
    sentences = [*(source.notes if source else ()), *change_sentences(result.change, result.rows)]
    line = result.recalibration
    return Recalibrated(result.version, line.slope, line.shift, result.change.decisions, " ".join(sentences))


def export_model(
    name: str,
    path: str | Path,
    *,
    dialect: str | None = None,
    table: str | None = None,
    keep: Sequence[str] = (),
    reasons: int | None = None,
    verify: pd.DataFrame | str | Path | None = None,
) -> Exported:
    """Write the champion as SQL (.sql) or PMML (.pmml). A query that fails its proof raises `Refused`."""
    source = _row_source(verify)
    request = ExportRequest(Path(path), dialect=dialect, table=table, keep=keep, reasons=reasons, verify=source)
    with open_store() as store:
        return export_champion(store, name, request)


def load_champion(name: str) -> StoredModel:
    """The champion. Its `predict` takes a data frame of raw columns, and its `score` one record."""
    with open_store() as store:
        return champion.load_champion(store, name).model


def serve(
    name: str,
    *,
    host: str = "127.0.0.1",
    port: int = 5001,
    version: int | None = None,
    workers: int = 1,
    log: str | Path | None = None,
    max_body_mb: int = 16,
) -> None:
    """Serve the champion, or else `version`, over REST until interrupted."""
    from . import serving  # the web framework is slow to import, and nothing else needs it

    log_path = str(log) if log else None
    serving.serve(
        serving.Settings(name, host, port, version=version, workers=workers, log=log_path, max_body_mb=max_body_mb)
    )
