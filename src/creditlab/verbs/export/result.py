"""The result of `export`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...display.blocks import Answer, Block, Text
from ...display.formats import counted
from ...display.result import Result
from ...export.model_export.proof import Agreement


@dataclass(frozen=True, repr=False)
class ExportResult(Result):
    """What was written, and the rows on which it was verified."""

    FIELDS = ("version", "label", "path", "checks_path", "outputs", "proof", "notes")

    version: int
    label: str
    path: Path
    checks_path: Path  # synthetic inputs, with the outputs that they must give
    outputs: list[str]
    proof: list[Agreement]  # empty for PMML and for a workbook, which are not run
    notes: list[str]  # what was not verified, or was left out

    @property
    def table(self) -> pd.DataFrame:
        """Return `proof` as a data frame."""
        return pd.DataFrame(self.proof, columns=["source", "rows", "largest_gap", "engine", "translated"])

    def blocks(self) -> Iterator[Block]:
        yield from (Text(note, "warning") for note in self.notes)
        yield Answer("Written", f"{self.path}, with version {self.version} ({self.label})")
        yield Answer("Outputs", ", ".join(self.outputs))
        for one in self.proof[:1]:
            yield Answer("Run in", f"{one.engine}, {'after translation' if one.translated else 'as written'}")
        for one in self.proof:
            rows, within = f"{one.source} ({counted(one.rows, 'row')})", f"within {one.largest_gap:.1e}"
            if "probability" in self.outputs:
                yield Answer("Verified", f"the same decisions as the model on {rows}, and probabilities {within}")
            else:
                yield Answer("Verified", f"the model's outputs on {rows}, {within}")
        yield Answer("Test file", f"{self.checks_path} has synthetic inputs and their expected outputs")
