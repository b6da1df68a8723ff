"""What a model must show before it becomes the champion. docs/promotion.md describes each gate."""

from ...config import Gates
from ...metrics.significance import Estimate
from ..evidence import EvaluatedModel
from ..fairness.audit import audit
from .benchmark import beats_benchmark
from .calibration import calibrated
from .champion import not_worse_than_champion
from .gate import FAILED, NOT_JUDGED, PASSED, Gate, GateCode
from .impact import impact_ratio_holds
from .integrity import clean_data, reloads
from .skill import beats_baseline, test_confirms

__all__ = ["FAILED", "NOT_JUDGED", "PASSED", "Gate", "GateCode", "check_gates", "reloads"]


def check_gates(
    candidate: EvaluatedModel,
    corrected: Estimate,
    champion: EvaluatedModel | None,
    limits: Gates,
    threshold: float | None = None,
) -> list[Gate]:
    """Every gate that can be judged before the model is registered.

    `corrected` is the candidate's headline metric, allowing for its choice among the other searches.
    `threshold` is the cut-off that it would be served at, if not its own.
    """
    gates = [
        clean_data(candidate.summary),
        beats_baseline(candidate, corrected, limits),
        *(beats_benchmark(candidate, corrected, one, limits) for one in candidate.summary.benchmarks),
        test_confirms(candidate, corrected, limits),
        calibrated(candidate, limits),
        not_worse_than_champion(candidate, champion, limits),
    ]
    if limits.min_impact_ratio is not None:
        gates.append(impact_ratio_holds(audit(candidate, threshold), limits.min_impact_ratio))
    return gates
