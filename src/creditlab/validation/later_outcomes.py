"""Applying the judgement of a later file's outcomes, with what a search knows of its own rows."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.later.booking import Risks
from ..data.later.judgement import LaterFacts, LendingDecisions, judge_outcomes
from ..data.later.maturity import rarer_rate
from ..data.later.periods import Periods
from ..data.later.sampling import TrainingSampling
from ..invocation import option
from ..scoring.boundaries import lowest_positive
from ..tasks.binary import Binary
from .evidence import EvaluatedModel
from .monitoring.rows import LaterSample
from .policy.rows import binary_output, own_samples


@dataclass(frozen=True)
class DecidingModel:
    """The PD model that approved or declined later applicants, with its policy."""

    evaluated: EvaluatedModel
    earlier_cutoffs: tuple[float, ...] = ()  # of its earlier versions, as PDs under its present policy

    def decisions(
        self, probability: np.ndarray, weight: np.ndarray | None, caught: np.ndarray | bool = False
    ) -> LendingDecisions:
        """Return its decisions on later rows, to which it gives these PDs. `caught` marks those that a rule decided."""
        model, samples, rows = self.evaluated.model, own_samples(self.evaluated), Risks(probability, weight)
        cutoffs = [binary_output(model)["threshold"], *self.earlier_cutoffs]
        accepted, door = (
            Risks(
                np.concatenate([one.probability(model.policy) for one in part]),
                np.concatenate([one.weight for one in part]),
            )
            for part in (samples, [one.door for one in samples])
        )
        # Beside all applicants, loans of the old policy would seem to have been booked under this cut-off.
        now, then = (
            one.total(cutoffs[0], np.inf)[0] / max(one.total(0, np.inf)[0], 1e-300) for one in (rows, accepted)
        )
        validation = accepted if now >= then / 2 > 0 else door
        low, high = model.policy.decisions.band(cutoffs[0])
        cutoffs += [low] if low < lowest_positive(cutoffs[0]) else []
        stopped = caught | ((probability >= low) & (probability < high))
        return LendingDecisions(rows, validation, cutoffs, stopped)


def as_sampled(rows: LaterSample, evaluated: EvaluatedModel, name: str, stated: bool | None) -> LaterSample:
    """Return the rows with the weights that make them stand for the population, and with that assumption stated."""
    task, own = evaluated.summary.task, evaluated.validated or evaluated.held_out
    sampling = TrainingSampling.from_rows(
        task.strata(own.y),
        own.metadata.weight,
        evaluated.summary.metadata_columns.get("weight"),
        isinstance(task, Binary) and task.base_rate is not None,
    )
    weight, classes = rows.metadata.weight, task.strata(rows.y.astype(float if rows.y.ndim > 1 else int))
    if not len(rows.y):
        # Rows without outcomes cannot have been sampled by them.
        sampling, stated = replace(sampling, has_base_rate=False), False
    assumption = sampling.assumption(stated, weight is not None, name)
    if stated and classes is not None and (sampling.has_base_rate or weight is None):
        weight = sampling.weights(classes, rows.has_outcome, weight)
    warnings = [*rows.warnings, assumption] if assumption else rows.warnings
    return replace(rows, metadata=replace(rows.metadata, weight=weight), warnings=warnings)


def with_judgement(
    rows: LaterSample,
    evaluated: EvaluatedModel,
    name: str,
    *,
    blank: np.ndarray,
    facts: LaterFacts,
    periods: Periods | None,
    decisions: LendingDecisions | None,
) -> LaterSample:
    """Return the rows with their mature periods and their booking. `blank` is the mask of their blank outcomes."""
    own = evaluated.unseen
    dates = [one["column"] for one in evaluated.summary.profile["columns"] if one["kind"] == "date"]
    judgement = judge_outcomes(
        name,
        blank,
        facts,
        rarer_rate=rarer_rate(evaluated.summary.task.strata(own.y), own.metadata.weight),
        periods=periods,
        decisions=decisions,
        periods_option=f"{option('by')} a date, such as '{dates[0] if dates else 'COLUMN'}:month',",
    )
    return replace(
        rows,
        booking=judgement.booking,
        mature=judgement.mature,
        approved=judgement.approved,
        common_threshold=judgement.common_threshold,
        warnings=[*judgement.notes, *rows.warnings],
    )
