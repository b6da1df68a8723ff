"""A search's settings as they are stored: its fingerprint, its parameters and its `config.yaml`."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import distributions, version
from platform import python_version
from typing import Any

import yaml

from ... import __version__
from ...config import Config
from ...data.dataset import digest
from ...data.sources.credentials import redact_within
from ...models import FAMILIES
from ...scoring.stored_code import digest_of_sources
from ...search.method import family_versions
from ...search.setup import Setup
from ...tasks import Binary
from ..formats.upgrades import older_fingerprints

# These change where and how fast a search runs, or how far, but none of its numbers.
_INCIDENTAL = (
    "workers",
    "executor.",
    "search.trials",
    "search.fresh",
    "data.path",
    "data.test",
    "data.rejects",
    "data.url",
    "data.query",
    "model.space",
    "tags.",
    "note",
)
# Where it ran is not logged as a parameter: a parameter cannot change, and a search may be finished somewhere else.
_NO_PARAMETERS = (
    *("executor.", "workers", "model.space", "search.fresh", "data.path", "data.test", "data.url"),
    *("data.rejects", "tags.", "note"),  # a later command may change these too
)
_CORE_LIBRARIES = ("mlflow", "optuna", "hydra-core", "imbalanced-learn", "pandas", "numpy", "scipy")
_EXTRA_LIBRARIES = ("catboost", "xgboost", "xgboost-cpu")


@dataclass(frozen=True)
class Fingerprint:
    """A digest of everything that fixes a search's numbers, except how many trials are planned."""

    current: str
    earlier_methods: dict[str, int]  # the digests that it had under earlier methods, and their versions


def flat_settings(config: Any) -> dict[str, Any]:
    """Return a configuration as one mapping with dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in asdict(config).items():
        flat |= {f"{key}.{name}": item for name, item in value.items()} if isinstance(value, dict) else {key: value}
    return flat


def fingerprint(setup: Setup, members: Sequence[str] = ()) -> Fingerprint:
    """Return a search's fingerprint. For a blend, `members` are the ids of its member searches."""
    # Defaults are left out, so that a key added in a later release does not orphan a stored search.
    defaults = flat_settings(Config())
    if isinstance(setup.dataset.task, Binary) or setup.config.threshold == "native":
        defaults["threshold"] = "native"  # stored fingerprints leave out this value, whatever the default is
    changed = {
        key: value
        for key, value in flat_settings(setup.config).items()
        if not key.startswith(_INCIDENTAL) and (key not in defaults or value != defaults[key])
    }
    relevant = {key: value for key, value in changed.items() if key != "data.accept"}  # it changes no number either
    if relevant.get("data.positive_is") == "bad":
        del relevant["data.positive_is"]  # it only confirms what is assumed
    relevant |= {f"file {name}": digest(content) for name, content in setup.family.files.items()}
    for name in setup.config.metric:
        given = relevant.pop(f"metric.{name}")
        if metric := setup.dataset.task.own_metrics.get(name):  # unless it is for another kind of target
            relevant[f"metric.{name}"] = given, digest_of_sources(metric.sources)

    dataset = setup.dataset
    parts = [list(relevant.items()), dataset.data_hash, dataset.split_id, dataset.task.labels, sorted(members)]

    def digest_of(method: int) -> str:
        return digest(repr([*parts, method, dataset.metadata_hash]).encode())[:32]

    *before, current = family_versions(str(setup.config.model.name))
    earlier = {digest_of(method): method for method in before}
    return Fingerprint(digest_of(current), earlier | older_fingerprints(dataset, members, relevant, changed))


def settings_as_parameters(config: Config) -> dict[str, Any]:
    return {
        key: value
        for key, value in flat_settings(config).items()
        if value not in (None, [], {}) and not key.startswith(_NO_PARAMETERS)
    }


def config_yaml(config: Config) -> str:
    return yaml.safe_dump(redact_within(asdict(config)), sort_keys=False, allow_unicode=True)


@cache
def versions_json() -> str:
    libraries = [*_CORE_LIBRARIES, *(name for entry in FAMILIES.values() for name in entry.libraries)]
    libraries += [name for name in _EXTRA_LIBRARIES if any(distributions(name=name))]
    return json.dumps(
        {"python": python_version(), "creditlab": __version__} | {name: version(name) for name in libraries}, indent=2
    )
