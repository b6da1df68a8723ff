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
from ..validation.gates import Candidate, HeldOut
from ..validation.monitoring import Frozen
from ..validation.summary import Summary
from .model_files import DATA_FILE, MODEL
from .store import Store
from .summary_file import FORMAT_VERSION, SUMMARY_FILE, summary_from_bytes

_TEST_ROWS = "test_rows.npz"
_HASHES = "training_row_hashes.npz"
_SCORES = "trial_scores.npz"
_FROZEN = "monitoring.json"


def evidence_files(dataset: Dataset, trial_scores: TrialScores, predicted: pd.DataFrame) -> dict[str, bytes]:
    """What later gates, blends and monitoring need, so that none of them needs the data file."""
    test_rows = {
        "cells": _test_cells(dataset),
        "y": dataset.y_test,
        "groups": dataset.test_groups,
        "predicted": {name: values.tolist() for name, values in predicted.items()},
    }
    version = {"format_version": FORMAT_VERSION}
    return {
        _TEST_ROWS: pack(version | test_rows),
        _HASHES: pack(version | {"hashes": np.unique(row_hashes(dataset.train.coded))}),
        _SCORES: pack(version | vars(trial_scores)),
        _FROZEN: json.dumps(version | asdict(_freeze(dataset, predicted))).encode(),
    }


def _test_cells(dataset: Dataset) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for column, coded in zip(dataset.train.columns, dataset.test_coded.T, strict=True):
        if column.nominal:
            # Another model may know a level that this one does not, so levels stay text.
            raw = dataset.test_frame[column.name]
            cells[column.name] = raw.map(str, na_action="ignore").astype(object).where(raw.notna(), None).tolist()
        else:
            cells[column.name] = coded
    return cells


def _freeze(dataset: Dataset, predicted: pd.DataFrame) -> Frozen:
    columns = [
        Distribution.learn(values, len(column.levels) if column.nominal else None)
        for column, values in zip(dataset.train.columns, dataset.train.coded.T, strict=True)
    ]
    # On its own training rows a model's scores are more extreme than on new ones.
    return Frozen(columns, Distribution.learn(predicted.iloc[:, 0].to_numpy(float)))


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
        return summary_from_bytes(self.read(SUMMARY_FILE))

    def model(self, artifact: str = MODEL) -> StoredModel:
        return StoredModel.load(self.store.file_of(self.run_id, artifact) / DATA_FILE)

    def candidate(self) -> Candidate:
        rows = self._unpacked(_TEST_ROWS)
        held_out = HeldOut(pd.DataFrame(rows["cells"]), rows["y"], rows["groups"], pd.DataFrame(rows["predicted"]))
        return Candidate(self.summary, self.model(), held_out, self._unpacked(_HASHES)["hashes"])

    def trial_scores(self) -> TrialScores:
        return TrialScores(**self._unpacked(_SCORES))

    def frozen(self) -> Frozen:
        plain = json.loads(self.read(_FROZEN))
        return Frozen([Distribution(**one) for one in plain["columns"]], Distribution(**plain["score"]))
