"""Logging. Modules log to `logging.getLogger(__name__)`, and the program that imports us chooses what is shown."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


def debugging() -> bool:
    """Return whether our debug log is on, as under `--verbose`. The libraries' warnings are then shown too."""
    return logging.getLogger("creditlab").isEnabledFor(logging.DEBUG)


@contextmanager
def quieted(library: str) -> Iterator[None]:
    """Keep a library's logger quiet while we use it, and then give it back its level."""
    logger = logging.getLogger(library)
    before = logger.level
    logger.setLevel(logging.WARNING if debugging() else logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(before)
