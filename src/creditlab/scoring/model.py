"""A model that takes raw columns and gives the user's outputs."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from . import scorers
from .columns import BadInput, Column, read_columns
from .outputs import Columns, Output, SurvivalOutput, output_columns
from .pipeline import Pipeline
from .scorers.common import State
from .scorers.protocols import HasExplanation, HasExtraColumns
from .storage import pack, unpack

FORMAT_VERSION = 1


@dataclass(frozen=True)
class StoredModel:
    """All that a logged model knows. Rows pass through `columns`, `pipeline` and `output`, in that order."""

    columns: list[Column]  # how each raw column is read
    typical: np.ndarray  # (columns,) the median or the commonest level's code, in training
    pipeline: Pipeline  # from read columns to raw scores
    output: Output  # from raw scores to probabilities and decisions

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
        """Score `rows`, which hold the raw columns in any order. The result has their index.

        - `reasons`: name up to this many columns that led to each positive decision.
        - `explain`: add each class's nearest rule, for a rules model.
        - `flags`: add a column that names each row's unreadable cells and unseen levels.
        - `times`: report survival at these times instead of the stored ones.
        """
        if times:
            return self._at_times(times).predict(rows, reasons=reasons, explain=explain, flags=flags)
        coded, unreadable = read_columns(self.columns, rows)
        result = output_columns(self.output, self.pipeline.score(coded))
        result |= self._extra_columns(coded)
        if explain:
            result |= self._explanation(coded)
        if reasons:
            result |= self._reasons(coded, result, reasons)
        if flags:
            result["flags"] = self._flags(unreadable)
        return pd.DataFrame(result, index=rows.index)

    def _at_times(self, times: Sequence[float]) -> "StoredModel":
        if self.output["task"] != "survival":
            raise BadInput("Only a survival model takes times. Leave them out.")
        # Every survival state has `times`, whatever its kind.
        state = cast(State, {**self.pipeline.state, "times": np.array(times)})
        output: SurvivalOutput = {**self.output, "grid": times, "times": times}
        return replace(self, pipeline=replace(self.pipeline, state=state), output=output)

    def _extra_columns(self, coded: np.ndarray) -> Columns:
        scorer = scorers.of(self.pipeline.state)
        if self.output["task"] != "binary" or not isinstance(scorer, HasExtraColumns):
            return {}
        return scorer.extra_columns(self.pipeline.state, self.pipeline.inputs(coded), self.output)

    def _explanation(self, coded: np.ndarray) -> Columns:
        scorer = scorers.of(self.pipeline.state)
        if self.output["task"] != "binary" or not isinstance(scorer, HasExplanation):
            raise BadInput("Only a rules model has patterns to explain. Ask for reasons instead.")
        return scorer.explain(self.pipeline.state, self.pipeline.inputs(coded), self.output)

    def _reasons(self, coded: np.ndarray, result: Columns, count: int) -> Columns:
        if self.output["task"] != "binary":
            raise BadInput("Reasons explain a positive decision, so they need a two-class model.")
        if count < 0:
            raise BadInput("The number of reasons cannot be negative.")
        positive = result["probability"] >= self.output["threshold"]
        contributions = np.zeros(coded.shape)
        if positive.any():
            contributions[positive] = self.pipeline.contributions(coded[positive], self.typical)
        # Rounded, so that a row alone and in a batch break ties alike.
        contributions = contributions.round(10)
        order = np.argsort(-contributions, axis=1, kind="stable")[:, :count]
        names = np.array([column.name for column in self.columns], dtype=object)[order]
        names[np.take_along_axis(contributions, order, axis=1) <= 0] = ""
        return {f"reason_{rank}": column for rank, column in enumerate(names.T, start=1)}

    def _flags(self, unreadable: np.ndarray) -> np.ndarray:
        notes = np.array([f"{c.name}: {'unseen level' if c.nominal else 'unreadable'}" for c in self.columns])
        flags = np.full(len(unreadable), "", dtype=object)
        for row in np.flatnonzero(unreadable.any(axis=1)):
            flags[row] = "; ".join(notes[unreadable[row]])
        return flags
