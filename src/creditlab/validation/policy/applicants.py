"""A search's stored applicants with their raw cells, on whom a policy's rules can be tried."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...data.schema.metadata_columns import MetadataColumns
from ...prepare.row_metadata import RowMetadata
from ...scoring import StoredModel
from ...scoring.columns import find_column, raw_names
from ..evidence import EvaluatedModel
from .final_decisions import FinalDecisions, Screening
from .rows import ScoredRows, cross_validation_rows


@dataclass(frozen=True)
class StoredApplicants:
    """Scored rows and their cells. The declined, if the search had any, come last."""

    rows: ScoredRows
    frame: pd.DataFrame

    @classmethod
    def of(cls, evaluated: EvaluatedModel, with_declined: bool = True) -> "StoredApplicants":
        """Return the cross-validation rows if the search kept their cells, and otherwise its examples."""
        model, validated, own = evaluated.model, evaluated.validated, evaluated.examples
        if validated is None or validated.cells is None:
            name = "the test set" if evaluated.summary.has_test_set else "a sample of the cross-validation rows"
            scores = evaluated.sample.expected_scores if evaluated.sample else own.predictions["rank"]
            rows = ScoredRows.from_scores(name, model, own.y, own.metadata, scores, None)
            return cls(rows, with_benchmarks(own.frame, own.metadata, evaluated))
        kept, whole = validated.cells.positions, cross_validation_rows(model, validated)
        name = whole.name if len(kept) == len(whole.y) else f"a sample of {whole.name}"
        scores, metadata = validated.predictions["rank"][kept], validated.metadata.take(kept)
        rows = ScoredRows.from_scores(name, model, whole.y[kept], metadata, scores, None)
        frame = with_benchmarks(validated.cells.frame, metadata, evaluated)
        if not (with_declined and validated.declined):
            return cls(rows, frame)
        theirs = with_benchmarks(validated.declined.frame, validated.declined.metadata, evaluated)
        rows = replace(rows, name=f"{name} and the declined", declined=whole.declined).door
        return cls(rows, pd.concat([frame, theirs], ignore_index=True))

    def scored_by(self, other: StoredModel) -> "StoredApplicants":
        """Return the same applicants as another model scores them. Raises `BadInput` if it cannot read them."""
        rows = self.rows
        return replace(
            self, rows=ScoredRows.from_coded(rows.name, other, rows.y, rows.metadata, other.read(self.frame))
        )

    def final_decisions(self, model: StoredModel) -> FinalDecisions:
        rows, screening = self.rows, screen(model, self.frame)
        return FinalDecisions.measure(
            rows.name, model, screening, rows.probability(model.policy), rows.y, rows.metadata
        )


def screen(model: StoredModel, frame: pd.DataFrame) -> Screening:
    """Apply the model's rules and flags to stored rows, which may lack a column that only a rule reads."""
    read, conditions = model.inspect(model.with_rule_columns(frame)), model.policy.decisions.conditions
    lacks = [any(find_column(name, frame.columns) is None for name in raw_names([one])) for one in conditions]
    return Screening(
        read.caught & ~np.array(lacks, dtype=bool), read.doubtful(model.used), np.flatnonzero(lacks).tolist()
    )


def with_benchmarks(frame: pd.DataFrame, metadata: RowMetadata, evaluated: EvaluatedModel) -> pd.DataFrame:
    """Add the cells of the benchmarks, since a rule often reads a bureau's score."""
    readers, cells = MetadataColumns.from_dict(evaluated.summary.metadata_columns).readers, {}
    for name, values in metadata.benchmarks.items():
        levels = dict(enumerate(readers[name].levels))
        cells[name] = pd.Series(values).map(levels).to_numpy() if readers[name].nominal else values
    return frame.assign(**cells)
