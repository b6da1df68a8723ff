"""The `creditlab` command. A verb's module is imported only when it is used, which keeps `--help` quick."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from .. import __version__
from ..errors import CreditlabError
from ..tracking.store.location import redact
from .arguments import parse
from .process import set_up_process

logger = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = parse(sys.argv[1:] if argv is None else argv)
    set_up_process(arguments.verbose)
    logger.debug("Version %s runs: %s", __version__, arguments.command)
    from ..export.parts import clear_abandoned

    try:
        clear_abandoned(Path.cwd())
        _warn_of_ignored_keys(arguments.overrides)
        import_module(f"{__name__}.{arguments.verb}").main(arguments)
    except CreditlabError as error:
        _stop(str(error), error.exit_status)
    except KeyboardInterrupt:
        _stop("Stopped. The same command goes on from here." if arguments.verb == "run" else "Stopped.", 130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except OSError as error:
        _stop(f"A file could not be used: {error}", 1)


def _warn_of_ignored_keys(words: Sequence[str]) -> None:
    if not words:
        return
    from ..composition import ignored_key_warning, is_hydras_own

    for word in filter(is_hydras_own, words):
        print(f"creditlab: {ignored_key_warning(word.partition('=')[0])}", file=sys.stderr)


def _stop(message: str, status: int) -> None:
    logger.debug("Stopping with status %d", status, exc_info=True)
    print(f"creditlab: {redact(message)}", file=sys.stderr)
    sys.exit(status)
