"""A model that takes raw columns and gives the user's outputs."""

import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from . import scorers
from .card_lookup import CardLookup
from .columns import BadInput, Column, find_column, raw_names, read_columns
from .contributions import contribution_columns
from .derived import DerivedColumn, FormulaInput, column_from_dict
from .flags import LATE_TIME, Flag, ParsedInput, TrainingRange, cell_flags
from .horizons import at_times, beyond_training
from .outputs import Columns, Output, output_columns, require_declines
from .pipeline import Pipeline
from .policy import Policy, leading_names
from .record_reader import RecordReader
from .scorers.foreign import probe_problem, refusal
from .scorers.protocols import HasExplanation, HasExtraColumns
from .scorers.scorecard import ScorecardState
from .storage import pack, unpack
from .upgrade import upgrade
from .usage import used_columns

FORMAT_VERSION = 3


@dataclass(frozen=True, repr=False)
class StoredModel:
    """All that a logged model knows. Rows pass through `columns`, `pipeline`, `output` and `policy`, in turn."""

    columns: list[Column]  # how each raw column is read, and how each derived one is worked out
    typical: np.ndarray  # (columns,) the median or the most common category's code, in training
    pipeline: Pipeline  # from read columns to raw scores
    output: Output  # from raw scores to probabilities and decisions
    seen: list[TrainingRange] = field(default_factory=list)  # each column in training; empty in format 1
    reading: dict[str, Any] = field(default_factory=dict)  # the keys that the training file was read with
    policy: Policy = field(default_factory=Policy)  # empty in a search's own model; a registered version may have one

    def __repr__(self) -> str:
        inputs = ", ".join(repr(column.name) for column in self.inputs) or "no column"
        return f"<{self.pipeline.state['kind']} model of a {self.output['task']} target, which reads {inputs}>"

    @cached_property
    def used(self) -> list[int]:
        """Return positions in `columns` of those that can change a score.

        Format 1 asks for all, as its own code does.
        """
        return sorted(used_columns(self.pipeline)) if self.seen else list(range(len(self.columns)))

    @cached_property
    def inputs(self) -> list[Column]:
        """Return the raw columns that new rows must have, each once."""
        names = set(raw_names([*(self.columns[j] for j in self.used), *self.policy.decisions.conditions]))
        return [column for column in self.known_inputs if column.name in names]

    @property
    def derived(self) -> list[DerivedColumn]:
        """Return the derived columns that can change a score."""
        return [column for j in self.used if isinstance(column := self.columns[j], DerivedColumn)]

    @cached_property
    def known_inputs(self) -> list[Column]:
        """Return each raw column that the search could use or a rule uses. A feature's reader comes first."""
        by_name: dict[str, Column] = {}
        for column in (*self.columns, *self.policy.decisions.conditions):
            for raw in () if column.words_of else column.raw_columns:
                if raw is column or raw.name not in by_name:
                    by_name[raw.name] = raw
        return list(by_name.values())

    @property
    def typical_record(self) -> dict[str, Any]:
        """Return a synthetic record of each input's median or most common category.

        Even a baseline's has one column.
        """
        return {column.name: self.typical_cell(column) for column in self.inputs or self.known_inputs[:1]}

    def typical_cell(self, column: Column) -> Any:
        """Return the median or the most common category of one of `known_inputs`."""
        if isinstance(column, FormulaInput):
            return column.examples[0] if column.examples else None
        value = float(self.typical[self._positions[column.name]])
        if np.isnan(value) or (column.nominal and not column.levels):
            return None
        return column.levels[int(value)] if column.nominal else value

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {column.name: j for j, column in enumerate(self.columns)}

    def to_bytes(self) -> bytes:
        """Return the content of the model's file, which `load` reads."""
        plain = {part.name: getattr(self, part.name) for part in fields(self)}
        plain |= {"pipeline": self.pipeline.to_dict(), "policy": self.policy.to_dict()}
        return pack({"format_version": FORMAT_VERSION, **plain})

    @classmethod
    def load(cls, path: str | Path, checked: bool = True) -> "StoredModel":
        """Load a model of any released format from the file at `path`.

        If `checked`, a user's own estimator must give the stored results for its probe rows, or this raises
        `ChangedModel`.
        """
        try:
            plain = unpack(Path(path).read_bytes())
        except zipfile.BadZipFile:
            raise BadInput(f"The model file {path} is damaged. Restore it, or search again.") from None
        if plain["format_version"] > FORMAT_VERSION:
            raise BadInput(f"This model has format {plain['format_version']}. Upgrade creditlab to read it.")
        upgrade(plain)
        for state in scorers.foreign_states(plain["pipeline"]["state"]) if checked else ():
            if problem := probe_problem(state):
                raise refusal(problem, state["libraries"])
        return cls(
            columns=[column_from_dict(column) for column in plain["columns"]],
            typical=plain["typical"],
            pipeline=Pipeline.from_dict(plain["pipeline"]),
            output=plain["output"],
            seen=[TrainingRange(**seen) for seen in plain["seen"]],
            reading=plain["reading"],
            policy=Policy.from_dict(plain["policy"]) if plain["policy"] else Policy(),
        )

    def read(self, rows: pd.DataFrame) -> np.ndarray:
        """Read `rows` into the (rows, columns) matrix that `pipeline` takes.

        Unused columns are not needed, and are NaN.
        """
        return self._read_features(rows)[0]

    def inspect(self, rows: pd.DataFrame) -> ParsedInput:
        """Read `rows` as `read` does, with a flag for each cell and with what each of the policy's rules catches."""
        holds, unreadable = read_columns(self.policy.decisions.conditions, rows)
        coded, flags = self._read_features(rows)
        return ParsedInput(coded, flags, holds == 1, unreadable, beyond_training(self, coded))

    def _read_features(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        coded = np.full((len(rows), len(self.columns)), np.nan, order="F")
        flags = np.zeros(coded.shape, dtype=np.int8, order="F")
        coded[:, self.used], unreadable = read_columns([self.columns[j] for j in self.used], rows)
        for j, failed in zip(self.used, unreadable.T, strict=True):
            seen = self.seen[j] if self.seen else None
            flags[:, j] = cell_flags(coded[:, j], failed, self.columns[j], seen)
        return coded, flags

    def with_rule_columns(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return stored rows with a blank column for each that only a rule reads, and that the search did not keep."""
        names = raw_names(self.policy.decisions.conditions)
        return rows.assign(**{name: None for name in names if find_column(name, rows.columns) is None})

    @property
    def gives_decisions(self) -> bool:
        """Whether the model gives the probability of a bad outcome, so that it approves, declines and refers."""
        return self.output["task"] == "binary" and not self.output.get("positive_is_good")

    def decide(self, read: ParsedInput, probability: np.ndarray) -> np.ndarray:
        """Return the final decision on rows that `inspect` has read, and that have these PDs."""
        assert self.output["task"] == "binary"
        doubtful = read.doubtful(self.used)
        return self.policy.decisions.decide(self.output["threshold"], probability, read.caught, doubtful)

    def predict(
        self,
        rows: pd.DataFrame,
        *,
        reasons: int = 0,
        explain: bool = False,
        flags: bool = False,
        times: Sequence[float] = (),
        contributions: bool = False,
    ) -> pd.DataFrame:
        """Score a data frame.

        Args:
            rows: The raw columns, in any order. Columns that the model does not use are ignored.
            reasons: The most reasons to give for each positive decision: feature names, or the policy's reason texts.
            explain: Whether to add each class's nearest rule. Only a rules model can.
            flags: Whether to add a column `flags`, which names each row's values that are unlike the training data.
            times: For a survival model, the times at which to report its curves instead of the stored ones.
            contributions: Whether to add a base and each feature's points or contribution, which add up to the score.

        Returns:
            A data frame with the index of `rows`. For two classes it has `probability` and `prediction`, with
            `points` for a scorecard and `grade` if the policy has grades. A model of default also has `decision`.

        Raises:
            BadInput: A column is missing, or an option does not suit the model. This is a `ValueError`.
        """
        model = at_times(self, times)
        read = model.inspect(rows)
        scored = model.score_read(read, reasons=reasons, explain=explain, flags=flags, contributions=contributions)
        return scored.set_axis(rows.index)

    def score(
        self,
        record: Mapping[str, Any],
        *,
        reasons: int = 0,
        explain: bool = False,
        flags: bool = False,
        times: Sequence[float] = (),
        contributions: bool = False,
    ) -> dict[str, Any]:
        """Score one record, with the same result as `predict` and much less overhead.

        Args:
            record: A value for each raw column, by name. None is a missing value, and other keys are ignored.
            reasons: The most reasons to give for a positive decision: feature names, or the policy's reason texts.
            explain: Whether to add each class's nearest rule. Only a rules model can.
            flags: Whether to add `flags`, which names the values that are unlike the training data.
            times: For a survival model, the times at which to report its curves instead of the stored ones.
            contributions: Whether to add a base and each feature's points or contribution, which add up to the score.

        Returns:
            The columns of `predict`, as a dictionary of plain Python values.

        Raises:
            BadInput: A key is missing, or an option does not suit the model. This is a `ValueError`.
        """
        if not isinstance(record, Mapping):
            raise BadInput("score takes one dictionary of column names and values. For a data frame, use predict.")
        read = self._record_reader.read(record)
        if self._card is None or explain or len(times):
            model = at_times(self, times)
            if model.output["task"] == "survival":
                read = replace(read, is_late=beyond_training(model, read.coded))
            columns = model._columns(read, reasons=reasons, explain=explain)
        else:
            columns = self._columns_from_card(self._card, read.coded[0].tolist(), reasons)
        scored = {name: cells.item() for name, cells in self._completed(columns, read, reasons, contributions).items()}
        if flags:
            scored["flags"] = self.flag_texts(read).item() if read.is_flagged[0] else ""
        return scored

    def score_read(
        self,
        read: ParsedInput,
        *,
        reasons: int = 0,
        explain: bool = False,
        flags: bool = False,
        contributions: bool = False,
    ) -> pd.DataFrame:
        """Score rows that `inspect` has read. The options are those of `predict`."""
        columns = self._columns(read, reasons=reasons, explain=explain)
        columns = self._completed(columns, read, reasons, contributions)
        if flags:
            columns["flags"] = self.flag_texts(read)
        return pd.DataFrame(columns)

    def _completed(self, columns: Columns, read: ParsedInput, reasons: int, contributions: bool) -> Columns:
        """Add the rules' reasons, any contributions and the final decision to the model's own outputs."""
        if reasons and self.policy.decisions.rules:
            own = {name: columns.pop(name) for name in list(columns) if name.startswith("reason_")}
            columns |= self.policy.decisions.with_rule_first(own, read.caught)
        if contributions:
            columns |= self._contribution_columns(read.coded)
        if self.gives_decisions:
            columns["decision"] = self.decide(read, columns["probability"])
        return columns

    def _columns(self, read: ParsedInput, *, reasons: int, explain: bool) -> Columns:
        result = self.outputs(read.coded, self.pipeline.score(read.coded))
        if explain:
            result |= self._explanation(read.coded)
        if reasons:
            result |= self._reasons(read.coded, result, reasons)
        return result

    def _contribution_columns(self, coded: np.ndarray) -> Columns:
        return contribution_columns(self.pipeline, self.output, self.policy, self.columns, self.used, coded)

    @cached_property
    def _record_reader(self) -> RecordReader:
        return RecordReader(self.columns, self.seen, self.used, self.policy.decisions.conditions)

    @cached_property
    def _card(self) -> CardLookup | None:
        if self.pipeline.state["kind"] != "scorecard" or self.output["task"] != "binary":
            return None
        return CardLookup(self.pipeline.features, cast(ScorecardState, self.pipeline.state), self.output)

    def _columns_from_card(self, card: CardLookup, values: Sequence[float], reasons: int) -> Columns:
        """Return what `_columns` does, by the faster lookup for one record of a scorecard."""
        assert self.output["task"] == "binary"
        earned = card.look_up(values)
        result = self.policy.apply(self.output, earned.scores, {"points": earned.points})
        if reasons:
            require_declines(self.output)
            is_positive = result["probability"][0] >= self.output["threshold"]
            contributions = earned.contributions if is_positive else np.zeros(earned.contributions.shape)
            result |= self._named_reasons(contributions, reasons)
        return result

    def outputs(self, coded: np.ndarray, scores: np.ndarray) -> Columns:
        """Return the columns that every prediction has, for read rows and their raw scores."""
        columns = output_columns(self.output, scores) | self._extra_columns(coded)
        return self.policy.apply(self.output, scores, columns) if self.output["task"] == "binary" else columns

    def flag_texts(self, read: ParsedInput) -> np.ndarray:
        """Return each row's flags as text, such as "age: unreadable; home: unseen level", or an empty text."""
        texts = np.full(len(read.flags), "", dtype=object)
        for j in np.flatnonzero(read.flags.any(axis=0)):
            notes = np.array([f"; {self.columns[j].name}: {flag.words}" for flag in Flag], dtype=object)
            flagged = np.flatnonzero(read.flags[:, j])
            texts[flagged] += notes[read.flags[flagged, j]]
        for condition, failed in zip(self.policy.decisions.conditions, read.unreadable_by_rule.T, strict=True):
            texts[failed] += f"; {condition.name}: {Flag.UNREADABLE.words}"
        texts[np.broadcast_to(read.is_late, len(texts))] += f"; {LATE_TIME}"
        flagged = np.flatnonzero(read.is_flagged)
        texts[flagged] = [text.removeprefix("; ") for text in texts[flagged]]
        return texts

    def _extra_columns(self, coded: np.ndarray) -> Columns:
        scorer = scorers.scorer_for(self.pipeline.state)
        if self.output["task"] != "binary" or not isinstance(scorer, HasExtraColumns):
            return {}
        return scorer.extra_columns(self.pipeline.state, self.pipeline.inputs(coded), self.output)

    def _explanation(self, coded: np.ndarray) -> Columns:
        scorer = scorers.scorer_for(self.pipeline.state)
        if self.output["task"] != "binary" or not isinstance(scorer, HasExplanation):
            raise BadInput("Only a rules model can explain by its nearest rules. Ask for reasons instead.")
        return scorer.explain(self.pipeline.state, self.pipeline.inputs(coded), self.output)

    def _reasons(self, coded: np.ndarray, result: Columns, count: int) -> Columns:
        if self.output["task"] != "binary":
            raise BadInput("Reasons explain a positive decision, so they need a two-class model.")
        require_declines(self.output)
        positive = result["probability"] >= self.output["threshold"]
        contributions = np.zeros(coded.shape)
        if positive.any():
            contributions[positive] = self.pipeline.contributions(coded[positive], self.typical)
        return self._named_reasons(contributions, count)

    def _named_reasons(self, contributions: np.ndarray, count: int) -> Columns:
        if count < 0:
            raise BadInput("The number of reasons cannot be negative.")
        if self.policy.reason_texts:
            return self.policy.coded_reasons([column.input_name for column in self.columns], contributions, count)
        return leading_names([column.name for column in self.columns], contributions, count, "reason")
