"""A finished search's artifacts: how each is written, and read back."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..data.dataset import Dataset, row_hashes
from ..metrics.stability import Distribution
from ..scoring import StoredModel
from ..scoring.storage import pack, unpack
from ..search.result import TrialScores
from ..validation.summary import FORMAT_VERSION, SUMMARY_FILE, Summary
from .model_files import DATA_FILE, MODEL
from .store import Store

_TEST_ROWS, _HASHES, _SCORES, _FROZEN = (
    "test_rows.npz",
    "training_row_hashes.npz",
    "trial_scores.npz",
    "monitoring.json",
)


@dataclass(frozen=True)
class HeldOut:
    """The test rows, in the columns that the model reads, with what it said of them."""

    frame: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None
    predicted: pd.DataFrame


def evidence_files(dataset: Dataset, trial_scores: TrialScores, predicted: pd.DataFrame) -> dict[str, bytes]:
    """What later gates, blends and monitoring need, so that none of them needs the data file."""
    columns, cells = dataset.train.columns, {}
    for column, coded in zip(columns, dataset.test_coded.T, strict=True):
        # Another model may know a level that this one does not, so levels stay text.
        raw = dataset.test_frame[column.name]
        cells[column.name] = (
            raw.map(str, na_action="ignore").astype(object).where(raw.notna(), None).tolist()
            if column.nominal
            else coded
        )
    outputs = {name: values.tolist() for name, values in predicted.items()}
    frozen = {
        "columns": [
            asdict(Distribution.learn(v, len(c.levels) if c.nominal else None))
            for c, v in zip(columns, dataset.train.coded.T, strict=True)
        ],
        # On its own training rows a model's scores are more extreme than on new ones.
        "score": asdict(Distribution.learn(predicted.iloc[:, 0].to_numpy(float))),
    }
    version = {"format_version": FORMAT_VERSION}
    return {
        _TEST_ROWS: pack(
            version | {"cells": cells, "y": dataset.y_test, "groups": dataset.test_groups, "predicted": outputs}
        ),
        _HASHES: pack(version | {"hashes": np.unique(row_hashes(dataset.train.coded))}),
        _SCORES: pack(version | vars(trial_scores)),
        _FROZEN: json.dumps(version | frozen).encode(),
    }


@dataclass(frozen=True)
class StoredSearch:
    store: Store
    run_id: str

    def read(self, name: str) -> bytes:
        return self.store.file_of(self.run_id, name).read_bytes()

    def _unpacked(self, name: str) -> dict[str, Any]:
        return {key: value for key, value in unpack(self.read(name)).items() if key != "format_version"}

    @cached_property
    def summary(self) -> Summary:
        return Summary.from_bytes(self.read(SUMMARY_FILE))

    def model(self, artifact: str = MODEL) -> StoredModel:
        return StoredModel.load(self.store.file_of(self.run_id, artifact) / DATA_FILE)

    @cached_property
    def held_out(self) -> HeldOut:
        plain = self._unpacked(_TEST_ROWS)
        return HeldOut(pd.DataFrame(plain["cells"]), plain["y"], plain["groups"], pd.DataFrame(plain["predicted"]))

    def training_hashes(self) -> np.ndarray:
        return self._unpacked(_HASHES)["hashes"]

    def trial_scores(self) -> TrialScores:
        return TrialScores(**self._unpacked(_SCORES))

    def frozen(self) -> tuple[list[Distribution], Distribution]:
        """The distributions of the model's columns and of its score."""
        plain = json.loads(self.read(_FROZEN))
        return [Distribution(**one) for one in plain["columns"]], Distribution(**plain["score"])
