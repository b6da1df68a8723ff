"""Learning each feature's preprocessing from the training rows."""

from dataclasses import replace

import numpy as np

from ..config import AUTO
from ..scoring.features import LARGEST, Feature, yeo_johnson
from ..scoring.horizons import age_feature
from .extremes import bounds
from .recipe import Recipe, Reshape, Switch
from .sample import CodedRows
from .strongest import strongest_columns
from .weighted import median, standard_deviation

MISSING_LEVEL = "(missing)"
POOLED_LEVEL = "(rare)"
UNSEEN_LEVEL = "(any other level)"
_SIGNAL_Z = 2.576  # two-sided 1%


def copy_name(column: str) -> str:
    return f"{column} (Yeo-Johnson)"


def learn_features(rows: CodedRows, recipe: Recipe) -> list[Feature]:
    """Learn the features of every column, including missing indicators and Yeo-Johnson copies."""
    features: list[Feature] = []
    copies: list[Feature] = []
    nominal = [column.nominal for column in rows.columns]
    strong = strongest_columns(rows.coded, nominal, rows.y, rows.outcome.classes, recipe.max_features or len(nominal))
    for source, column in enumerate(rows.columns):
        if column.name == rows.outcome.age:
            features.append(age_feature(column.name, source))
            continue
        if not strong[source] and column.name not in recipe.unpooled:
            continue
        raw = rows.coded[:, source]
        blank = np.isnan(raw)
        ordered = source in rows.ordered
        if column.nominal and not (ordered and recipe.ordered_as_ranks):
            missing_level = _keeps_blank(recipe.missing_level, blank, rows, recipe)
            # Pooling rare categories would lose their order.
            unpooled = ordered or column.name in recipe.unpooled
            pooling = replace(recipe, min_level_rows=0, max_levels=len(column.levels) + 1) if unpooled else recipe
            features.append(replace(_nominal(rows, source, missing_level, pooling), ordered=ordered))
            continue
        if ordered:
            features.append(replace(_number(rows, source, column.name, "none", recipe), ranks=column.levels))
        else:
            features.append(_number(rows, source, column.name, recipe.reshape, recipe))
        if _keeps_blank(recipe.missing_indicator, blank, rows, recipe):
            features.append(Feature(f"{column.name} (is missing)", source, column.name, "blank"))
        # With two values, or with the column already transformed, a copy would be the same thing again.
        if (
            _wants_copy(column.name, rows, recipe)
            and not ordered
            and recipe.reshape != "yeo_johnson"
            and len(np.unique(raw[~blank])) > 2
        ):
            # A copy has no units worth keeping, and unscaled its spread may be 1e-6.
            scaled = replace(recipe, scale="zscore") if recipe.scale == "none" else recipe
            copies.append(_number(rows, source, copy_name(column.name), "yeo_johnson", scaled))
    return features + copies


def _wants_copy(name: str, rows: CodedRows, recipe: Recipe) -> bool:
    if isinstance(recipe.copies, list):
        return name in recipe.copies
    # With more columns than rows, there is nothing to learn their shapes from.
    return len(rows.columns) <= len(rows.y) if recipe.copies == AUTO else bool(recipe.copies)


def typical_values(rows: CodedRows) -> np.ndarray:
    """Return each column's median or most common category."""
    typical = np.full(len(rows.columns), np.nan)
    for j, column in enumerate(rows.columns):
        known, weight = _known(rows, j)
        if len(known):
            typical[j] = np.bincount(known.astype(int), weight).argmax() if column.nominal else median(known, weight)
    return typical


