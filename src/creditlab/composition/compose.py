"""Composing a configuration: Hydra picks a file from each group, and then single keys are set in order."""

import dataclasses
import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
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

from ..config import BalanceConfig, Config, Limits
from ..config.missing_codes import FORMS, as_missing_codes, by_column
from ..config.rules import require
from ..errors import UserError, require_choice, unknown
from ..invocation import option
from .every_family import EVERY_FAMILY, with_every_family
from .overrides import DELETE, FORMULA_KEYS, LIST_KEYS, TEXT_KEYS, Override, is_hydras_own
from .sample_keys import keys_of_sample

T = TypeVar("T")
GROUPS = ("data", "model", "space", "search", "balance", "inference", "executor")
# Below these, the names are the user's own.
_OPEN = (
    "space",
    "model.params",
    "selection.at",
    "data.merge_classes",
    "data.missing",
    "data.derive",
    "data.exclude",
    "data.ordinal",
    "data.protected",
    "model.members",
    "tags",
    "balance.sampler",
    "model.estimator",
    "metric",
)
_PACKAGE = Path(__file__).parents[1]
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
_PACKAGED: dict[tuple[str, ...], dict[str, Any]] = {}  # what the packaged files alone compose to, by choices


class Composer:
    """Composes typed configurations from the packaged files, the user's files and overrides."""

    def __init__(self, config_dir: str | Path | None = None) -> None:
        if config_dir and not Path(config_dir).is_dir():
            raise UserError(f"There is no folder '{config_dir}'. Check {option('config_dir')}.")
        own = [Path(config_dir).resolve()] if config_dir else []
        self._study_folders = [
            *(folder / "experiments" for folder in own),
            Path.cwd() / "experiments",
            BUNDLED / "experiments",
        ]
        path = create_config_search_path(str(BUNDLED / "conf"))
        self._own_spaces: set[str] = set()
        folders = [folder for folder in (Path.cwd() / "conf", *own) if folder.is_dir()]
        for folder in folders:
            path.prepend("user", str(folder))
            if not folder.samefile(BUNDLED / "conf"):
                self._own_spaces |= {
                    file.stem for group in ("space", "model") for file in folder.glob(f"{group}/*.yaml")
                }
        # Hydra finds a schema only in its one store for the whole process, so the names have our prefix.
        ConfigStore.instance().store("creditlab_schema", Config)
        ConfigStore.instance().store("creditlab_limits_schema", Limits)
        self._loader = ConfigLoaderImpl(path)
        self._group_options = cache(self._loader.get_group_options)
        # A user's files may change between two calls in a notebook. The packaged ones do not.
        self._composed = {} if folders else _PACKAGED

    def config(self, overrides: Sequence[Override], like: Config | None = None) -> Config:
        """Compose a search's configuration. The settings of `like` stand in for the defaults."""
        content = deepcopy(self._compose("config", self._choices(overrides)))
        keys = [(key, value) for key, value in overrides if key not in GROUPS or value is DELETE]
        if like is not None:
            content |= _inherited(like, {key for key, _ in overrides}, list(content))
        return _typed(Config, content, [*keys_of_sample(content["data"], keys), *keys])

    def limits(self, overrides: Sequence[Override]) -> Limits:
        # A user's own file need not name the schema, and then holds only the keys that it sets.
        from_file = _typed(Limits, deepcopy(self._compose("limits", ())), ())
        return _typed(Limits, dataclasses.asdict(from_file), overrides)

    def studies(self) -> dict[str, Path]:
        return {path.stem: path for folder in reversed(self._study_folders) for path in sorted(folder.glob("*.yaml"))}

    def options(self, key: str) -> list[str]:
        """Return the names that a group can take, or an empty list for any other key."""
        if key == "experiments":
            return sorted(self.studies())
        return list(self._group_options(key)) if key in GROUPS else []

    def show_info(self, topic: str, overrides: Sequence[Override]) -> None:
        Hydra("creditlab", self._loader).show_info(topic, "config", list(self._choices(overrides)))

    def _choices(self, overrides: Sequence[Override]) -> tuple[str, ...]:
        chosen = {key: value for key, value in overrides if key in GROUPS and value is not DELETE}
        for group, choice in chosen.items():
            require_choice(group, choice, self.options(group))
        return tuple(f"{group}={choice}" for group, choice in chosen.items())

    def _compose(self, name: str, choices: tuple[str, ...]) -> dict[str, Any]:
        key = (name, *choices)
        if key not in self._composed:
            with _as_user_errors():
                composed = self._loader.load_configuration(name, list(choices), RunMode.RUN)
                ours = OmegaConf.masked_copy(composed, [str(section) for section in composed if section != "hydra"])
                # Interpolations wait until the single keys are set.
                content: Any = OmegaConf.to_container(ours, resolve=False)
            if "model" in content:
                _complete_model(content, composed.hydra.runtime.choices["model"], self._own_spaces)
                content["metric"] = self._metric_files() | content["metric"]
            self._composed[key] = content
        return self._composed[key]

    def _metric_files(self) -> dict[str, Any]:
        """Return the content of each file in the group `metric`. Unlike another group's files, they all apply."""
        with _as_user_errors():
            files = {
                name: self._loader.repository.load_config(f"metric/{name}") for name in self._group_options("metric")
            }
            return {name: OmegaConf.to_container(file.config, resolve=False) for name, file in files.items() if file}


