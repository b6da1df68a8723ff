"""How the same customers moved between grades from each period to the next."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...metrics.rating_scales import bandwidths, migration_z
from ...metrics.significance import Z95


@dataclass(frozen=True)
class Migration:
    """The moves of all pairs of consecutive periods together. Rows are counted without weights."""

    table: pd.DataFrame  # `grade`, a column for each later grade, and those who defaulted or left
    changed: float  # the share of those who stayed whose grade changed
    bandwidths: tuple[float, float]  # of the downgrades and of the upgrades
    odd_moves: list[tuple[str, str]]  # those that are significantly more common than a shorter move


def migration(
    names: list[str], grades: np.ndarray, ids: np.ndarray, periods: np.ndarray, y: np.ndarray
) -> Migration | None:
    """Return None if no customer is in two consecutive periods, or if one is twice in a period."""
    rows = pd.DataFrame({"id": ids, "period": periods, "grade": grades, "y": y})[periods >= 0]
    if rows.duplicated(["id", "period"]).any():
        return None
    following = rows[["id", "period", "grade"]].assign(period=rows["period"] - 1)
    pairs = rows[rows["period"] < periods.max()].merge(following, "left", ["id", "period"], suffixes=("", "_next"))
    count = len(names)
    ends = pairs["grade_next"].fillna(count + 1).mask(pairs["y"] == 1, count).to_numpy(int)
    counts = np.bincount(pairs["grade"] * (count + 2) + ends, minlength=count * (count + 2)).reshape(count, -1)
    matrix = counts[:, :count]
    if not matrix.any():
        return None
    table = pd.DataFrame(counts, columns=[*(f"to {name}" for name in names), "defaulted", "left"])
    table.insert(0, "grade", names)
    odd = np.argwhere(migration_z(matrix, counts.sum(axis=1)) < -Z95)
    return Migration(
        table, float(1 - np.trace(matrix) / matrix.sum()), bandwidths(matrix), [(names[i], names[j]) for i, j in odd]
    )
