"""Preparation and balancing as dimensions of a search space."""

from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import islice
from typing import Any

from ..config import BalanceConfig, Config, PrepareConfig
from ..errors import UserError, require_choice
from ..models.family import Family, Params
from ..prepare.recipe import Recipe, resolve_recipe
from .space import Dimension, Space

_SECTIONS = {"prepare": PrepareConfig, "balance": BalanceConfig}
_OF_SAMPLER = "balance.sampler."
_MOST_CHECKED = 2_000


def is_recipe_key(name: str) -> bool:
    return name.partition(".")[0] in _SECTIONS


def hyperparameters(params: Params) -> Params:
    """Return the part of a trial's parameters that its family takes."""
    return {name: value for name, value in params.items() if not is_recipe_key(name)}


def recipe_of(config: Config, family: Family) -> Recipe:
    recipe = resolve_recipe(family.needs, config.prepare, config.balance, config.seed)
    return replace(recipe, inference=config.inference)


def recipe_key(recipe: Recipe) -> str:
    """Return a text that tells one search's recipes apart, and is the same in every process."""
    # Inference is the same for all of them, and stored checkpoints are keyed without it.
    return repr(replace(recipe, unpooled=frozenset()))


def with_dotted_names(spec: dict[str, Any]) -> dict[str, Any]:
    """Turn `balance: {method: ...}` in a space's file into `balance.method`, as the command line writes it."""
    dotted = {}
    for name, entry in spec.items():
        if name not in (*_SECTIONS, _OF_SAMPLER[:-1]):
            dotted[name] = entry
        elif isinstance(entry, dict):
            dotted |= with_dotted_names({f"{name}.{key}": value for key, value in entry.items()})
        else:
            example = "balance.sampler._target_=[A,B]" if "." in name else "balance.method=[smote,weights]"
            raise UserError(f"space.{name} must name one key, as in space.{example}.")
    return dotted


def searched_configs(space: Space, config: Config, family: Family, has_classes: bool) -> list[Config]:
    """Return a configuration for each recipe of the space, with a range at its two ends. Refuse idle or wrong keys."""
    names = [name for name in (*space.fixed, *(one.name for one in space.dimensions)) if is_recipe_key(name)]
    if not names:
        return [config]
    keys = [f"{name}.{key.name}" for name, section in _SECTIONS.items() for key in fields(section)]
    for name in names:
        if not name.startswith(_OF_SAMPLER):
            require_choice("key in the space", name, keys)
        if not family.reads_columns:
            raise UserError(f"model={config.model.name} prepares no features of its own. Remove space.{name}.")
        if name.startswith("balance.") and not has_classes:
            raise UserError(f"Only classes can be balanced, and this target has none. Remove space.{name}.")
    deciding = {*names, *(parent for one in space.dimensions if one.name in names for parent in one.when)}

    def values_of(_: int, dimension: Dimension) -> Sequence[Any]:
        if dimension.name not in deciding:
            return dimension.values[:1]
        return dimension.bounds or dimension.values

    return list(map(config.with_trial, islice(space.expand(values_of), _MOST_CHECKED)))
