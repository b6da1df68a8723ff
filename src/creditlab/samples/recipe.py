"""Reading a recipe: which tables to join, which history to summarise, and how to label outcomes."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from ..config import DataConfig
from ..config.yaml_text import load_yaml
from ..data.schema.times import Duration, read_duration
from ..data.sources.credentials import redact, redact_within
from ..errors import UserError, require_choice

_SWITCHES = ("header", "day_first")
_LISTS = ("not_missing", "nominal", "numeric")
_READING = ("url", "query", "sheet", "separator", "encoding", "decimal", "missing", *_SWITCHES, *_LISTS)
_SOURCE = ("table", *_READING)
_MAX_BYTES = 2**20

KeyPairs = list[tuple[str, str]]  # a column of the sample, and the column of the other table that must equal it


@dataclass(frozen=True)
class Join:
    source: DataConfig
    key: KeyPairs
    columns: list[str]  # empty for all


@dataclass(frozen=True)
class History:
    source: DataConfig
    key: KeyPairs
    known_at: str
    within: Duration | None
    features: dict[str, str]


@dataclass(frozen=True)
class Outcome:
    source: DataConfig
    key: KeyPairs
    period: str
    horizon: Duration
    formulas: dict[str, str]  # bad, and any of indeterminate, closed and state


@dataclass(frozen=True)
class Recipe:
    """A recipe as it is written. With `observe_every`, its own source is the outcome's, and it has no `id`."""

    path: Path
    text: str  # without passwords
    source: DataConfig
    id: str | None
    as_of: str
    observe_every: int | None  # months
    group: str | None
    joins: list[Join]
    histories: list[History]
    outcome: Outcome | None

    @property
    def files(self) -> list[str]:
        parts: list[Recipe | Join | History | Outcome | None] = [self, *self.joins, *self.histories, self.outcome]
        return [str(self.path), *(part.source.path for part in parts if part and part.source.path)]

    def with_table(self, path: str | Path) -> "Recipe":
        """Return the recipe with another file of decisions."""
        if self.observe_every:
            raise UserError("A recipe with observe_every has no table of decisions to replace. Edit its outcome.")
        source = replace(self.source, path=str(path), url=None, query=None)
        return replace(
            self, source=source, text=f"# {Path(path).name} was read in place of the first table.\n{self.text}"
        )


def read_recipe(path: str | Path) -> Recipe:
    """Read a recipe. Its relative paths start from its own folder."""
    path = Path(path).expanduser()
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise UserError(f"'{path}' has over 1 MiB, so it is no recipe. Name the YAML file that lists the tables.")
        content = load_yaml(path.read_bytes(), {*_SOURCE, *_Section.OWN}.difference(_SWITCHES), unique_keys=True)
    except OSError as error:
        raise UserError(f"The recipe '{path}' cannot be read: {error.strerror}. Check the path.") from None
    except yaml.YAMLError as error:
        raise UserError(
            redact(f"The recipe '{path}' is not valid YAML: {' '.join(str(error).split())}. Put a formula that starts ")
            + "with a quote in brackets."
        ) from None
    top = _Section(content, "The recipe", path.parent, _Section.OWN)
    outcome = _outcome(top.part(content["outcome"], "outcome", _OUTCOME_KEYS)) if "outcome" in content else None
    every = top.duration("observe_every") if "observe_every" in content else None
    if every and (not outcome or not every.months or not {"id", "as_of", *_SOURCE}.isdisjoint(content)):
        raise UserError("observe_every takes whole months, needs an outcome, and replaces table, id and as_of.")
    snapshots = outcome if every else None
    return Recipe(
        path=path,
        text=yaml.safe_dump(redact_within(content), sort_keys=False, allow_unicode=True, width=200),
        source=snapshots.source if snapshots else top.source(),
        id=None if snapshots else top.text("id"),
        as_of=snapshots.period if snapshots else top.text("as_of"),
        observe_every=every.months if every else None,
        group=top.text("group") if "group" in content else None,
        joins=[Join(one.source(), one.key(), one.names("columns")) for one in top.parts("join", ("key", "columns"))],
        histories=list(map(_history, top.parts("history", ("key", "known_at", "within", "features")))),
        outcome=outcome,
    )


