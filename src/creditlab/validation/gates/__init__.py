"""The gates that a model must pass to become the champion. docs/promotion.md describes each one."""

from ...config import Gates
from ...metrics.significance import Estimate
from ..evidence import EvaluatedModel
from .benchmark import beats_benchmark
from .calibration import calibrated
from .champion import not_worse_than_champion
from .gate import FAILED, NOT_JUDGED, PASSED, Gate, GateCode
from .integrity import clean_data, reloads
from .skill import beats_baseline, test_confirms

__all__ = ["FAILED", "NOT_JUDGED", "PASSED", "Gate", "GateCode", "check_gates", "reloads"]


def check_gates(
    evaluated: EvaluatedModel,
    corrected: Estimate,
    champion: EvaluatedModel | None,
    limits: Gates,
    threshold: float | None = None,
    is_booked: bool = False,
) -> list[Gate]:
    """Judge the gates on a search's data and scores. Those on its policy and its stored files come after them.

    `corrected` is the model's headline metric, adjusted for picking the best of the searches. `threshold` is the cut-
    off that it will be served with, if that is not the search's own. `is_booked` says that its test set
    holds only loans that the champion approved.
    """
    return [
        clean_data(evaluated.summary),
        beats_baseline(evaluated, corrected, limits),
        *(beats_benchmark(evaluated, corrected, one, limits) for one in evaluated.summary.benchmarks),
        test_confirms(evaluated, corrected, limits, threshold if is_booked else None),
        calibrated(evaluated, limits),
        not_worse_than_champion(evaluated, champion, limits),
    ]
