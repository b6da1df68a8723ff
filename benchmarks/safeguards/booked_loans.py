"""The drill of monitoring in production, where only the loans that the model approved have outcomes."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from creditlab.data.example.lender import Applications, Lender
from creditlab.validation.policy.cutoffs import every_cutoff, nearest_to
from creditlab.validation.policy.rows import cross_validation_rows
from creditlab.validation.policy.study import with_cutoff

from .books import GAP, goods_sampled, true_auc
from .untracked import RIDGE, Searched, search

APPROVED = 0.8
_RARE = 0.05  # under this default rate, the search gets a weighted sample of the good loans
_UNUSED = ["applied", "present_score", "sex", "age"]


def champion_of(lender: Lender, defaults: int, rng: np.random.Generator) -> Searched:
    """Search a book with about this many defaults, and set the cut-off to approve `APPROVED` of the applicants."""
    assert lender.default_rate is not None
    book = lender.draw(rng, round(defaults / lender.default_rate))
    frame = book.rows.drop(columns=_UNUSED).assign(bad=book.bad.astype(int))
    if lender.default_rate < _RARE:
        frame = goods_sampled(frame, 10, int(rng.integers(2**31)))
    searched = search(frame, *RIDGE, "folds=3")
    model = searched.candidate.model
    table = every_cutoff(cross_validation_rows(model, searched.candidate.validated), model.policy)
    threshold = table["threshold"][nearest_to(table, APPROVED)]
    return replace(searched, candidate=replace(searched.candidate, model=with_cutoff(model, model.policy, threshold)))


def monitored_files(rate: float, training_defaults: int, seed: int, files: int) -> list[dict[str, bool]]:
    """Monitor a sound model on its booked loans, and then the same model after it has lost `GAP` of AUC on them.

    The declined have blank outcomes in every second file, and are absent from the others.
    """
    lender, rng = Lender(rate), np.random.default_rng([seed, round(1000 * rate), training_defaults])
    champion = champion_of(lender, training_defaults, rng)

    def alarms(later: Applications, with_declined: bool) -> dict[str, bool]:
        predictions = champion.candidate.predictions_for(later.rows)
        approved = predictions["y_pred"] == 0
        sound = later.true_pd[approved]
        weak = _weakened(sound, predictions["rank"][approved])

        def alarm(risk: np.ndarray, defaults: int) -> bool:
            outcomes = pd.Series(rng.random(len(risk)) < risk, later.rows.index[approved], dtype=float)
            kept = (np.cumsum(later.true_pd * approved) <= defaults) & (approved | with_declined)
            return not champion.monitor(later.rows.assign(bad=outcomes)[kept]).passed

        return {"false alarm": alarm(sound, 200), "caught, 200": alarm(weak, 200), "caught, 400": alarm(weak, 400)}

    return [alarms(lender.draw(rng, round(1_000 / rate)), (seed + file) % 2 == 0) for file in range(files)]


def _weakened(risk: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return risks with the same mean, of which so much is unrelated to the scores that their AUC is `GAP` lower."""

    def mixed(share: float) -> np.ndarray:
        return (1 - share) * risk + share * risk.mean()

    wanted = true_auc(risk, scores) - GAP
    return mixed(brentq(lambda share: true_auc(mixed(share), scores) - wanted, 0, 1, xtol=1e-3))
