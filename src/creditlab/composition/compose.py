"""Hydra picks a file from each group; then single keys are set, in order, against the typed schema."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any, TypeVar

import yaml

# Hydra's public entry points let a packaged file beat the user's own, write outputs/, and keep global state.
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import OmegaConf
from omegaconf.errors import ConfigKeyError, OmegaConfBaseException

from ..config import Config, Limits
from ..errors import UserError, require_choice, unknown
from .overrides import DELETE, LIST_KEYS, TEXT_KEYS, Override

T = TypeVar("T")
GROUPS = ("data", "model", "space", "search", "balance", "executor")
# Below these, the names are the user's own.
_OPEN = ("space", "model.params", "selection.at", "data.merge_classes", "model.members")
_PACKAGE = Path(__file__).parents[1]
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]

ConfigStore.instance().store("creditlab_schema", Config)
ConfigStore.instance().store("creditlab_limits_schema", Limits)


class Composer:
    def __init__(self, config_dir: str | None = None) -> None:
        if config_dir and not Path(config_dir).is_dir():
            raise UserError(f"There is no folder '{config_dir}'. Check --config-dir.")
        own = [Path(config_dir).resolve()] if config_dir else []
        self.study_folders = [
            *(folder / "experiments" for folder in own),
            Path.cwd() / "experiments",
            BUNDLED / "experiments",
        ]
        path = create_config_search_path(str(BUNDLED / "conf"))
        for folder in (Path.cwd() / "conf", *own):
            if folder.is_dir():
                path.prepend("user", str(folder))
        self._loader = ConfigLoaderImpl(path)
        self._composed: dict[tuple[str, ...], dict[str, Any]] = {}

    def config(self, overrides: Sequence[Override]) -> Config:
        plain = deepcopy(self._compose("config", self._choices(overrides)))
        return _typed(Config, plain, [(key, value) for key, value in overrides if key not in GROUPS or value is DELETE])

    def limits(self, overrides: Sequence[Override]) -> Limits:
        return _typed(Limits, deepcopy(self._compose("limits", ())), overrides)

    def show_info(self, topic: str, overrides: Sequence[Override]) -> None:
        Hydra("creditlab", self._loader).show_info(topic, "config", list(self._choices(overrides)))

    def _choices(self, overrides: Sequence[Override]) -> tuple[str, ...]:
        chosen = {key: value for key, value in overrides if key in GROUPS and value is not DELETE}
        for group, option in chosen.items():
            require_choice(group, option, self._loader.get_group_options(group))
        return tuple(f"{group}={option}" for group, option in chosen.items())

    def _compose(self, name: str, choices: tuple[str, ...]) -> dict[str, Any]:
        if (key := (name, *choices)) not in self._composed:
            with _as_user_errors():
                composed = self._loader.load_configuration(name, list(choices), RunMode.RUN)
                picked = composed.hydra.runtime.choices
                plain: Any = OmegaConf.to_container(
                    OmegaConf.masked_copy(composed, [str(k) for k in composed if k != "hydra"]), resolve=True
                )
            if "model" in plain:
                plain["model"]["name"] = plain["model"]["name"] or picked["model"]
                plain["space"] = plain["space"] or plain["model"]["space"]
            self._composed[key] = plain
        return self._composed[key]


def _keys(plain: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in plain.items():
        if isinstance(value, dict) and prefix + name not in _OPEN:
            yield from _keys(value, f"{prefix}{name}.")
        else:
            yield prefix + name


def _set(plain: dict[str, Any], key: str, value: Any) -> None:
    section = next((name for name in _OPEN if key.startswith(f"{name}.")), None)
    if (section or key) not in (valid := list(_keys(plain))):
        near = [name for name in valid if name.partition(".")[0] == key.partition(".")[0]]
        raise unknown(
            "key",
            key,
            near
            or sorted({name.partition(".")[0] for name in valid} | ({"experiments"} if "model" in plain else set())),
        )
    path = [*section.split("."), key.removeprefix(f"{section}.")] if section else key.split(".")
    for name in path[:-1]:
        plain = plain[name]
    name, (entry, _, part) = path[-1], path[-1].rpartition(".")
    if section and isinstance(plain.get(entry), dict):
        plain, name = plain[entry], part
    if value is DELETE:
        plain.pop(name, None)
    elif key in LIST_KEYS:
        plain[name] = [str(item) for item in (value if isinstance(value, list | tuple) else [value])]
    else:
        plain[name] = str(value) if key in TEXT_KEYS and value is not None else value


def _escaped(value: Any) -> Any:
    """Files were resolved before this, so any `${` left is a user's text and no interpolation."""
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_escaped(item) for item in value]
    return value.replace("${", r"\${") if isinstance(value, str) else value


def _typed(schema: type[T], plain: dict[str, Any], overrides: Sequence[Override]) -> T:
    for key, value in overrides:
        if not key.startswith("hydra"):
            _set(plain, key, value)
    with _as_user_errors():
        return OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), _escaped(plain)))  # type: ignore[return-value]


@contextmanager
def _as_user_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, TypeError) as error:
        cause = error.__cause__ if isinstance(error.__cause__, OmegaConfBaseException) else error
        if isinstance(cause, ConfigKeyError) and dataclasses.is_dataclass(cause.object_type):
            raise unknown(
                "key", cause.full_key, [field.name for field in dataclasses.fields(cause.object_type)]
            ) from None
        text = " ".join(str(cause).split()) if isinstance(cause, yaml.YAMLError) else str(cause).partition("\n")[0]
        where = f" at {key}" if (key := getattr(cause, "full_key", None)) else ""
        raise UserError(f"The configuration cannot be read{where}: {text.rstrip('.')}. Correct that value.") from None
