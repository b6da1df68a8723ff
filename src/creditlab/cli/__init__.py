"""The `creditlab` command: it parses the flags, calls the verb's function, prints its result and sets the status."""

import json
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import __version__
from ..data.sources.credentials import redact
from ..errors import CreditlabError, Refused
from ..invocation import as_command
from ..verbs import FUNCTIONS
from .arguments import Command, flags_of, parse
from .process import set_up_process

if TYPE_CHECKING:
    from ..display.result import Result

logger = logging.getLogger(__name__)

_JSON_FORMAT_VERSION = 1


def main(argv: Sequence[str] | None = None) -> None:
    """Run a command line. `argv` holds the words after `creditlab`, and by default those of this process."""
    command = parse(sys.argv[1:] if argv is None else argv)
    set_up_process(command.verbose)
    logger.debug("Version %s runs: %s", __version__, command.line)
    try:
        with as_command(command.line):
            result, status, error = _outcome(command)
            _print(command, result, status, error)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    if status:
        print(f"creditlab: {error}", file=sys.stderr)
        sys.exit(status)


def _outcome(command: Command) -> "tuple[Result | None, int, str | None]":
    """Call the verb, and return its result, the exit status and the error message."""
    result = None
    try:
        # Standard output is kept for the JSON object alone.
        with redirect_stdout(sys.stderr) if command.json else nullcontext():
            result = _call(command)
        if result is not None:
            result.raise_if_failed()
    except BrokenPipeError:
        raise
    except (CreditlabError, KeyboardInterrupt, OSError) as error:
        logger.debug("Stopping", exc_info=True)
        if isinstance(error, Refused) and error.result is not None:
            result = error.result
        status, message = _status_of(error, command)
        return result, status, redact(message)
    return result, 0, None


def _status_of(error: BaseException, command: Command) -> tuple[int, str]:
    if isinstance(error, CreditlabError):
        return error.exit_status, str(error)
    if isinstance(error, KeyboardInterrupt):
        return 130, "Stopped. The same command continues from here." if command.verb.name == "run" else "Stopped."
    return 1, f"A file could not be used: {error}"


def _call(command: Command) -> "Result | None":
    from ..export.parts import clear_abandoned

    clear_abandoned(Path.cwd())
    verb, flags = command.verb, command.flags
    _warn_of_ignored_keys(flags.get("settings", []))
    if call := getattr(flags_of(verb), "call", None):
        return call(**flags)
    if flags.get("settings"):
        from ..composition import parse_settings

        flags = flags | {"settings": parse_settings(flags["settings"])}
    name = verb.function or verb.name
    return getattr(import_module(FUNCTIONS[name]), name)(**flags)


def _warn_of_ignored_keys(words: Sequence[str]) -> None:
    if not words:
        return
    from ..composition import ignored_key_warning, is_hydras_own

    for word in filter(is_hydras_own, words):
        print(f"creditlab: {ignored_key_warning(word.partition('=')[0])}", file=sys.stderr)


def _print(command: Command, result: "Result | None", status: int, error: str | None) -> None:
    if command.json:
        head = {"format_version": _JSON_FORMAT_VERSION, "verb": command.verb.name, "status": status, "error": error}
        empty: dict[str, Any] = {"result": None, "answer": [], "warnings": [], "next": []}
        print(json.dumps(head | (empty if result is None else result.as_json()), indent=2, allow_nan=False))
    elif result is not None:
        from ..display.text import make_console, print_blocks

        print_blocks(make_console(sys.stdout), result.blocks(), command.details)
