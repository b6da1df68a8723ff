"""What the edits in a bins file cost, on the training rows. Test rows are not for choosing among edits."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ...prepare.sample import Sample
from ...scoring.scorers.scorecard import BinnedFeature, ScorecardState, earns_points
from .weighing import CardFitter


def edited(state: ScorecardState) -> list[int]:
    return [j for j, part in enumerate(state["parts"]) if "original" in part]


def edit_costs(state: ScorecardState, train: Sample) -> pd.DataFrame:
    """Return a row for each edited feature, then one for all. A change is the edited value minus the original.

    The card's change comes from a refit on the same columns, with that edit alone undone.
    """
    parts, edits = state["parts"], edited(state)
    columns = [j for j, part in enumerate(parts) if earns_points(part) or j in edits]
    real = train.origin >= 0
    weight = None if train.sampling_weight is None else train.sampling_weight[real]

    def gini(risk: np.ndarray) -> float:
        return 2 * roc_auc_score(train.y[real], risk[real], sample_weight=weight) - 1

    def undoing(undone: Collection[int]) -> CardFitter:
        bins: list[BinnedFeature] = [part["original"] if j in undone else part for j, part in enumerate(parts)]
        return CardFitter(train, bins)

    def card_gini(weighing: CardFitter) -> float:
        return gini(weighing.risk[:, columns] @ weighing.solve(columns, state["penalty"]).coefficients)

    now = undoing([])
    card = card_gini(now)
    rows = []
    for j in edits:
        part, before = parts[j], undoing([j])
        own = gini(now.risk[:, j])
        rows.append(
            {
                "column": train.features[j].name,
                "bins": f"{part['original']['ordinary']} to {part['ordinary']}",
                "information_value": part["information_value"],
                "information_value_change": part["information_value"] - part["original"]["information_value"],
                "gini": own,
                "gini_change": own - gini(before.risk[:, j]),
                "card_gini_change": card - card_gini(before),
            }
        )
    change = card - card_gini(undoing(edits))
    return pd.DataFrame([*rows, {"column": "(the card)", "gini": card, "card_gini_change": change}])