def _known(rows: CodedRows, source: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Return a column's values that are not missing, and their weights."""
    present = ~np.isnan(rows.coded[:, source])
    return rows.coded[present, source], None if rows.weight is None else rows.weight[present]


def yeo_johnson_power(values: np.ndarray, weight: np.ndarray | None = None) -> float:
    """Return the maximum-likelihood lambda of the Yeo-Johnson transform."""
    from scipy.optimize import minimize_scalar

    distinct, position = np.unique(values, return_inverse=True)
    counts = np.bincount(position, weight)
    if len(distinct) < 2:
        return 1.0
    shares = counts / counts.sum()
    signed_log = shares @ (np.sign(distinct) * np.log1p(np.abs(distinct)))

    def loss(power: float) -> float:
        transformed = yeo_johnson(distinct, power)
        return 0.5 * np.log(max(shares @ (transformed - shares @ transformed) ** 2, 1e-300)) - (power - 1) * signed_log

    # Further out, large values all round to one number.
    reach = float(np.clip(20 / max(abs(signed_log), 1e-9), 1, 5))
    return float(minimize_scalar(loss, bounds=(-reach, reach + 1), method="bounded", options={"xatol": 1e-6}).x)


def _keeps_blank(setting: Switch, blank: np.ndarray, rows: CodedRows, recipe: Recipe) -> bool:
    """Return whether missing values get a category or an indicator. With `auto` they do if they predict the target."""
    if not blank.any() or blank.all():
        return False
    if setting != AUTO:
        return bool(setting)
    if not recipe.impute or blank.sum() < recipe.min_level_rows:
        return False
    classes = rows.outcome.classes
    targets = rows.y[:, None] == np.arange(classes) if classes else rows.y.reshape(len(blank), -1)
    gap = targets[blank].mean(axis=0) - targets[~blank].mean(axis=0)
    error = targets.std(axis=0) * np.sqrt(1 / blank.sum() + 1 / (~blank).sum())
    return bool((np.abs(gap) > _SIGNAL_Z * error).any())


def _power(values: np.ndarray, weight: np.ndarray | None, reshape: Reshape) -> float | None:
    if reshape == "yeo_johnson":
        return yeo_johnson_power(values, weight)
    return 0.0 if reshape == "log" else None


def _number(rows: CodedRows, source: int, name: str, reshape: Reshape, recipe: Recipe) -> Feature:
    raw = rows.coded[:, source]
    known, weight = _known(rows, source)
    if not len(known):
        return Feature(name, source, name, "number", fill=0.0)
    low, high = bounds(known, weight) if recipe.clip else (-LARGEST, LARGEST)
    known = np.clip(known, low, high)
    middle = median(known, weight) if (known == np.rint(known)).all() else np.average(known, weights=weight)
    fill = float(middle) if recipe.impute else np.nan
    feature = Feature(name, source, name, "number", fill, power=_power(known, weight, reshape), low=low, high=high)
    if recipe.scale == "none":
        return feature
    if recipe.impute:
        known, weight = raw, rows.weight
    values = feature.compute(known)
    if np.ptp(values) == 0:
        return replace(feature, centre=float(values[0]))
    if recipe.scale == "minmax":
        return replace(feature, centre=float(values.min()), scale=float(np.ptp(values)))
    return replace(feature, centre=float(np.average(values, weights=weight)), scale=standard_deviation(values, weight))


def _nominal(rows: CodedRows, source: int, missing_level: bool, recipe: Recipe) -> Feature:
    column = rows.columns[source]
    known, weight = _known(rows, source)
    # Rarity is measured in rows, not in weight. The last count is for categories that are not seen in training.
    counts = np.bincount(known.astype(int), minlength=len(column.levels) + 1)
    counts[-1] = 0
    kept = counts >= recipe.min_level_rows
    kept[-1] = False
    if kept.sum() > recipe.max_levels:
        kept[np.argsort(-counts, kind="stable")[recipe.max_levels - 1 :]] = False
    rare = ~kept & (counts > 0)
    pooled = rare.sum() > 1
    if not pooled:
        kept |= rare
    levels = [column.levels[code] for code in np.flatnonzero(kept)]
    if pooled:
        levels.append(POOLED_LEVEL)
    if not levels:
        return Feature(
            column.name, source, column.name, "nominal", fill=0.0, levels=[MISSING_LEVEL], recode=[0.0] * len(counts)
        )
    recode = np.cumsum(kept) - 1.0
    commonest = np.bincount(known.astype(int), weight, len(counts))[:-1].argmax()
    if not recipe.impute:
        usual = np.nan
    elif kept[commonest]:
        usual = recode[commonest]
    else:
        usual = len(levels) - 1.0  # the pooled category
    recode[~kept] = len(levels) - 1 if pooled else usual
    if recipe.unseen_level:
        recode[~kept & (counts == 0)] = len(levels)
        levels.append(UNSEEN_LEVEL)
    fill = float(len(levels) if missing_level else usual)
    if missing_level:
        levels.append(MISSING_LEVEL)
    return Feature(column.name, source, column.name, "nominal", fill, levels=levels, recode=recode.tolist())
