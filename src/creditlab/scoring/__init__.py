"""The stored model. A copy of this package travels inside every logged model.

It therefore imports only relatively, and nothing from the rest of creditlab.
"""

from .model import FORMAT_VERSION, StoredModel
from .pyfunc import _load_pyfunc

__all__ = ["FORMAT_VERSION", "StoredModel", "_load_pyfunc"]
