"""The challenger's process: it reads lines of the decision log, and writes each again with the challenger's outputs."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from ..data.later.shadow_log import PREFIX, shadow_path
from ..data.sources.credentials import redact
from ..errors import cause_of
from ..tracking.registry.proposals import Proposals
from ..tracking.registry.versions import Registry
from ..tracking.store.client import open_store
from ..tracking.store.connections import unpooled_sqlite
from .decision_log import as_scalar
from .follower import POLL_SECONDS, ServedVersion, load_served
from .line_file import append_lines


class _Challenger:
    """Follows the alias, and looks at it again only when there is something to score."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._served: ServedVersion | None = None
        self._problem = ""
        self._looked = -POLL_SECONDS

    def outputs(self, record: dict[str, Any]) -> dict[str, Any]:
        """Return the challenger's version and outputs, or its error. Without a challenger there are none."""
        if time.monotonic() - self._looked >= POLL_SECONDS:
            self._catch_up()
        if self._served is None:
            return {"version": None, "error": self._problem} if self._problem else {}
        version = {"version": self._served.version.number}
        try:
            return version | self._served.model.score(record)
        except Exception as error:  # noqa: BLE001  A user's own estimator may raise anything.
            return version | {"error": cause_of(error)}

    def _catch_up(self) -> None:
        try:
            with unpooled_sqlite(), open_store() as store:
                version = Proposals(Registry(store, self._name)).challenger()
            if version is None or self._served is None or version != self._served.version:
                self._served = None
                self._served = load_served(self._name, version.number) if version else None
            self._problem = ""
        except Exception as error:  # noqa: BLE001  The store may be away for a while.
            self._problem = redact(cause_of(error))
        self._looked = time.monotonic()


def main(name: str, log: str) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    challenger, path = _Challenger(name), shadow_path(Path(log))
    for line in sys.stdin.buffer:
        record = json.loads(line)
        if outputs := challenger.outputs(record):
            entry = record | {PREFIX + key: as_scalar(value) for key, value in outputs.items()}
            append_lines(path, f"{json.dumps(entry)}\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
