"""`key=value` words. Hydra's grammar reads them, except where the value is the user's own text."""

import csv
import itertools
from collections.abc import Sequence
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from ..errors import UserError

Override = tuple[str, Any]
DELETE = object()

# Paths, names and labels may hold commas, accents and brackets, all of which Hydra's grammar would refuse.
TEXT_KEYS = {"label", "executor.address"} | {
    f"data.{name}"
    for name in (
        "name",
        "path",
        "sheet",
        "separator",
        "decimal",
        "encoding",
        "target",
        "event_time",
        "id",
        "group",
        "time",
    )
}
LIST_KEYS = {"selection.columns"} | {
    f"data.{name}"
    for name in (
        "positive",
        "negative",
        "missing",
        "not_missing",
        "drop",
        "nominal",
        "numeric",
        "accept",
        "drop_classes",
    )
}


def parse_overrides(words: Sequence[str]) -> list[Override]:
    return [_parse(word, multirun=False)[0] for word in words]


def sweep(words: Sequence[str]) -> list[list[Override]]:
    """Every combination of the comma-separated values."""
    return [list(combination) for combination in itertools.product(*(_parse(word, multirun=True) for word in words))]


def _parse(word: str, multirun: bool) -> list[Override]:
    key, equals, text = word.partition("=")
    if key.startswith("~"):
        return [(key[1:], DELETE)]
    if not equals:
        raise UserError(f"'{word}' is not of the form key=value. Put quotes around a value that has spaces.")
    key = key.lstrip("+")
    if key in LIST_KEYS:
        return [(key, _items(text[1:-1]) if text[:1] + text[-1:] == "[]" else [_unquoted(text)] * (text != "null"))]
    if key in TEXT_KEYS:
        swept = multirun and len(text) > 1 and key != "label"
        return [(key, None if text == "null" else value) for value in (_items(text) if swept else [_unquoted(text)])]
    try:
        [parsed] = OverridesParser.create().parse_overrides([f"value={text}"])
    except HydraException:
        if text[:1] not in "[{":
            return [(key, text)]
        return [(key, _as_yaml(word, text))]
    if not parsed.is_sweep_override():
        return [(key, parsed.value())]
    if not multirun:
        raise UserError(f"'{word}' gives several values. Add -m to run each in turn, or write a list as [a,b].")
    return [_parse(f"{key}={value}", False)[0] for value in parsed.sweep_string_iterator()]


def _as_yaml(word: str, text: str) -> Any:
    """A list or a mapping with names that Hydra's grammar refuses."""
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        raise UserError(f"'{word}' cannot be read. Write a list as [a,b] and a mapping as {{a: 1, b: 2}}.") from None


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _items(text: str) -> list[str]:
    quote = "'" if text.lstrip().startswith("'") or ",'" in text.replace(", ", ",") else '"'
    return [
        _unquoted(item.strip()) for row in csv.reader([text], quotechar=quote, skipinitialspace=True) for item in row
    ]
