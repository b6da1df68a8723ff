"""Writing a stored scorecard's bins as a file to edit."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...display.blocks import Answer, Block, Details
from ...models.scorecard.bins_writer import bins_text
from ...tracking.store.client import open_store
from ..common.destination import EditableDestination
from ..common.resolver import find_latest
from ..load.result import LoadedSearch


@dataclass(frozen=True, repr=False)
class BinsResult(LoadedSearch):
    """The scorecard whose bins were written."""

    FIELDS = ("path", *LoadedSearch.FIELDS)

    path: Path

    def blocks(self) -> Iterator[Block]:
        yield Details("The scorecard", self.model_blocks(fold_points=False))
        yield Answer("Written", f"{self.path}, with the bins of {self.label} (run {self.run_id[:8]})")
        key = shlex.quote(f"model.params.bins={self.path}")
        yield Answer("Next", f"edit the file, and then add {key} to the command that made the scorecard:")
        yield Answer("Next", self._summary.command)


def bins(name: str, path: str | Path, *, model: str | None = None, force: bool = False) -> BinsResult:
    """Write a scorecard's bins as a file to edit, for `model.params.bins`, and return that search.

    Args:
        name: The data's name.
        path: The file to write (.yaml).
        model: The label of a scorecard. By default it is the latest scorecard.
        force: Whether to overwrite a file whose content differs.
    """
    destination = EditableDestination(path, (".yaml", ".yml"), force=bool(force))
    with open_store() as store:
        result = BinsResult.from_stored(find_latest(store, name, "scorecard", model), path=destination.path)
    destination.write(bins_text(result.model).encode())
    return result
