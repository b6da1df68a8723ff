"""What a run reports while it works."""

import math

import pandas as pd

from ...data.checks import Finding
from ...data.profile import Profile
from ...display.blocks import Block, Heading, Table, Text
from ...display.formats import counted, metric_name
from ...display.progress import ProgressDisplay
from ...report.findings import finding_block, profile_line
from ...report.ranking.tables import leaderboard_blocks
from ...validation.ranking.comparison import Comparison
from ...validation.summary import SearchSummary


class Progress:
    """Turns the events of a run into lines of a `ProgressDisplay`. Without a display, it is silent."""

    def __init__(self, display: ProgressDisplay | None = None) -> None:
        self._display = display
        self._objective = self._best_text = ""
        self._best = -math.inf

    @classmethod
    def create(cls, wanted: bool | None) -> "Progress":
        """Make the progress for a verb's argument `progress`."""
        return cls(ProgressDisplay.create(wanted))

    def _show(self, *blocks: Block) -> None:
        if self._display:
            self._display.show(blocks)

    def say(self, text: str) -> None:
        self._show(Text(text))

    def data_read(self, profile: Profile, findings: list[Finding]) -> None:
        """Show the data's size, and the first severe finding, for which the user may want to stop."""
        self._show(Heading(profile_line(profile)), *[finding_block(one) for one in findings if one.blocks][:1])

    def search_begun(self, label: str, objective: str, trials: int) -> None:
        self._objective, self._best, self._best_text = metric_name(objective), -math.inf, ""
        if self._display:
            self._display.start(label, trials)

    def stage(self, doing: str) -> None:
        if self._display:
            self._display.update(", ".join(filter(None, [self._best_text, doing])))

    def trial_done(self, signed_objective: float, value: float | None) -> None:
        if signed_objective > self._best:
            self._best, self._best_text = signed_objective, f"best {self._objective} {value:.3f}"
        if self._display:
            self._display.update(self._best_text, advance=1)

    def search_ended(self, summary: SearchSummary | None) -> None:
        """Show a search's one line. `summary` is None if it failed or was stopped."""
        if self._display:
            self._display.stop()
        if self._display and summary:
            best = f"best {self._objective} {summary.performance.cv[summary.objective]:.3f}"
            self.say(f"{summary.label}: {counted(summary.trials, 'trial')} in {self._display.seconds:.0f} s, {best}")

    def standings(self, ranking: Comparison) -> None:
        """Keep the ranking of the searches so far on the screen while the next one runs."""
        if self._display:
            scores = [(row.label, str(row.performance.corrected[ranking.metric])) for row in ranking.rows]
            self._display.table = Table(pd.DataFrame(scores, columns=["so far", metric_name(ranking.metric)]))

    def interrupted(self, comparisons: list[Comparison]) -> None:
        """Show the ranking of what had finished when the user stopped a run of several searches."""
        for comparison in comparisons:
            self._show(Heading("These searches had finished:"), *leaderboard_blocks(comparison))

    def finish(self) -> None:
        """Separate the progress from the result that follows it."""
        if self._display:
            self._display.skip_line()
