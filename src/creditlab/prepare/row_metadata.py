"""What is known about each row besides its features and its target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class RowMetadata:
    """Weights and other data about rows. Each array has one entry per row, or is None if the data lacks it.

    It is split together with the target, and is never a model's input.
    """

    weight: np.ndarray | None = None  # how many of the population a row stands for, scaled to a mean of 1
    groups: np.ndarray | None = None  # customer codes
    gain: np.ndarray | None = None  # what approving the row earns if it is negative
    loss: np.ndarray | None = None  # what approving it loses if it is positive
    benchmarks: Mapping[str, np.ndarray] = field(default_factory=dict)  # by column: numbers or category codes, as read
    protected: Mapping[str, np.ndarray] = field(default_factory=dict)  # by column: each row's group, as text

    @classmethod
    def joined(cls, parts: Sequence["RowMetadata"]) -> "RowMetadata":
        """Concatenate the rows of `parts`, which must all have the same fields set."""
        fields: dict[str, Any] = {}
        for name, first in vars(parts[0]).items():
            each = [getattr(part, name) for part in parts]
            if isinstance(first, Mapping):
                fields[name] = {key: np.concatenate([one[key] for one in each]) for key in first}
            elif first is not None:
                fields[name] = np.concatenate(each)
        return cls(**fields)

    def take(self, rows: np.ndarray | slice) -> "RowMetadata":
        """Return the metadata of these rows, given as positions, a mask or a slice."""

        def cut(values: np.ndarray | None) -> np.ndarray | None:
            return None if values is None else values[rows]

        return RowMetadata(
            weight=cut(self.weight),
            groups=cut(self.groups),
            gain=cut(self.gain),
            loss=cut(self.loss),
            benchmarks={name: values[rows] for name, values in self.benchmarks.items()},
            protected={name: values[rows] for name, values in self.protected.items()},
        )


NO_METADATA = RowMetadata()


def or_ones(weight: np.ndarray | None, rows: int) -> np.ndarray:
    return np.ones(rows) if weight is None else weight
