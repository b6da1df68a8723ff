"""Whatever scikit-learn takes for `X` and for weights, checked."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array

from ..data.schema.categories import learn_levels
from ..scoring.columns import Column


def has_column_names(X: Any) -> bool:
    """Return whether pandas finds names in `X`: a series, a mapping of columns, a list of records or a record array."""
    if isinstance(X, np.ndarray):
        return X.dtype.names is not None
    if isinstance(X, list):
        return all(isinstance(row, Mapping | pd.Series) for row in X)
    return isinstance(X, pd.DataFrame | pd.Series | Mapping) and not issparse(X)


def as_frame(X: Any, estimator: BaseEstimator, *, flat_is_column: bool) -> pd.DataFrame:
    """Convert `X` to a data frame that keeps each column's type. Sparse, complex or non-tabular input raises."""
    if has_column_names(X):
        return pd.DataFrame(X)
    array = check_array(
        X,
        dtype=None,
        ensure_all_finite=False,
        ensure_2d=not flat_is_column,
        ensure_min_samples=0,
        estimator=estimator,
        input_name="X",
    )
    # The checked array has lost any mask, and holds only text if lists held both numbers and text.
    return pd.DataFrame(X if isinstance(X, list | tuple | np.ndarray) else array)


def checked_weights(sample_weight: Any, rows: int) -> np.ndarray:
    weight = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weight.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weight.shape}, but X has {rows} rows. Give one for each row.")
    if (weight < 0).any() or not weight.any():
        raise ValueError("sample_weight must hold no negative weight, and at least one weight above zero.")
    return weight


def learn_column(name: str, cells: pd.Series) -> Column:
    if pd.api.types.is_any_real_numeric_dtype(cells):
        return Column(name, nominal=False)
    return learn_levels(name, cells, missing=[])
