"""Combining the user's `prepare.` keys and a model family's requirements into one recipe."""

from dataclasses import dataclass, field, replace
from typing import Literal, cast

from ..config import AUTO, BalanceConfig, InferenceConfig, PrepareConfig

Scale = Literal["none", "zscore", "minmax"]
Reshape = Literal["none", "log", "yeo_johnson"]
Switch = bool | Literal["auto"]  # auto: where being missing tells something about the target


@dataclass(frozen=True)
class PreprocessingRequirements:
    """The preprocessing that a model family needs, which applies where the user leaves a key at `auto`."""

    scale: Scale = "zscore"
    impute: bool = True
    accepts_missing: bool = False
    copies: bool = False
    balanced: bool = True
    clip: bool = True  # it is sensitive to outliers, unlike a model that uses only the order of values
    raw: bool = False  # it shows its inputs to people, so they must stay the user's own values
    bins: bool = False  # it counts rows in bins, so balancing may remove none, and unseen categories stay separate
    accepts_encoding: bool = False  # categories may reach it as the target's means, unscaled
    unpooled: frozenset[str] = frozenset()  # columns whose rare categories must not be pooled


@dataclass(frozen=True)
class Recipe:
    """The choices that turn `CodedRows` into a `Sample`. What is learned from the rows goes into each `Feature`."""

    impute: bool = True  # fill missing values; otherwise they stay NaN
    missing_level: Switch = "auto"  # give a nominal column's missing values a category of their own
    missing_indicator: Switch = "auto"  # add a feature that is 1 where a number is missing
    reshape: Reshape = "none"  # applied to numbers before scaling
    scale: Scale = "zscore"
    copies: Switch | list[str] = False  # add a Yeo-Johnson copy of every number, or the named; auto: unless wide
    ordered_as_ranks: bool = True  # ordered categories become the numbers 0, 1, ...
    clip: bool = False  # cap extreme numbers
    min_level_rows: int = 1  # rarer categories are pooled
    max_levels: int = 10_000  # beyond it, the rarest categories are pooled
    max_features: int | None = None  # beyond it, the columns that say least about the target are left out
    unpooled: frozenset[str] = frozenset()  # columns that those three limits leave alone
    target_encoding: bool = False  # a feature with many categories becomes the target's mean in each
    unseen_level: bool = False  # add one category, with no rows, for those not seen in training
    balance: BalanceConfig = field(default_factory=lambda: BalanceConfig("none"))
    inference: InferenceConfig = field(default_factory=InferenceConfig, repr=False)
    keep_rows: bool = False  # rows that a sampler removes stay, with a weight of 0
    seed: int = 0


def unsuited_keys(needs: PreprocessingRequirements, prepare: PrepareConfig) -> list[str]:
    """Return the `prepare.` keys that ask a family for something that it cannot do."""
    unsuited = ["target_encoding"] if prepare.target_encoding is True and not needs.accepts_encoding else []
    if needs.raw:
        keys = ("impute", "missing_level", "missing_indicator", "transform", "copies", "clip")
        unsuited += [key for key in keys if getattr(prepare, key) not in (AUTO, False, "none")]
    elif prepare.impute is False and not needs.accepts_missing:
        unsuited.append("impute")
    return unsuited


def resolve_recipe(
    needs: PreprocessingRequirements, prepare: PrepareConfig, balance: BalanceConfig, seed: int
) -> Recipe:
    """Return the recipe that follows the user's keys, and the family's requirements where a key is `auto`."""
    reshapes = prepare.transform in ("log", "yeo_johnson")
    if needs.bins and balance.method == "undersample":
        balance = replace(balance, method="weights")
    # Keys that the method does not read are reset, so that recipes which do the same are equal.
    if balance.method == "none" or not needs.balanced:
        balance = BalanceConfig("none")
    elif balance.method != "smote":
        balance = replace(balance, neighbours=BalanceConfig.neighbours)
    return Recipe(
        impute=needs.impute if prepare.impute == AUTO else prepare.impute,
        missing_level=prepare.missing_level,
        missing_indicator=prepare.missing_indicator,
        reshape=cast(Reshape, prepare.transform) if reshapes else "none",
        scale=needs.scale if reshapes or prepare.transform == AUTO else cast(Scale, prepare.transform),
        copies=False if prepare.copies == AUTO and not needs.copies else prepare.copies,
        ordered_as_ranks=not needs.raw,
        clip=needs.clip if prepare.clip == AUTO else prepare.clip,
        min_level_rows=prepare.min_level_rows,
        max_levels=prepare.max_levels,
        max_features=prepare.max_features,
        unpooled=needs.unpooled,
        target_encoding=prepare.target_encoding is True,
        unseen_level=needs.bins,
        balance=balance,
        keep_rows=needs.bins,
        seed=seed,
    )
