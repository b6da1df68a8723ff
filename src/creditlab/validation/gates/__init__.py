"""What a model must show before it becomes the champion. docs/promotion.md describes each gate."""

from ...config import Gates
from ...metrics.significance import Estimate
from ..evidence import Candidate
from .benchmark import beats_benchmark
from .calibration import calibrated
from .champion import not_worse_than_champion
from .gate import FAILED, NOT_JUDGED, PASSED, Gate
from .integrity import RELOADS, clean_data, reloads
from .skill import beats_baseline, test_confirms

__all__ = ["FAILED", "NOT_JUDGED", "PASSED", "RELOADS", "Gate", "check_gates", "reloads"]


def check_gates(candidate: Candidate, corrected: Estimate, champion: Candidate | None, limits: Gates) -> list[Gate]:
    """Every gate that can be judged before the model is registered.

    `corrected` is the candidate's headline metric, allowing for its choice among the other searches.
    """
    return [
        clean_data(candidate.summary),
        beats_baseline(candidate, corrected, limits),
        *(beats_benchmark(candidate, corrected, one, limits) for one in candidate.summary.benchmarks),
        test_confirms(candidate, corrected, limits),
        calibrated(candidate, limits),
        not_worse_than_champion(candidate, champion, limits),
    ]
