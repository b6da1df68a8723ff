"""creditlab's own models as scikit-learn classifiers, for use without the platform.

`X` is a data frame or an array. Columns of a numeric type are numeric features, and all others are categorical.
Probabilities are the estimator's own: classes are not balanced, and scores are not calibrated.
"""

from .additive import AdditiveModel
from .logistic import StepwiseLogistic
from .naive_bayes import MixedNaiveBayes
from .neighbours import MixedNeighbours
from .scorecard import Scorecard
from .tree import NominalTree

__all__ = ["AdditiveModel", "MixedNaiveBayes", "MixedNeighbours", "NominalTree", "Scorecard", "StepwiseLogistic"]
