"""A search's settings in the forms that runs are named, found and repeated by."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from platform import python_version
from typing import Any

import yaml

from ..config import Config
from ..data.dataset import Dataset, digest
from ..search.setup import Setup
from .location import redact

# These change where and how fast a search runs, or how far, but none of its numbers.
_INCIDENTAL = ("workers", "executor.", "search.trials", "search.fresh", "data.path", "model.space")
_LIBRARIES = (
    *("creditlab", "mlflow", "optuna", "hydra-core", "scikit-learn", "imbalanced-learn", "statsmodels"),
    *("pandas", "numpy", "scipy", "lightgbm", "optbinning", "mlxtend"),
)


def flat_settings(config: Config) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in asdict(config).items():
        flat |= {f"{key}.{name}": item for name, item in value.items()} if isinstance(value, dict) else {key: value}
    return flat


def fingerprint(setup: Setup, members: Sequence[str] = ()) -> str:
    """Defaults are left out, so that a key added in a later release does not orphan a stored search."""
    defaults = flat_settings(Config())
    changed = [
        (key, value)
        for key, value in flat_settings(setup.config).items()
        if not key.startswith(_INCIDENTAL) and (key not in defaults or value != defaults[key])
    ]
    dataset = setup.dataset
    return digest(repr([changed, dataset.data_hash, dataset.split_id, dataset.task.labels, sorted(members)]).encode())[
        :32
    ]


def config_yaml(config: Config) -> str:
    return redact(yaml.safe_dump(asdict(config), sort_keys=False, allow_unicode=True))


def versions_json() -> str:
    return json.dumps({"python": python_version()} | {name: version(name) for name in _LIBRARIES}, indent=2)


def params_text(params: Mapping[str, Any]) -> str:
    return " ".join(
        f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}" for name, value in params.items()
    )


def split_text(config: Config, dataset: Dataset) -> str:
    data = dataset.table.data
    how = (f", in time order of {data.time}" if data.time else "") + (
        f", grouped by {data.group}" if data.group else ""
    )
    return (
        f"{len(dataset.table.y):,} rows, {len(dataset.train.columns)} columns, seed {config.seed}, "
        f"{config.folds} folds, {len(dataset.test_rows):,} test rows{how}"
    )
