"""What later rows are compared with: the search's own rows, selected in the same way as the later ones."""

from dataclasses import dataclass, replace

import numpy as np

from ...metrics.significance import Estimate
from ...metrics.stability import Distribution
from ..evidence import EvaluatedModel
from ..policy.approved_auc import validated_auc
from .rows import LaterSample, ReferenceDistributions, comparable_rows, example_rows, first_output


@dataclass(frozen=True)
class Baseline:
    """The validated performance, the reference distributions and the search's rows, for one kind of later rows."""

    performance: Estimate  # of the headline metric
    distributions: ReferenceDistributions
    rows: LaterSample

    @classmethod
    def for_rows(cls, champion: EvaluatedModel, reference: ReferenceDistributions, later: LaterSample) -> "Baseline":
        # Rows that all have an outcome were all accepted. Unless this model chose them, the old policy did.
        are_applicants = later.booking is not None or not later.has_outcome.all()
        summary, model, rows = champion.summary, champion.model, example_rows(champion, are_applicants)
        if not rows.has_outcome.all():
            weight = rows.metadata.weight
            reference = ReferenceDistributions.learn(
                model, rows.coded, weight, first_output(model, rows.scores(model)), weight
            )
        performance = summary.performance.corrected[summary.task.headline]
        if later.booking:
            performance = validated_auc(champion, later.booking.threshold)
        if later.common_threshold is None:
            return cls(performance, reference, rows)
        rows = rows.take(comparable_rows(model, rows, later.common_threshold))

        def counted_again(distribution: Distribution, values: np.ndarray) -> Distribution:
            return replace(distribution, counts=distribution.count(values, rows.metadata.weight).tolist())

        columns = list(map(counted_again, reference.columns, rows.coded.T))
        score = counted_again(reference.score, first_output(model, rows.scores(model)))
        return cls(performance, ReferenceDistributions(columns, score), rows)
