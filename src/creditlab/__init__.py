"""Choose, validate and deploy credit-risk models. docs/python.md describes these functions."""

import logging
from importlib import import_module
from typing import Any

from .errors import CreditlabError, Refused, UserError
from .verbs import FUNCTIONS

__version__ = "0.2.0"
__all__ = ["CreditlabError", "Refused", "UserError"]
__all__ += sorted(FUNCTIONS)

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line and the workers start quickly.
    if name in FUNCTIONS:
        return getattr(import_module(FUNCTIONS[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    # So that a notebook completes the names before their first use.
    return sorted({*globals(), *__all__})
