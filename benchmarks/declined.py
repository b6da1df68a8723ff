"""Reject inference on the simulated lender, judged on the true outcomes of all applicants."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from creditlab.data.example.lender import Applications, Lender, OldPolicy
from creditlab.errors import UserError

from .common import show
from .safeguards.untracked import search

DEFAULT_RATE, APPLICANTS, NEW_APPLICANTS = 0.1, 10_000, 50_000
ACCEPTED = (0.8, 0.5, 0.3)
HIDDEN_EFFECTS = (0.0, 0.5, 1.0)
METHODS = ("none", "fuzzy", "parcelling", "reweighting", "all outcomes")
LOOSER = 0.9  # the approval rate at which the predicted bad rate is judged
_UNUSED = ["applied", "present_score", "sex", "age"]
_SCORECARD = ("model=scorecard", "folds=3", "search.trials=1")


def judged(past: Applications, new: Applications, method: str) -> dict[str, float]:
    """Fit a scorecard with one method, and hold it against the truth about new applicants."""
    frame, keys = past.rows.drop(columns=_UNUSED).assign(bad=past.bad.astype(float)), []
    if method != "all outcomes":
        frame = frame.assign(bad=frame["bad"].where(past.approved), declined=(~past.approved).astype(int))
        keys = ["data.declined=declined = 1", f"inference={method}"]
    try:
        model = search(frame, *_SCORECARD, *keys).candidate.model
    except UserError:  # reweighting refuses a band without accepted rows
        return {}
    probability = model.predict(new.rows)["probability"].to_numpy()
    approved = probability <= np.quantile(probability, LOOSER)
    return {
        "auc": roc_auc_score(new.bad, probability),
        "predicted_to_true": probability[approved].mean() / new.true_pd[approved].mean(),
    }


def one_book(accepted: float, hidden_effect: float, seed: int) -> list[dict[str, float | str]]:
    lender, rng = Lender(DEFAULT_RATE, OldPolicy(accepted, hidden_effect)), np.random.default_rng(seed)
    past, new = lender.draw(rng, APPLICANTS), lender.draw(rng, NEW_APPLICANTS)
    case = {"accepted": accepted, "hidden": hidden_effect, "seed": seed}
    return [{**case, "method": method, **judged(past, new, method)} for method in METHODS]


def main(seeds: str = "10") -> None:
    cases = product(ACCEPTED, HIDDEN_EFFECTS, range(int(seeds)))
    results = pd.DataFrame(row for case in cases for row in one_book(*case))
    by_book = results.pivot(index=["accepted", "hidden", "seed"], columns="method")
    gains = by_book["auc"].sub(by_book["auc", "none"], axis=0).assign(none=by_book["auc", "none"])
    for title, table, statistic in (
        ("AUC without inference, and each method's gain", gains, "mean"),
        ("Their standard errors", gains, "sem"),
        (f"Predicted to true bad rate when {LOOSER:.0%} are approved", by_book["predicted_to_true"], "mean"),
        ("Books that were not refused", gains, "count"),
    ):
        print(title)
        show(table[list(METHODS)].groupby(["accepted", "hidden"]).agg(statistic).round(4).reset_index())
