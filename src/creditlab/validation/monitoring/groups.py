"""The impact ratios of new applicants, next to those at validation."""

import pandas as pd

from ...scoring.decisions import APPROVE
from ..fairness.following import followed_ratios
from ..policy.rows import binary_output, unrecalibrated_threshold
from .scored import MonitoredScores


def impact_ratios(scored: MonitoredScores) -> pd.DataFrame:
    """Return `followed_ratios` for the monitored rows, if they are applicants with protected columns."""
    champion, metadata = scored.champion, scored.rows.metadata
    if not metadata.protected or not champion.summary.task.is_pd or scored.rows.is_booked_only:
        return pd.DataFrame()
    probability, screening = scored.predictions()["probability"], scored.rows.screening
    approved = probability < binary_output(champion.model)["threshold"]
    if screening:
        approved = screening.decide(champion.model, probability) == APPROVE
    return followed_ratios(champion, unrecalibrated_threshold(champion.model), approved, metadata)
