"""Handing logged decisions to the challenger. It scores in a process of its own, so that no reply waits for it."""

import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

_MOST_WAITING_BYTES = 64 * 2**20
_STOP_SECONDS = 10


class Shadow:
    """The service's end of the challenger's process. Whatever happens to that, `offer` returns at once."""

    def __init__(self, name: str, log: Path, tell: Callable[[str], None]) -> None:
        self._command = [sys.executable, "-P", "-m", f"{__package__}.shadow_process", name, str(log.absolute())]
        self._tell = tell
        self._waiting: SimpleQueue[bytes | None] = SimpleQueue()
        self._offered = self._sent = 0  # in bytes; each has one thread that writes it
        self._is_behind = self._has_ended = False

    def offer(self, lines: bytes) -> None:
        """Pass on the lines that one request added to the decision log, unless too many are waiting."""
        was_behind, self._is_behind = self._is_behind, self._offered - self._sent > _MOST_WAITING_BYTES
        if self._is_behind and not was_behind and not self._has_ended:
            self._tell("The challenger cannot keep up, so some requests are not scored in shadow.")
        if not (self._is_behind or self._has_ended):
            self._offered += len(lines)
            self._waiting.put(lines)

    @contextmanager
    def running(self) -> Iterator[None]:
        # In a session of its own, Ctrl-C leaves it time to finish what it was given.
        process = subprocess.Popen(self._command, stdin=subprocess.PIPE, start_new_session=True)
        thread = threading.Thread(target=self._feed, args=[process], name="shadow", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._waiting.put(None)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
            process.kill()
            process.wait()

    def _feed(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin is not None
        try:
            with process.stdin as pipe:
                for lines in iter(self._waiting.get, None):
                    pipe.write(lines)
                    pipe.flush()
                    self._sent += len(lines)
        except OSError:
            self._has_ended = True
            self._tell("The challenger's process has ended. Replies go on without shadow scoring.")
