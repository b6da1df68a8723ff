"""A model that takes raw columns and gives the user's outputs."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from . import scorers
from .columns import BadInput, Column, read_columns
from .outputs import Output, output_columns
from .pipeline import Pipeline
from .storage import pack, unpack

FORMAT_VERSION = 1


@dataclass(frozen=True)
class StoredModel:
    columns: list[Column]
    typical: np.ndarray  # the median or mode of each column in training
    pipeline: Pipeline
    output: Output

    def to_bytes(self) -> bytes:
        return pack({"format_version": FORMAT_VERSION, **vars(self), "pipeline": self.pipeline.plain()})

    @classmethod
    def load(cls, path: str | Path) -> "StoredModel":
        try:
            plain = unpack(Path(path).read_bytes())
        except zipfile.BadZipFile:
            raise BadInput(f"The model file {path} is damaged. Restore it, or search again.") from None
        if plain["format_version"] > FORMAT_VERSION:
            raise BadInput(f"This model has format {plain['format_version']}. Upgrade creditlab to read it.")
        columns = [Column(**column) for column in plain["columns"]]
        return cls(columns, plain["typical"], Pipeline.from_plain(plain["pipeline"]), plain["output"])

    def predict(
        self,
        rows: pd.DataFrame,
        *,
        reasons: int = 0,
        explain: bool = False,
        flags: bool = False,
        times: Sequence[float] = (),
    ) -> pd.DataFrame:
        """Score raw rows. The options add columns; `times` replaces those of a survival model."""
        if times:
            return self._at_times(times).predict(rows, reasons=reasons, explain=explain, flags=flags)
        coded, unreadable = read_columns(self.columns, rows)
        result = output_columns(self.output, self.pipeline.score(coded))
        scorer = scorers.of(self.pipeline.state)
        if hasattr(scorer, "extra_columns"):
            result |= scorer.extra_columns(self.pipeline.state, self.pipeline.inputs(coded), self.output)
        if explain:
            if not hasattr(scorer, "explain"):
                raise BadInput("Only a rules model has patterns to explain. Ask for reasons instead.")
            result |= scorer.explain(self.pipeline.state, self.pipeline.inputs(coded), self.output)
        if reasons:
            result |= self._reasons(coded, result, reasons)
        if flags:
            result["flags"] = self._flags(unreadable)
        return pd.DataFrame(result, index=rows.index)

    def _at_times(self, times: Sequence[float]) -> "StoredModel":
        if "times" not in self.output:
            raise BadInput("Only a survival model takes times. Leave them out.")
        pipeline = replace(self.pipeline, state=self.pipeline.state | {"times": np.array(times)})
        return replace(self, pipeline=pipeline, output=self.output | {"grid": times, "times": times})

    def _reasons(self, coded: np.ndarray, result: dict[str, np.ndarray], count: int) -> dict[str, np.ndarray]:
        if "threshold" not in self.output:
            raise BadInput("Reasons explain a positive decision, so they need a two-class model.")
        if count < 0:
            raise BadInput("The number of reasons cannot be negative.")
        positive = result["probability"] >= self.output["threshold"]
        by_column = np.zeros(coded.shape)
        if positive.any():
            by_column[positive] = self.pipeline.contributions(coded[positive], self.typical)
        # Rounded, so that a row alone and in a batch break ties alike.
        by_column = by_column.round(10)
        order = np.argsort(-by_column, axis=1, kind="stable")[:, :count]
        names = np.array([column.name for column in self.columns], dtype=object)[order]
        names[np.take_along_axis(by_column, order, axis=1) <= 0] = ""
        return {f"reason_{rank}": column for rank, column in enumerate(names.T, start=1)}

    def _flags(self, unreadable: np.ndarray) -> np.ndarray:
        notes = np.array([f"{c.name}: {'unseen level' if c.nominal else 'unreadable'}" for c in self.columns])
        flags = np.full(len(unreadable), "", dtype=object)
        for row in np.flatnonzero(unreadable.any(axis=1)):
            flags[row] = "; ".join(notes[unreadable[row]])
        return flags
