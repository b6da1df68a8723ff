"""The files in which a search keeps what later gates, blends and monitoring need."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd

from ...scoring.storage import pack
from ...search.result import TrialScores
from ...validation.evidence import EvaluatedModel
from ...validation.monitoring import ReferenceDistributions
from .summary import FORMAT_VERSION

TEST_ROWS = "test_rows.npz"
IDENTITY = "training_row_hashes.npz"
VALIDATED_ROWS = "validated_rows.npz"
TRIAL_SCORES = "trial_scores.npz"
REFERENCE_DISTRIBUTIONS = "monitoring.json"


def evidence_files(
    candidate: EvaluatedModel, frozen: ReferenceDistributions, trial_scores: TrialScores
) -> dict[str, bytes]:
    rows = candidate.held_out
    test_rows = {
        "cells": {name: _plain_cells(cells) for name, cells in rows.frame.items()},
        "y": rows.y,
        "side": vars(rows.metadata),
        "predicted": {name: values.tolist() for name, values in rows.predicted.items()},
        "predictions": rows.predictions,
        "benchmarks": rows.benchmarks,
    }
    version = {"format_version": FORMAT_VERSION}
    files = {
        TEST_ROWS: pack(version | test_rows),
        IDENTITY: pack(version | vars(candidate.identity)),
        TRIAL_SCORES: pack(version | vars(trial_scores)),
        REFERENCE_DISTRIBUTIONS: json.dumps(version | asdict(frozen)).encode(),
    }
    if validated := candidate.validated:
        stored = {name: value for name, value in vars(validated).items() if name != "metadata"}
        files[VALIDATED_ROWS] = pack(version | stored | {"side": vars(validated.metadata)})
    return files


def _plain_cells(cells: pd.Series) -> np.ndarray | list[str | float | None]:
    if pd.api.types.is_float_dtype(cells):
        return cells.to_numpy()
    return cells.astype(object).where(cells.notna(), None).tolist()
