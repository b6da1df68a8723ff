"""`key=value` words. Hydra's grammar reads them, except where the value is the user's own text."""

import csv
import itertools
from collections.abc import Sequence
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from ..errors import UserError

Override = tuple[str, Any]
DELETE = object()  # the value of `~key`

# Paths, names and labels may hold commas, accents and brackets, all of which Hydra's grammar would refuse.
TEXT_KEYS = {
    "label",
    "executor.address",
    "data.name",
    "data.path",
    "data.url",
    "data.query",
    "data.sheet",
    "data.separator",
    "data.decimal",
    "data.encoding",
    "data.target",
    "data.event_time",
    "data.id",
    "data.group",
    "data.time",
}
LIST_KEYS = {
    "selection.columns",
    "data.positive",
    "data.negative",
    "data.missing",
    "data.not_missing",
    "data.drop",
    "data.nominal",
    "data.numeric",
    "data.accept",
    "data.drop_classes",
}


def parse_overrides(words: Sequence[str]) -> list[Override]:
    return [_parse(word, multirun=False)[0] for word in words]


def sweep(words: Sequence[str]) -> list[list[Override]]:
    """Every combination of the comma-separated values."""
    return [list(combination) for combination in itertools.product(*(_parse(word, multirun=True) for word in words))]


def _parse(word: str, multirun: bool) -> list[Override]:
    """One override for each value that `word` gives; only with `multirun` can there be several."""
    key, equals, text = word.partition("=")
    if key.startswith("~"):
        return [(key[1:], DELETE)]
    if not equals:
        raise UserError(f"'{word}' is not of the form key=value. Put quotes around a value that has spaces.")
    key = key.lstrip("+")
    if key in LIST_KEYS:
        return [(key, _list_value(text))]
    if key in TEXT_KEYS:
        if text == "null":
            return [(key, None)]
        # A single character may be the comma itself, as a separator or a decimal mark.
        swept = multirun and len(text) > 1 and key not in ("label", "data.url", "data.query")
        values = _items(text) if swept else [_unquoted(text)]
        return [(key, value) for value in values]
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
    return [_parse(f"{key}={value}", multirun=False)[0] for value in parsed.sweep_string_iterator()]


def _list_value(text: str) -> list[str]:
    """`[a,b]` is a list, `null` an empty one, and any other text a list of one."""
    if text.startswith("[") and text.endswith("]"):
        return _items(text[1:-1])
    return [] if text == "null" else [_unquoted(text)]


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
    """The comma-separated items, each of which may be in quotes."""
    single_quoted = text.lstrip().startswith("'") or ",'" in text.replace(", ", ",")
    quote = "'" if single_quoted else '"'
    return [
        _unquoted(item.strip()) for row in csv.reader([text], quotechar=quote, skipinitialspace=True) for item in row
    ]