_OUTCOME_FORMULAS = ("bad", "indeterminate", "closed", "state")
_OUTCOME_KEYS = ("key", "period", "horizon", *_OUTCOME_FORMULAS)


def _history(section: "_Section") -> History:
    features = section.content.get("features")
    if not isinstance(features, dict) or not features or not all(isinstance(one, str) for one in features.values()):
        raise UserError(f"{section.name} needs features, each on a line of its own, as in 'earlier_loans: count(*)'.")
    within = section.duration("within") if "within" in section.content else None
    return History(section.source(), section.key(), section.text("known_at"), within, features)


def _outcome(section: "_Section") -> Outcome:
    formulas = {name: section.text(name) for name in _OUTCOME_FORMULAS if name == "bad" or name in section.content}
    return Outcome(section.source(), section.key(), section.text("period"), section.duration("horizon"), formulas)


class _Section:
    """One mapping of a recipe, whose values are all text."""

    OWN = ("id", "as_of", "observe_every", "group", "join", "history", "outcome")

    def __init__(self, content: Any, name: str, folder: Path, keys: Collection[str]) -> None:
        if not isinstance(content, dict):
            raise UserError(f"{name} must have keys and values, as in 'table: loans.csv'.")
        for key in content:
            require_choice(f"key in {name[0].lower()}{name[1:]}", key, [*keys, *_SOURCE])
        self.content, self.name, self._folder = content, name, folder

    def part(self, content: Any, name: str, keys: Collection[str]) -> "_Section":
        return _Section(content, f"The recipe's {name}", self._folder, keys)

    def parts(self, key: str, keys: Collection[str]) -> list["_Section"]:
        return [self.part(one, f"{key} {n}", keys) for n, one in enumerate(_as_list(self.content.get(key)), start=1)]

    def text(self, key: str) -> str:
        if not isinstance(value := self.content.get(key), str) or not value.strip():
            raise UserError(f"{self.name} needs '{key}', with one value. Add it.")
        return value

    def names(self, key: str) -> list[str]:
        return list(map(str, _as_list(self.content.get(key))))

    def duration(self, key: str) -> Duration:
        if (duration := read_duration(self.text(key))) is None:
            raise UserError(
                f"{self.name} has {key}: {self.text(key)}. Write a period such as 12months, 2years or 90days."
            )
        return duration

    def key(self) -> KeyPairs:
        given = self.content.get("key")
        pairs = list(given.items()) if isinstance(given, dict) else [(name, name) for name in _as_list(given)]
        if not pairs or not all(isinstance(name, str) for pair in pairs for name in pair):
            raise UserError(
                f"{self.name} needs 'key': a column, a list of columns, or {{OURS: THEIRS}} if the names differ."
            )
        return pairs

    def source(self) -> DataConfig:
        """Return the keys for reading the section's table. They may stand beside `table`, or under it."""
        keys = {key: value for key, value in self.content.items() if key in _SOURCE}
        if isinstance(table := keys.pop("table", None), dict):
            keys |= self.part(table, "table", ["path"]).content
            table = keys.pop("path", None)
        if (table is None) == (keys.get("query") is None) or not isinstance(table, str | None):
            raise UserError(f"{self.name} needs either 'table', with a file, or 'url' and 'query'.")
        for key, value in keys.items():
            if key in _SWITCHES:
                require_choice(f"value of {key}", str(value).lower(), ["true", "false"])
                keys[key] = str(value).lower() == "true"
            elif key in _LISTS:
                keys[key] = list(map(str, _as_list(value)))
            elif key != "missing" and not isinstance(value, str):
                raise UserError(f"{self.name} needs one value for '{key}'.")
        path = None if table is None else os.path.normpath(self._folder / Path(table).expanduser())
        return DataConfig(path=path, **keys)


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]
