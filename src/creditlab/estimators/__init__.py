"""Our own models as scikit-learn classifiers, for use without the platform.

`X` is a data frame or an array. Columns of a numeric type are numbers, and all others are nominal. Probabilities are
the estimator's own: nothing is balanced, and nothing is calibrated.
"""

from .additive import AdditiveModel
from .logistic import StepwiseLogistic
from .naive_bayes import MixedNaiveBayes
from .neighbours import MixedNeighbours
from .scorecard import Scorecard
from .tree import NominalTree

__all__ = ["AdditiveModel", "MixedNaiveBayes", "MixedNeighbours", "NominalTree", "Scorecard", "StepwiseLogistic"]
