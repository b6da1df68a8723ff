"""From words on a command line to configurations. Only this package imports Hydra."""

from .compose import Composer
from .jobs import make_job
from .overrides import Override, parse_overrides, sweep

__all__ = ["Composer", "Override", "make_job", "parse_overrides", "sweep"]