def _inherited(like: Config, given: Collection[str], sections: Sequence[str]) -> dict[str, Any]:
    """Return the sections of a stored configuration, except those for which a file was picked, and this run's own."""
    fresh = {"executor", "workers", "note", "tags", *(group for group in GROUPS if group in given and group != "data")}
    fresh |= {"space", "label", "selection", "prepare"} if "model" in given else set()
    stored = dataclasses.asdict(dataclasses.replace(like, search=dataclasses.replace(like.search, fresh=False)))
    return {name: _escaped(value, sections) for name, value in stored.items() if name not in fresh}


def _complete_model(content: dict[str, Any], file_name: str, own_spaces: Collection[str]) -> None:
    """Fill in what a model's file may leave out."""
    model = content["model"]
    model["name"] = model["name"] or file_name
    content["space"] = content["space"] or model["space"]
    if EVERY_FAMILY in model["members"]:
        own_balance = content["balance"]["method"] != BalanceConfig.method or bool(content["balance"]["sampler"])
        model["members"] = with_every_family(model["members"], own_spaces, own_balance)


def _keys(content: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in content.items():
        if isinstance(value, dict) and prefix + name not in _OPEN:
            yield from _keys(value, f"{prefix}{name}.")
        else:
            yield prefix + name


def _unknown_key(content: dict[str, Any], key: str) -> UserError:
    """Return the error for an unknown key. It lists the keys of the same group, or else the groups."""
    group = key.partition(".")[0]
    siblings = [name for name in _keys(content) if name.partition(".")[0] == group]
    groups = {name.partition(".")[0] for name in _keys(content)}
    if "model" in content:
        groups.add("experiments")
    return unknown("key", key, siblings or sorted(groups))


def _locate(content: dict[str, Any], key: str) -> tuple[dict[str, Any], str]:
    """Return the mapping that holds a dotted key, and the key's name in it."""
    section = next((name for name in _OPEN if key.startswith(f"{name}.")), None)
    if (section or key) not in _keys(content):
        raise _unknown_key(content, key)
    if section:
        parents = section.split(".")
        name = key.removeprefix(f"{section}.")  # a user's own name, which may hold dots
    else:
        *parents, name = key.split(".")
    holder = content
    for parent in parents:
        if section == "data.missing" and parent == "missing":
            holder[parent] = by_column(as_missing_codes(holder[parent]))
        elif section == "model.estimator" and not isinstance(holder[parent], dict):
            holder[parent] = {"_target_": holder[parent]}
        elif not isinstance(holder[parent], dict):
            # data.protected may be a name or a list of names.
            holder[parent] = dict.fromkeys(
                [holder[parent]] if isinstance(holder[parent], str) else holder[parent] or []
            )
        holder = holder[parent]
    # One part of an entry that is itself a mapping, as in space.C.low.
    entry, _, part = name.rpartition(".")
    if section == "metric" and entry:
        holder.setdefault(entry, {})
    if section and isinstance(holder.get(entry), dict):
        return holder[entry], part
    return holder, name


def _set(content: dict[str, Any], key: str, value: Any) -> None:
    holder, name = _locate(content, key)
    if value is DELETE:
        holder.pop(name, None)
        return
    if key in LIST_KEYS and not (key == "data.missing" and isinstance(value, dict)):
        _refuse_mapping(key, value)
        value = [str(item) for item in (value if isinstance(value, list | tuple) else [value])]
        if key == "data.accept" and value:
            value = list(dict.fromkeys([*holder.get(name, []), *value]))  # it adds to the list in the data's file
    elif key in ("code", "model.code") and not isinstance(value, list | tuple):
        value = [] if value is None else [str(value)]
    elif key == "metric" and not isinstance(value, dict):
        value = _only_metrics(holder["metric"], value)
    elif key in FORMULA_KEYS and value is None:
        value = {}
    elif key in TEXT_KEYS and value is not None:
        value = str(value)
    holder[name] = _escaped(value, list(content))


def _only_metrics(metrics: dict[str, Any], names: Any) -> dict[str, Any]:
    """Return those of the user's metrics that `metric=` names."""
    names = [] if names is None else names if isinstance(names, list | tuple) else [names]
    for name in names:
        if not metrics:
            raise UserError(
                f"There is no conf/metric/{name}.yaml. To search by a built-in metric, set objective={name}."
            )
        require_choice("metric in conf/metric", name, metrics)
    return {name: metrics[name] for name in metrics if name in names}


def _refuse_mapping(key: str, value: Any) -> None:
    """Refuse a mapping as a list or as one of its items, since as text it would match nothing."""
    items = value if isinstance(value, list | tuple) else [value]
    is_mapping = any(isinstance(item, dict) or re.match(r"\{.*:", str(item)) for item in items)
    require(not is_mapping, key, value, FORMS if key == "data.missing" else "a list such as [a,b], and not a mapping")


def _escaped(value: Any, sections: Sequence[str]) -> Any:
    """Escape each `${...}` in a value that names no key or resolver, so that it stays the user's own text."""
    if isinstance(value, dict):
        return {key: _escaped(item, sections) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_escaped(item, sections) for item in value]
    if not isinstance(value, str):
        return value
    known = rf"(?:{'|'.join(sections)})[.}}]|oc\.\w+:"
    # Backslashes before `${` escape each other, so those of the text are doubled.
    return re.sub(rf"(\\*)\$\{{(?!{known})", r"\1\1\\${", value)


def ignored_key_warning(key: str) -> str:
    return f"{key} is ignored: creditlab does not use Hydra's launcher, sweeper, logging or output folders."


def _typed(schema: type[T], content: dict[str, Any], overrides: Sequence[Override]) -> T:
    for key, value in overrides:
        if is_hydras_own(key):
            warnings.warn(ignored_key_warning(key), stacklevel=2)
        else:
            _set(content, key, value)
    for key in sorted({*LIST_KEYS, "data.times"} - {"data.missing"}):
        section, _, name = key.partition(".")
        _refuse_mapping(key, content.get(section, {}).get(name))
    with _as_user_errors():
        return OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), content))  # type: ignore[return-value]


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
        if "Cannot merge DictConfig with ListConfig" in str(error):
            in_file = re.match(r"In '.*?': ", str(error))
            text = f"{in_file[0] if in_file else ''}a key that takes a list was given a mapping, or the reverse"
        where = f" at {key}" if (key := getattr(cause, "full_key", None)) else ""
        raise UserError(f"The configuration cannot be read{where}: {text.rstrip('.')}. Fix that value.") from None
