"""The `creditlab` command. A verb's module is imported only when it is used, which keeps `--help` quick."""

import gc
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from ..errors import CreditlabError
from .arguments import parse


def main(argv: Sequence[str] | None = None) -> None:
    arguments = parse(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    warnings.simplefilter("ignore")
    logging.getLogger().addHandler(logging.NullHandler())
    # This process mostly waits for the workers, and its idle BLAS threads would spin on their cores.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Imports and MLflow make millions of objects; collecting every 700 takes a fifth of a short search.
    gc.set_threshold(50_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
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


def _stop(message: str, status: int) -> None:
    from ..tracking.location import redact

    print(f"creditlab: {redact(message)}", file=sys.stderr)
    sys.exit(status)
