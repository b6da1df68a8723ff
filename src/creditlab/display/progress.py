"""The progress of long work: redrawn in place in a terminal or a notebook, and as occasional lines in a log."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Any, TextIO

from rich.console import Group
from rich.live import Live

from ..invocation import command_line
from .blocks import Block, Table, Text
from .result import Result
from .text import draw_table, make_console, print_blocks, styled

_BAR_WIDTH = 20
_NOTEBOOK_SECONDS = 1  # between two redraws
_FIRST_LOG_SECONDS = 15  # the wait doubles after each line, so that a long job adds few


@dataclass(frozen=True, repr=False)
class _Blocks(Result):
    content: Sequence[Block]

    def blocks(self) -> Sequence[Block]:
        return self.content


class ProgressDisplay:
    """Shows lines that stay, and under them the running task with an optional table."""

    def __init__(self, stream: TextIO, notebook_display: Any = None) -> None:
        self.table = Table(None)  # drawn above the task, but not in a log
        self._console = make_console(stream)
        self._notebook_display = notebook_display
        self._live: Any = None  # rich's `Live`, or a notebook's display handle
        self._label = self._status = ""
        self._done = self._total = 0
        self._started = self._last_drawn = monotonic()
        self._log_seconds = _FIRST_LOG_SECONDS

    @classmethod
    def create(cls, wanted: bool | None) -> "ProgressDisplay | None":
        """Return a display, or None for silence. By default, commands, notebooks and terminals get one."""
        ipython = sys.modules.get("IPython")  # a notebook has imported it already
        in_notebook = bool(ipython and hasattr(ipython.get_ipython(), "kernel"))
        if wanted is None:
            wanted = bool(command_line() or in_notebook or (sys.stderr and sys.stderr.isatty()))
        if not wanted:
            return None
        if in_notebook:  # which shows standard error as if it were a failure
            return cls(sys.stdout, sys.modules["IPython.display"].display)
        return cls(sys.stdout if command_line() else sys.stderr)

    @property
    def seconds(self) -> float:
        """How long the present task has run."""
        return monotonic() - self._started

    def show(self, blocks: Iterable[Block]) -> None:
        """Print blocks that stay."""
        print_blocks(self._console, blocks)

    def skip_line(self) -> None:
        self._console.print()

    def start(self, label: str, total: int) -> None:
        """Begin a task of `total` steps."""
        self._label, self._status = label, ""
        self._done, self._total = 0, total
        self._started = self._last_drawn = monotonic()
        if self._notebook_display:
            self._live = self._notebook_display(self._in_notebook(), display_id=True)
        elif self._console.is_terminal:
            self._live = Live(console=self._console, get_renderable=self._in_terminal, transient=True)
            self._live.start()

    def update(self, status: str, advance: int = 0) -> None:
        """Say what the task is doing, and count the steps that it has finished."""
        self._status = status
        self._done += advance
        waited = monotonic() - self._last_drawn
        if self._live is None and waited >= self._log_seconds:
            self.show([Text(f"{self._label}: {self._done} of {self._total} done after {self.seconds:.0f} s")])
            self._log_seconds *= 2
            self._last_drawn += waited
        elif self._notebook_display and self._live and waited >= _NOTEBOOK_SECONDS:
            self._live.update(self._in_notebook())
            self._last_drawn += waited

    def stop(self) -> None:
        """Remove the task and its table from the screen."""
        live, self._live = self._live, None
        if live and self._notebook_display:
            live.update({"text/plain": "", "text/html": ""}, raw=True)
        elif live:
            live.stop()

    def _task_line(self) -> str:
        filled = min(_BAR_WIDTH * self._done // max(self._total, 1), _BAR_WIDTH)
        bar = "#" * filled + "-" * (_BAR_WIDTH - filled)
        return f"{self._label} [{bar}] {self._done}/{self._total} {self.seconds:.0f} s  {self._status}"

    def _in_terminal(self) -> Group:
        return Group(*draw_table(self.table), styled(self._task_line()))

    def _in_notebook(self) -> _Blocks:
        return _Blocks([self.table, Text(self._task_line())])
