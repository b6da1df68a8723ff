"""The commands, from a notebook."""

from .comparing import compare
from .cutoffs import cutoff
from .exporting import export_model
from .predicting import load_champion
from .promoting import promote
from .recalibrating import recalibrate
from .searching import run
from .servers import serve
from .stored import bins

__all__ = ["bins", "compare", "cutoff", "export_model", "load_champion", "promote", "recalibrate", "run", "serve"]
