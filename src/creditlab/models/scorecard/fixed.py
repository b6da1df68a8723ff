"""The state of a scorecard whose points were given. The rows are only counted."""

import numpy as np

from ...prepare.learn import UNSEEN_LEVEL
from ...prepare.sample import Sample
from ...scoring.features import Feature
from ...scoring.policy import PointsScale
from ...scoring.scorers.scorecard import Bins, Characteristic, ScorecardState, bins_of
from ...scoring.values import level_key
from ..family import Params
from .card_reader import FixedCard, FixedLines
from .evidence import as_rows, class_counts, weights_of_evidence


def fixed_state(card: FixedCard, train: Sample, params: Params) -> ScorecardState:
    settings = {name: (params | card.scale)[name] for name in ("base_score", "base_odds", "points_to_double")}
    scale, real = PointsScale(**settings), train.take(train.origin >= 0)
    warnings = [
        "The card's points and scale are used as they are. If it was built on these rows, its figures are too good."
    ]
    warnings += ["Its PDs come from its whole points, and not from its exact points."] * card.has_exact_points
    return {
        "kind": "scorecard",
        "parts": [
            _part(card.lines.get(one.name), one, real, real.X[:, j], scale) for j, one in enumerate(real.features)
        ],
        "intercept": float(scale.log_odds(card.base)),
        "converged": True,
        "warnings": warnings,
        "base_score": scale.base_score,
        "base_odds": scale.base_odds,
        "points_to_double": scale.points_to_double,
    }


def _part(
    given: FixedLines | None, feature: Feature, rows: Sample, values: np.ndarray, scale: PointsScale
) -> Characteristic:
    lines = given or FixedLines([0.0] * (3 if feature.levels else 2), [], [], {})
    special = [float(feature.levels.index(UNSEEN_LEVEL))] if feature.levels else lines.special
    bins: Bins = {"ordinary": len(lines.points) - len(special) - 1, "special": special}
    if feature.levels:
        others = bins["ordinary"] if given else 0
        bins["level_bins"] = np.array([lines.categories.get(level_key(level), others) for level in feature.levels])
    else:
        bins["edges"] = np.array(lines.edges, dtype=float)
    positions = bins_of(bins, values)
    counts, weights = (class_counts(positions, rows.y, len(lines.points), one) for one in (None, rows.sampling_weight))
    evidence = weights_of_evidence(as_rows(weights, counts))
    return {
        **bins,
        "woe": np.array(lines.points) * np.log(2) / scale.points_to_double,
        "observed_woe": evidence["woe"],
        "information_value": evidence["information_value"],
        "counts": counts,
        "weights": weights,
        "placements": ["own"] * (len(special) + 1),
        "coefficient": -1.0 if given else 0.0,
        "why": "it is on the given card" if given else "it is not on the given card",
    }
