"""k nearest neighbours. Candidates with one distance share one ranking of the neighbours."""

from collections.abc import Hashable, Sequence
from typing import ClassVar

import numpy as np

from ..prepare.fold import PreparedFold
from ..prepare.recipe import PreprocessingRequirements
from ..prepare.sample import Sample
from ..scoring.scorers.common import in_blocks, share_margin
from ..scoring.scorers.knn import KnnState, gaps_against, shares_for, vote_shares
from .common.leaves import share_floor
from .family import Budget, Family, Params, Setting

_POWERS = {"euclidean": 2, "manhattan": 1}


class Knn(Family[KnnState]):
    settings: ClassVar = {
        "k": Setting(30, least=1, whole=True),
        "votes": Setting("distance", choices=("equal", "distance")),
        "distance": Setting("euclidean", choices=tuple(_POWERS)),
    }
    needs = PreprocessingRequirements(scale="minmax", accepts_missing=True)
    budget = Budget(
        sample=5_000, validation_sample=10_000, final_sample=20_000, token={"k": 31, "distance": "manhattan"}
    )
    selects_columns = True

    def share_key(self, params: Params) -> Hashable:
        return params["distance"]

    def fit(self, train: Sample, params: Params) -> KnnState:
        return {
            "kind": "knn",
            "floor": share_floor(train),
            "rows": train.X,
            "counts": train.class_weights,
            "sizes": train.sizes,
            "power": _POWERS[params["distance"]],
            "k": params["k"],
            "votes": params["votes"],
        }

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[KnnState]:
        stored = self.fit(train, group[0])
        return [{**stored, "k": params["k"], "votes": params["votes"]} for params in group]

    def score_many(self, states: Sequence[KnnState], X: np.ndarray) -> list[np.ndarray]:
        shares = shares_for(states[0], X, [(state["k"], state["votes"]) for state in states])
        return list(np.swapaxes(share_margin(states[0], shares), 0, 1))

    def score_additions(
        self, fold: PreparedFold, params: Params, chosen: Sequence[str], options: Sequence[str]
    ) -> list[np.ndarray]:
        train = fold.train
        power = _POWERS[params["distance"]]
        counts = train.class_weights
        setting = [(params["k"], params["votes"])]
        parts = [train.positions(terms) for terms in (chosen, *([option] for option in options))]
        gaps = [gaps_against(train.X[:, part], [train.sizes[j] for j in part], power) for part in parts]

        def each_addition(block: np.ndarray) -> np.ndarray:
            base = gaps[0](block[:, parts[0]])
            added = (base + more(block[:, part]) for part, more in zip(parts[1:], gaps[1:], strict=True))
            return np.concatenate([vote_shares(total, counts, power, setting) for total in added], axis=1)

        shares = in_blocks(each_addition, fold.X_valid, len(counts))
        return list(np.swapaxes(share_margin({"floor": share_floor(train)}, shares), 0, 1))
