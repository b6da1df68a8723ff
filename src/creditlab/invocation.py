"""Whether a verb was called as a command or from Python, so that messages name its options in the caller's terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_command_line: ContextVar[str | None] = ContextVar("command_line", default=None)


@contextmanager
def as_command(line: str) -> Iterator[None]:
    """Mark the calls in this block as made by the given command line."""
    token = _command_line.set(line)
    try:
        yield
    finally:
        _command_line.reset(token)


def command_line() -> str | None:
    """Return the command that is running, or None in a call from Python."""
    return _command_line.get()


def option(parameter: str, flag: str | None = None) -> str:
    """Name an option as the caller writes it: `--reason-texts` in a command, and `reason_texts` in Python.

    `flag` is needed only where the flag is not the parameter's own name. Do not use this in text that is stored.
    """
    if command_line() is None:
        return f"`{parameter}`"
    return flag or "--" + parameter.replace("_", "-")
