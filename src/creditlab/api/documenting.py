"""The development document."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ..tracking.store.client import open_store
from ..verbs.document import function as documenting
from ..verbs.document.text import concerns, status
from .display import Block, Shown, Table
from .inputs import write_page


@dataclass(frozen=True, repr=False)
class Document(Shown):
    """A model's development document, and what a validator will ask about first."""

    status: str
    concerns: list[str]
    gaps: pd.DataFrame  # what was not assessed: `topic`, `why` and `remedy`
    html: str

    def save(self, path: str | Path) -> None:
        """Write the document (.html)."""
        write_page(self.html, Path(path))

    def _heading(self) -> str:
        return self.status

    def _blocks(self) -> Iterator[Block]:
        yield from self.concerns
        yield Table("Not assessed", self.gaps)


def document(
    name: str,
    path: str | Path | None = None,
    *,
    notes: str | Path | None = None,
    model: str | None = None,
    run: str | None = None,
    version: int | None = None,
) -> Document:
    """The document of the champion, or of the model named. `notes` is a Markdown file, and `path` is written to."""
    text = "" if notes is None else documenting.read_notes(Path(notes))
    request = documenting.DocumentRequest(model=model, run=run, version=version, notes=text)
    with open_store() as store:
        written = documenting.document(store, name, request)
    gaps = pd.DataFrame(written.gaps, columns=["topic", "why", "remedy"])
    result = Document(status(written.dossier), list(concerns(written.dossier)), gaps, written.page)
    if path is not None:
        result.save(path)
    return result
