"""The commands, from a notebook."""

from .checking import check
from .comparing import compare
from .cutoffs import cutoff
from .documenting import document
from .examples import example
from .exporting import export_model
from .monitoring import monitor
from .predicting import load_champion, predict
from .promoting import promote
from .recalibrating import recalibrate
from .registry import history, rollback
from .repeating import repeat
from .searching import run
from .servers import serve, ui
from .stored import bins, load_search

__all__ = [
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
