"""A finished search, read back from its artifacts in whichever format it was written."""

import io
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from ...metrics.stability import Distribution
from ...prepare.row_metadata import RowMetadata
from ...scoring import StoredModel
from ...scoring.storage import unpack
from ...search.result import TrialScores
from ...tasks.binary import Binary
from ...validation.evidence import EvaluatedModel, HoldoutSet, OutOfFoldPredictions, RowIdentity
from ...validation.monitoring import ReferenceDistributions
from ...validation.summary import SearchSummary
from ..formats.evidence import IDENTITY, REFERENCE_DISTRIBUTIONS, TEST_ROWS, TRIAL_SCORES, VALIDATED_ROWS
from ..formats.model_folder import DATA_FILE, MODEL
from ..formats.summary import SUMMARY_FILE, summary_from_bytes
from ..store.client import Store

_CROWDED_BIN = 0.25  # of the rows; deciles hold so many only where one value is heavy


@dataclass(frozen=True)
class StoredSearch:
    store: Store
    run_id: str

    def read(self, name: str) -> bytes:
        return self.store.file_of(self.run_id, name).read_bytes()

    def _unpacked(self, name: str) -> tuple[int, dict[str, Any]]:
        """A file's format version, and the rest of it."""
        plain = unpack(self.read(name))
        return plain.pop("format_version"), plain

    @cached_property
    def summary(self) -> SearchSummary:
        return summary_from_bytes(self.read(SUMMARY_FILE), self.store.run_name(self.run_id))

    def model(self, artifact: str = MODEL) -> StoredModel:
        return StoredModel.load(self.store.file_of(self.run_id, artifact) / DATA_FILE)

    def evaluated_model(self) -> EvaluatedModel:
        model = self.model()
        return EvaluatedModel(self.summary, model, self.held_out, self._identity(model), self.validated)

    @cached_property
    def held_out(self) -> HoldoutSet:
        version, plain = self._unpacked(TEST_ROWS)
        frame = pd.DataFrame(plain["cells"], index=range(len(plain["y"])))
        if version == 1:
            model = self.model()
            plain["side"] = {"groups": plain["groups"]}
            plain["predictions"] = self.summary.task.predictions(model.output, model.pipeline.score(model.read(frame)))
        return HoldoutSet(
            frame=frame,
            y=plain["y"],
            metadata=RowMetadata(**plain["side"]),
            predicted=pd.DataFrame(plain["predicted"]),
            predictions=plain["predictions"],
            benchmarks=plain.get("benchmarks", {}),
        )

    @cached_property
    def validated(self) -> OutOfFoldPredictions | None:
        """None in format 1, and for any task but two classes."""
        if not isinstance(self.summary.task, Binary) or json.loads(self.read(SUMMARY_FILE))["format_version"] == 1:
            return None
        _, plain = self._unpacked(VALIDATED_ROWS)
        plain["metadata"] = RowMetadata(**plain.pop("side"))
        return OutOfFoldPredictions(**plain)

    def _identity(self, model: StoredModel) -> RowIdentity:
        version, plain = self._unpacked(IDENTITY)
        if version > 1:
            return RowIdentity(**plain)
        return RowIdentity(
            tables=[self.store.client.get_run(self.run_id).data.tags["creditlab.data_hash"]],
            test_rows=pd.read_csv(io.BytesIO(self.read("test_predictions.csv")), usecols=[0]).iloc[:, 0].to_numpy(),
            train_ids=None,
            test_ids=None,
            train_count=self.summary.profile["train_rows"],
            train_values=plain["hashes"],
            hashed_columns=list(range(len(model.columns))),
        )

    def trial_scores(self) -> TrialScores:
        return TrialScores(**self._unpacked(TRIAL_SCORES)[1])

    def reference_distributions(self) -> ReferenceDistributions:
        plain = json.loads(self.read(REFERENCE_DISTRIBUTIONS))
        columns = [Distribution(**one) for one in plain["columns"]]
        if plain["format_version"] == 1:
            # Its bins could hide a flag's two values in one. The test rows are at hand to learn better ones from.
            coded = self.model().read(self.held_out.frame)
            columns = [
                Distribution.learn(values) if _hides_moves(column) else column
                for column, values in zip(columns, coded.T, strict=True)
            ]
        return ReferenceDistributions(columns, Distribution(**plain["score"]))


def _hides_moves(column: Distribution) -> bool:
    return column.level_bins is None and max(column.counts[:-1]) > _CROWDED_BIN * sum(column.counts)
