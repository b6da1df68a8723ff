"""What is known of each row besides its columns and its target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class RowMetadata:
    """Side data. Each array has one entry a row, or is None where the data has no such thing.

    Every split cuts it together with the target, and none of it is ever a model's input.
    """

    weight: np.ndarray | None = None  # how many of the population a row stands for, scaled to a mean of 1
    groups: np.ndarray | None = None  # customer codes
    gain: np.ndarray | None = None  # what approving the row earns if it is negative
    loss: np.ndarray | None = None  # what approving it loses if it is positive
    benchmarks: Mapping[str, np.ndarray] = field(default_factory=dict)  # by column: numbers or level codes, as read
    protected: Mapping[str, np.ndarray] = field(default_factory=dict)  # by column: each row's group, as text

    @classmethod
    def joined(cls, parts: Sequence["RowMetadata"]) -> "RowMetadata":
        """The rows of each in turn. All have the same kinds of data."""
        fields: dict[str, Any] = {}
        for name, first in vars(parts[0]).items():
            each = [getattr(part, name) for part in parts]
            if isinstance(first, Mapping):
                fields[name] = {key: np.concatenate([one[key] for one in each]) for key in first}
            elif first is not None:
                fields[name] = np.concatenate(each)
        return cls(**fields)

    def take(self, rows: np.ndarray | slice) -> "RowMetadata":
        """Only these rows, given as positions, a mask or a slice."""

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
