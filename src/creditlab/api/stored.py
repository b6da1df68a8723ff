"""What a finished search keeps."""

from pathlib import Path

from ..lifecycle.bins import write_bins
from ..tracking.store import open_store


def bins(name: str, path: str | Path, *, model: str | None = None, force: bool = False) -> None:
    """Write the bins of the latest scorecard, or of the one with this label, as a file to edit."""
    with open_store() as store:
        write_bins(store, name, Path(path), model, force)
