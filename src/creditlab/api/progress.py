"""A search's progress as plain lines, with a live leaderboard in a notebook."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, TextIO

import pandas as pd

from ..data.checks import Finding
from ..data.profile import Profile
from ..validation.ranking.comparison import Comparison
from ..validation.summary import SearchSummary
from ..verbs.run.progress import Progress
from .checking import finding_text, profile_line
from .comparing import Ranking
from .display import Block, Shown, Table, printable

_SECONDS_BETWEEN_UPDATES = 0.25
_MOST_NOTES = 5


@contextmanager
def shown_progress(wanted: bool | None) -> Iterator[Progress]:
    """By default it is shown only where somebody is watching."""
    display = _notebook_display()
    in_terminal = bool(sys.stderr and sys.stderr.isatty())
    if not (bool(display) or in_terminal if wanted is None else wanted):
        yield Progress()
        return
    with closing(_InNotebook(display) if display else _Lines(sys.stderr, rewrites=in_terminal)) as progress:
        yield progress


def _notebook_display() -> Any:
    """IPython's `display` inside a kernel, and otherwise None. A kernel has imported IPython already."""
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return sys.modules["IPython.display"].display
    return None


class _Lines(Progress):
    """A line for each search. With `rewrites`, it is kept up to date while the search runs."""

    def __init__(self, stream: TextIO, rewrites: bool) -> None:
        self._stream = stream
        self._rewrites = rewrites
        self._open_width = 0  # of a line that is still to be written over
        self._leader = ""

    def _write(self, text: str, end: str) -> None:
        start = "\r" if self._open_width else ""
        print(start + printable(text).ljust(self._open_width), end=end, file=self._stream, flush=True)
        self._open_width = 0 if end else len(text)

    def say(self, text: str) -> None:
        self._write(text, "\n")

    def data_read(self, profile: Profile, findings: list[Finding]) -> None:
        for sentence in [profile_line(profile), *profile.notes, *map(finding_text, findings)]:
            self.say(sentence)

    def search_begun(self, label: str, objective: str, trials: int) -> None:
        self._label = label
        self._objective = objective
        self._trials = trials
        self._done = 0
        self._best = -math.inf
        self._best_text = ""
        self._started = time.monotonic()
        self._updated = -math.inf
        self._update()

    def stage(self, doing: str) -> None:
        self._update(doing)

    def trial_done(self, signed_objective: float, value: float | None) -> None:
        self._done += 1
        if signed_objective > self._best:
            self._best = signed_objective
            self._best_text = f"best {self._objective} {value:.3f}"
        self._update()

    def _update(self, doing: str = "") -> None:
        if self._rewrites and time.monotonic() - self._updated >= _SECONDS_BETWEEN_UPDATES:
            self._updated = time.monotonic()
            parts = [f"{self._label}: {self._done} of {self._trials} trial(s)", self._best_text, doing]
            self._write(", ".join(filter(None, parts)), "")

    def search_ended(self, summary: SearchSummary | None) -> None:
        if summary is None:
            self.say(f"{self._label}: stopped")
            return
        best = f"best cv_{summary.objective} {summary.performance.cv[summary.objective]:.3f}"
        self.say(f"{summary.label}: {summary.trials} trial(s) in {time.monotonic() - self._started:.0f} s, {best}")
        for note in summary.notes[:_MOST_NOTES]:
            self.say(f"  {note}")
        if len(summary.notes) > _MOST_NOTES:
            self.say(f"  load_search shows all {len(summary.notes)} notes.")

    def standings(self, ranking: Comparison) -> None:
        leader = ranking.models[0]
        if leader.label != self._leader:
            score = leader.performance.corrected[ranking.metric]
            self.say(f"  {leader.label} leads so far, with a corrected {ranking.metric} of {score}.")
        self._leader = leader.label

    def interrupted(self, comparisons: list[Comparison]) -> None:
        self.say("These searches had finished. compare returns their ranking, and the same call goes on from here.")
        for comparison in comparisons:
            self._show(Ranking.of(comparison))

    def _show(self, result: Shown) -> None:
        print(result, file=self._stream, flush=True)

    def close(self) -> None:
        if self._open_width:
            self.say("")


@dataclass(frozen=True, repr=False)
class _Standings(Shown):
    ranking: Comparison

    def _heading(self) -> str:
        return "So far, best first"

    def _blocks(self) -> Iterator[Block]:
        metric = self.ranking.metric
        rows = [(row.label, str(row.performance.corrected[metric])) for row in self.ranking.rows]
        yield Table("", pd.DataFrame(rows, columns=["model", f"corrected {metric}"]))


class _InNotebook(_Lines):
    """Its leaderboard is redrawn in place, and gives way to the result."""

    def __init__(self, display: Any) -> None:
        super().__init__(sys.stdout, rewrites=True)  # a notebook shows stderr as if it were an error
        self._display = display
        self._leaderboard: Any = None

    def standings(self, ranking: Comparison) -> None:
        if self._leaderboard is None:
            self._leaderboard = self._display(_Standings(ranking), display_id=True)
        else:
            self._leaderboard.update(_Standings(ranking))

    def _show(self, result: Shown) -> None:
        self._display(result)

    def close(self) -> None:
        super().close()
        if self._leaderboard is not None:
            self._leaderboard.update({"text/plain": "", "text/html": ""}, raw=True)
