"""Choose, validate and deploy credit-risk models. docs/python.md describes these functions."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import CreditlabError, Refused, UserError

if TYPE_CHECKING:
    from .api import (
        bins,
        check,
        compare,
        cutoff,
        document,
        example,
        export_model,
        history,
        load_champion,
        load_search,
        monitor,
        predict,
        promote,
        recalibrate,
        repeat,
        rollback,
        run,
        serve,
        ui,
    )

__version__ = "0.2.0"
__all__ = [
    "CreditlabError",
    "Refused",
    "UserError",
    "bins",
    "check",
    "compare",
    "cutoff",
    "document",
    "example",
    "export_model",
    "history",
    "load_champion",
    "load_search",
    "monitor",
    "predict",
    "promote",
    "recalibrate",
    "repeat",
    "rollback",
    "run",
    "serve",
    "ui",
]

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line and the workers start quickly.
    if name in __all__:
        return getattr(import_module(".api", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    # So that a notebook completes the names before their first use.
    return sorted({*globals(), *__all__})
