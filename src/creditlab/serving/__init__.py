"""The REST service: it follows the champion, and answers as MLflow's scoring server does."""

from .server import serve
from .settings import ServiceSettings

__all__ = ["ServiceSettings", "serve"]
