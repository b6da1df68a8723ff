"""The settings of a blend. `search.blend` builds it, from other searches' scores instead of from rows."""

from typing import ClassVar

from ..errors import TrialFailed
from ..prepare.recipe import PreprocessingRequirements
from ..prepare.sample import Sample
from ..scoring.scorers.blend import BlendState
from .family import AMOUNTS, CLASSIFICATION, Family, Params, Setting


class Ensemble(Family[BlendState]):
    settings: ClassVar = {"shrinkage": Setting(80.0, above=0)}
    tasks = (*CLASSIFICATION, *AMOUNTS)
    needs = PreprocessingRequirements(accepts_missing=True, balanced=False)
    reads_columns = False

    def fit(self, train: Sample, params: Params) -> BlendState:
        raise TrialFailed("a blend is built from finished searches, and cannot be fitted on rows")
