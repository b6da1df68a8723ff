"""The `data.` keys that a sample brings with it from its recipe."""

from collections.abc import Sequence
from typing import Any

from ..data.recipe_record import read_record
from ..scoring.values import name_key
from .overrides import Override


def keys_of_sample(from_files: dict[str, Any], overrides: Sequence[Override]) -> list[Override]:
    """Return the keys in the record beside `data.path`, except those that the user has set or made pointless."""
    given = {name: value for name, value in from_files.items() if value not in (None, [], {})}
    given |= {key.removeprefix("data."): value for key, value in overrides if key.startswith("data.")}
    path = given.get("path")
    record = read_record(None if path is None else str(path))
    if record is None:
        return []
    unwanted = set(given)
    if "fold" in given or ("time" in given and not _is_same(given["time"], record.keys.get("time"))):
        unwanted |= {"time", "time_gap"}
    has_own_classes = not unwanted.isdisjoint({"positive", "negative", "task", "event_time", "merge_classes"})
    has_own_target = "target" in given and not _is_same(given["target"], record.keys.get("target"))
    if has_own_classes or has_own_target:
        unwanted |= {"positive", "negative"}
    if "positive" in given and "negative" not in given and not has_own_target and _names(given["positive"]) == ["bad"]:
        unwanted.discard("negative")  # repeating the bad class must not make the indeterminate good
    return [(f"data.{name}", value) for name, value in record.keys.items() if name not in unwanted]


def _is_same(name: object, other: object) -> bool:
    return name_key(name) == name_key(other)


def _names(value: object) -> list[str]:
    return [name_key(item) for item in (value if isinstance(value, list | tuple) else [value])]
