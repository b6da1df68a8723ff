"""Whether a later file was sampled like the training file. The user states it, since outcomes cannot show it."""

from dataclasses import dataclass

import numpy as np

from ...errors import UserError
from ...prepare.row_metadata import or_ones

_MATERIAL = 1.05  # the factor by which sampling must change the odds to matter


@dataclass(frozen=True)
class TrainingSampling:
    """How the training rows were weighted to stand for the population."""

    class_weights: np.ndarray | None = None  # the mean weight of each class, for a target of classes
    weight_column: str | None = None
    has_base_rate: bool = False

    @classmethod
    def from_rows(
        cls, classes: np.ndarray | None, weight: np.ndarray | None, column: str | None, has_base_rate: bool
    ) -> "TrainingSampling":
        if classes is None or weight is None:
            return cls(None, column, has_base_rate)
        return cls(np.bincount(classes, weight) / np.maximum(np.bincount(classes), 1), column, has_base_rate)

    @property
    def is_by_outcome(self) -> bool:
        """Whether the classes were sampled at different rates."""
        weights = self.class_weights
        return weights is not None and bool(weights.max() > _MATERIAL * weights[weights > 0].min())

    def assumption(self, stated: bool | None, has_weights: bool, name: str) -> str:
        """Say how the file `name` is weighted, or refuse it if that matters and is unknown."""
        if stated and (self.has_base_rate or not has_weights):
            if self.class_weights is None:
                raise UserError(
                    f"data.sampled=true needs the weights of {name}, and the training rows do not give them. "
                    "Add the weight column, or remove the key."
                )
            return f"As data.sampled=true, each class of {name} is weighted as in the training rows."
        if self.has_base_rate and self.is_by_outcome:
            if stated is None:
                raise UserError(
                    f"The training rows were a sample, which data.base_rate corrects, and it is unknown whether {name} "
                    "is one too. Add data.sampled=true if it was sampled in the same way, or data.sampled=false if not."
                )
            return f"As data.sampled=false, data.base_rate is not applied to {name}."
        if self.weight_column and not has_weights:
            otherwise = " If it was sampled like the training rows, add data.sampled=true." if stated is None else ""
            return f"There is no column '{self.weight_column}' in {name}, so it is taken as unsampled.{otherwise}"
        return ""

    def weights(self, classes: np.ndarray, known: np.ndarray, own: np.ndarray | None) -> np.ndarray:
        """Return the weights of rows that were sampled in this way. `classes` are those of the rows in `known`."""
        assert self.class_weights is not None
        weight = or_ones(own, len(known)).astype(float)
        means = np.bincount(classes, weight[known]) / np.maximum(np.bincount(classes), 1)
        weight[known] *= self.class_weights[classes] / means[classes]
        weight[~known] = weight[known].mean()
        return weight
