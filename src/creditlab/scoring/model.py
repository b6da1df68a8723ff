"""A model that takes raw columns and gives the user's outputs."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from . import scorers
from .columns import BadInput, Column, read_columns
from .flags import Flag, ReadRows, Seen
from .outputs import Columns, Output, SurvivalOutput, output_columns
from .pipeline import Pipeline
from .policy import Policy, leading_names
from .scorers.common import State
from .scorers.protocols import HasExplanation, HasExtraColumns
from .storage import pack, unpack
from .usage import used_columns

FORMAT_VERSION = 2


@dataclass(frozen=True)
class StoredModel:
    """All that a logged model knows. Rows pass through `columns`, `pipeline`, `output` and `policy`, in turn."""

    columns: list[Column]  # how each raw column is read
    typical: np.ndarray  # (columns,) the median or the commonest level's code, in training
    pipeline: Pipeline  # from read columns to raw scores
    output: Output  # from raw scores to probabilities and decisions
    seen: list[Seen] = field(default_factory=list)  # each column in training; empty in format 1
    reading: dict[str, Any] = field(default_factory=dict)  # the keys that the training file was read with
    policy: Policy = field(default_factory=Policy)  # empty in a search's own model; a registered version may have one

    @cached_property
    def used(self) -> list[int]:
        """Positions in `columns` of those that can change a score. Format 1 asks for all, as its own code does."""
        return sorted(used_columns(self.pipeline)) if self.seen else list(range(len(self.columns)))

    @property
    def inputs(self) -> list[Column]:
        """The columns that new rows must have, each once."""
        names = {self.columns[j].input_name for j in self.used}
        return [column for column in self.columns if column.name in names]

    def to_bytes(self) -> bytes:
        plain = {part.name: getattr(self, part.name) for part in fields(self)}
        plain |= {"pipeline": self.pipeline.plain(), "policy": self.policy.plain()}
        return pack({"format_version": FORMAT_VERSION, **plain})

    @classmethod
    def load(cls, path: str | Path) -> "StoredModel":
        try:
            plain = unpack(Path(path).read_bytes())
        except zipfile.BadZipFile:
            raise BadInput(f"The model file {path} is damaged. Restore it, or search again.") from None
        if plain["format_version"] > FORMAT_VERSION:
            raise BadInput(f"This model has format {plain['format_version']}. Upgrade creditlab to read it.")
        columns = [Column(**column) for column in plain["columns"]]
        if plain["format_version"] == 1:
            columns = [replace(column, widens_singles=True) for column in columns]
        return cls(
            columns=columns,
            typical=plain["typical"],
            pipeline=Pipeline.from_plain(plain["pipeline"]),
            output=plain["output"],
            seen=[Seen(**seen) for seen in plain.get("seen", [])],
            reading=plain.get("reading", {}),
            policy=Policy.from_plain(plain["policy"]) if "policy" in plain else Policy(),
        )

    def read(self, rows: pd.DataFrame) -> np.ndarray:
        """(rows, columns): what `pipeline` takes. Only the used columns are asked for, and the others are NaN."""
        return self.inspect(rows).coded

    def inspect(self, rows: pd.DataFrame) -> ReadRows:
        """`read`, with a flag for each cell."""
        coded = np.full((len(rows), len(self.columns)), np.nan, order="F")
        flags = np.zeros(coded.shape, dtype=np.int8, order="F")
        coded[:, self.used], unreadable = read_columns([self.columns[j] for j in self.used], rows)
        for j, failed in zip(self.used, unreadable.T, strict=True):
            if self.seen:
                flags[self.seen[j].out_of_range(coded[:, j]), j] = Flag.OUT_OF_RANGE
                if not self.seen[j].blanks:
                    flags[np.isnan(coded[:, j]), j] = Flag.UNEXPECTED_BLANK
            flags[failed, j] = Flag.UNSEEN_LEVEL if self.columns[j].nominal else Flag.UNREADABLE
        return ReadRows(coded, flags)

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

        - `reasons`: name up to this many columns that led to each positive decision, or the policy's texts for them.
        - `explain`: add each class's nearest rule, for a rules model.
        - `flags`: add a column that names each row's cells that are unlike those of training.
        - `times`: report survival at these times instead of the stored ones.
        """
        scored = self.score(self.inspect(rows), reasons=reasons, explain=explain, flags=flags, times=times)
        return scored.set_axis(rows.index)

    def score(
        self,
        read: ReadRows,
        *,
        reasons: int = 0,
        explain: bool = False,
        flags: bool = False,
        times: Sequence[float] = (),
    ) -> pd.DataFrame:
        """`predict`, for rows that `inspect` has read."""
        if len(times):
            return self._at_times(times).score(read, reasons=reasons, explain=explain, flags=flags)
        result = self.outputs(read.coded, self.pipeline.score(read.coded))
        if explain:
            result |= self._explanation(read.coded)
        if reasons:
            result |= self._reasons(read.coded, result, reasons)
        if flags:
            result["flags"] = self.flag_texts(read)
        return pd.DataFrame(result)

    def outputs(self, coded: np.ndarray, scores: np.ndarray) -> Columns:
        """The columns that every prediction has, for read rows and their raw scores."""
        columns = output_columns(self.output, scores) | self._extra_columns(coded)
        return self.policy.apply(self.output, scores, columns) if self.output["task"] == "binary" else columns

    def flag_texts(self, read: ReadRows) -> np.ndarray:
        """(rows,): such as "age: unreadable; home: unseen level", or empty."""
        texts = np.full(len(read.flags), "", dtype=object)
        for j in np.flatnonzero(read.flags.any(axis=0)):
            notes = np.array([f"; {self.columns[j].name}: {flag.words}" for flag in Flag], dtype=object)
            flagged = np.flatnonzero(read.flags[:, j])
            texts[flagged] += notes[read.flags[flagged, j]]
        return np.array([text.removeprefix("; ") for text in texts], dtype=object)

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
        if self.policy.reason_texts:
            return self.policy.coded_reasons([column.input_name for column in self.columns], contributions, count)
        return leading_names([column.name for column in self.columns], contributions, count, "reason")
