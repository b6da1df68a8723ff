"""A run's progress in the terminal."""

import math
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pandas as pd
from rich.console import RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars

from ..verbs.run.progress import Progress
from . import terminal

if TYPE_CHECKING:
    from ..data.checks import Finding
    from ..data.profile import Profile
    from ..validation.ranking.comparison import Comparison
    from ..validation.summary import SearchSummary


_QUIET_SECONDS = 10


class _BarsUnder(Bars):
    def __init__(self, above: RenderableType | None, *columns: Any, **options: Any) -> None:
        self._above = above
        super().__init__(*columns, **options)

    def get_renderables(self) -> Iterable[RenderableType]:
        if self._above is not None:
            yield self._above
        yield from super().get_renderables()


class ProgressBar(Progress):
    _leaderboard: RenderableType | None = None  # a terminal shows it above the bar
    _leader = ""

    def data_read(self, profile: "Profile", findings: "list[Finding]") -> None:
        terminal.show_data(profile, findings)
        terminal.say()

    def say(self, text: str) -> None:
        terminal.say(text)

    def search_begun(self, label: str, objective: str, trials: int) -> None:
        texts = [
            TextColumn(field, markup=False)
            for field in ("{task.description}", "{task.fields[best]}", "{task.fields[doing]}")
        ]
        columns = texts[0], BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn(), *texts[1:]
        self._bars = _BarsUnder(
            self._leaderboard,
            *columns,
            console=terminal.console,
            transient=True,
            refresh_per_second=4,
            disable=not terminal.console.is_terminal,
        )
        self._task = self._bars.add_task(label, total=trials, best="", doing="")
        self._objective = objective
        self._best = -math.inf
        self._started = time.monotonic()
        self._label = label
        self._last_said = self._started
        self._bars.start()

    def stage(self, doing: str) -> None:
        self._bars.update(self._task, doing=doing)
        # A log file or a pipe shows no bar.
        if not terminal.console.is_terminal and time.monotonic() - self._last_said >= _QUIET_SECONDS:
            terminal.say(f"{self._label}: {doing}")
            self._last_said = time.monotonic()

    def trial_done(self, signed_objective: float, value: float | None) -> None:
        if signed_objective > self._best:
            self._best = signed_objective
            self._bars.update(self._task, best=f"best {self._objective} {value:.3f}")
        self._bars.advance(self._task)

    def search_ended(self, summary: "SearchSummary | None") -> None:
        if terminal.console.is_terminal:
            self._bars.stop()
        if summary:
            best = f"best cv_{summary.objective} {summary.performance.cv[summary.objective]:.3f}"
            terminal.say(
                f"{summary.label}: {summary.trials} trial(s) in {time.monotonic() - self._started:.0f} s, {best}"
            )
            for note in summary.notes[:5]:
                terminal.say(f"  {note}", "yellow")
            if len(summary.notes) > 5:
                terminal.say(f"  {len(summary.notes) - 5} more notes are in the run and the report.", "yellow")

    def standings(self, ranking: "Comparison") -> None:
        metric = ranking.metric
        scores = {row.label: str(row.performance.corrected[metric]) for row in ranking.rows}
        self._leaderboard = terminal.table_of(
            pd.DataFrame({"so far": list(scores), f"corrected {metric}": list(scores.values())})
        )
        leader = ranking.models[0].label
        if leader != self._leader:
            terminal.say(f"  {leader} leads so far, with a corrected {metric} of {scores[leader]}.")
        self._leader = leader

    def interrupted(self, comparisons: "list[Comparison]") -> None:
        terminal.say()
        terminal.say("These searches had finished:")
        for comparison in comparisons:
            terminal.show_comparison(comparison)
