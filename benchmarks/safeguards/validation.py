"""The drill of `validate`: how often it fails a true PD, and how often one that is half the truth."""

import numpy as np

from creditlab.data.example.lender import Lender
from creditlab.data.scored_table import ScoreColumns, load_scored_table
from creditlab.validation.scores.assessment import assess_scores

from ..common import config_of
from .books import true_auc

_COLUMNS = ScoreColumns(["pd"], [], grade="grade", by="applied:quarter", segment="housing")


def validated_book(rate: float, defaults: int, seed: int) -> dict[str, bool]:
    """Validate a book with about this many defaults by grade, quarter, segment and sex, and against its true AUC."""
    book = Lender(rate).draw(np.random.default_rng([seed, defaults]), round(defaults / rate))
    grades = np.digitize(book.true_pd, rate * np.array([0.125, 0.25, 0.5, 1, 2, 4]))
    rows = book.rows[["applied", "housing", "sex"]].assign(bad=book.bad.astype(int), grade=grades)
    config = config_of("data=file", "data.target=bad", "data.positive=1", "data.protected=[sex]")

    def fails(pds: np.ndarray) -> bool:
        table = load_scored_table(config, rows.assign(pd=pds), _COLUMNS)
        checks = assess_scores(table, ["pd"], False, true_auc(book.true_pd, grades.astype(float))).checks
        return bool((checks["light"] == "red").any())

    return {"true PD fails": fails(book.true_pd), "half the PD fails": fails(book.true_pd / 2)}
