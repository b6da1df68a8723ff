"""Line charts as plain data."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ..prepare.row_metadata import or_ones
from .classification import running_counts

_MOST_POINTS = 400
UNIT_SQUARE = (0, 1, 0, 1)
Style = Literal["line", "dots", "marked", "steps"]


@dataclass(frozen=True)
class Line:
    label: str
    x: list[float]
    y: list[float]
    style: Style = "line"


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    x_label: str
    y_label: str
    lines: list[Line]
    diagonal: bool = False
    limits: tuple[float, float, float, float] | None = None  # left, right, bottom, top

    @classmethod
    def from_dict(cls, plain: dict[str, Any]) -> "Chart":
        return replace(cls(**plain), lines=[Line(**item) for item in plain["lines"]])


def line(label: object, x: np.ndarray, y: np.ndarray, style: Style = "line") -> Line:
    """A line thinned to as many points as a picture can show."""
    kept = np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).round().astype(int)
    return Line(str(label), np.asarray(x, float)[kept].tolist(), np.asarray(y, float)[kept].tolist(), style)


def counts_above(y: np.ndarray, scores: np.ndarray, weight: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The weight of true and of false positives as the cut-off falls, starting from none."""
    _, tp, fp = running_counts(y, scores, or_ones(weight, len(y))[None])
    return np.append(0, tp), np.append(0, fp)


def roc_chart(curves: dict[Any, tuple[np.ndarray, np.ndarray]], weight: np.ndarray | None) -> Chart:
    """`curves` maps a label to its truth and scores."""
    counts = {label: counts_above(y, scores, weight) for label, (y, scores) in curves.items()}
    lines = [line(label, fp / (fp[-1] or 1), tp / (tp[-1] or 1)) for label, (tp, fp) in counts.items()]
    return Chart(
        "roc", "ROC curve", "False positive rate", "True positive rate", lines, diagonal=True, limits=UNIT_SQUARE
    )
