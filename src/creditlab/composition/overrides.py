"""Parsing `key=value` words. Hydra's grammar reads them, except where the value is the user's own text."""

import csv
import itertools
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob
from hydra.errors import HydraException

from ..config.yaml_text import load_yaml
from ..errors import UserError

Override = tuple[str, Any]
DELETE = object()  # the value of `~key`

# Paths, names and labels may hold commas, accents and brackets, all of which Hydra's grammar would refuse.
TEXT_KEYS = {
    "label",
    "note",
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
    "data.entry_time",
    "data.id",
    "data.group",
    "data.fold",
    "data.time",
    "data.weight",
    "data.test",
    "data.rejects",
    "data.declined",
    "data.exposure",
    "data.time_gap",
    "data.loss_rate",
    "data.margin",
}
LIST_KEYS = {
    "selection.columns",
    "data.positive",
    "data.negative",
    "data.competing",
    "data.missing",
    "data.not_missing",
    "data.drop",
    "data.nominal",
    "data.numeric",
    "data.accept",
    "data.drop_classes",
    "data.benchmark",
}
FORMULA_KEYS = ("data.derive", "data.exclude")

_FORMULA_PARTS = re.compile(r"""'[^']*'|"[^"]*"|[^'"(){},]+|.""", re.DOTALL)
_NAMED_FORMULA = re.compile(r"""\s*("[^"]*"|'[^']*'|[^:]+?)\s*:(.*)""", re.DOTALL)
_NEVER_SWEPT = ("label", "note", "data.url", "data.query")  # their commas are text
_SWEEP_FUNCTION = re.compile(r"(choice|range|sort|shuffle|glob)\(.*\)")

Options = Callable[[str], Sequence[str]]  # the names of a group's files


def parse_overrides(words: Sequence[str]) -> list[Override]:
    return [_parse(word, options=None)[0] for word in words]


def parse_settings(words: Sequence[str]) -> dict[str, Any]:
    """Parse a command's `KEY=VALUE` words into the `settings` of its function."""
    settings: dict[str, Any] = {}
    for key, value in parse_overrides(words):
        settings.pop(key, None)  # keys are applied in order, so a repeated one takes its later place
        settings[key] = value
    return settings


def sweep(words: Sequence[str], options: Options) -> list[list[Override]]:
    """Return every combination of the values that the words give."""
    return [list(combination) for combination in itertools.product(*(_parse(word, options) for word in words))]


def swept_values(variants: Sequence[Sequence[Override]]) -> list[dict[str, Any]]:
    """Return each combination's values of the keys that differ between the combinations."""
    given = [dict(variant) for variant in variants]
    swept = [key for key, value in given[0].items() if any(other[key] != value for other in given)]
    return [{key: values[key] for key in swept} for values in given]


def is_hydras_own(key: str) -> bool:
    """Return whether a key sets up Hydra's launcher, sweeper, logging or output folders, which are not used."""
    return re.match(r"[+~]*hydra[./]", key) is not None


def _parse(word: str, options: Options | None) -> list[Override]:
    """Return one override for each value in `word`. There can be several only in a sweep, which has `options`."""
    key, equals, text = word.partition("=")
    if key.startswith("~"):
        return [(key[1:], DELETE)]
    if not equals:
        raise UserError(f"'{word}' is not of the form key=value. Put quotes around a value that has spaces.")
    key = key.lstrip("+")
    if is_hydras_own(key):
        return [(key, text)]
    if key.startswith("tags."):
        return [(key, _unquoted(text))]
    if key == "data.declined":
        return [(key, None if text == "null" else _formula(text))]
    if key.startswith(tuple(f"{name}." for name in FORMULA_KEYS)):
        return [(key, _formula(text))]
    if key in FORMULA_KEYS:
        return [(key, one) for one in _formula_mappings(word, text, options)]
    if key == "tags" and text.startswith("{"):
        return [(key, one) for one in _mappings(word, text, options)]
    is_list = key in LIST_KEYS or key.startswith(("data.ordinal.", "data.missing."))
    if is_list and text.startswith("{"):
        return [(key, one) for one in _mappings(word, text, options)]
    if is_list or (key == "data.protected" and not text.startswith("{")):
        return [(key, _list_value(one)) for one in _list_alternatives(word, text, options)]
    if key in TEXT_KEYS:
        return [(key, value) for value in _text_values(key, text, options)]
    return [(key, value) for value in _hydra_values(key, text, options)]


def _hydra_values(key: str, text: str, options: Options | None) -> list[Any]:
    word = f"{key}={text}"
    try:
        [parsed] = OverridesParser.create().parse_overrides([f"value={text}"])
    except HydraException:
        return [_as_yaml(word, text) if text.startswith(("[", "{")) else text]
    if not parsed.is_sweep_override():
        return [parsed.value()]
    if options is None:
        raise _needs_multirun(word)
    values = parsed.value()
    if isinstance(values, Glob):
        return _matching(word, values, options(key))
    if parsed.is_interval_sweep():
        raise UserError(f"'{word}' has no list of values. Use range(), or put the interval in the search space.")
    return [_hydra_values(key, value, options=None)[0] for value in parsed.sweep_string_iterator()]


def _needs_multirun(word: str) -> UserError:
    return UserError(f"'{word}' gives several values. Add -m to run each in turn, or write a list as \"KEY=[a,b]\".")


def _matching(word: str, pattern: Glob, names: Sequence[str]) -> list[str]:
    if found := pattern.filter(list(names)):
        return found
    raise UserError(f"'{word}' matches nothing. glob() picks among a group's files, as in \"space=glob(svm_*)\".")


def _text_values(key: str, text: str, options: Options | None) -> Sequence[str | None]:
    if text == "null":
        return [None]
    # A single character may be the comma itself, as a separator or a decimal mark.
    if options is None or len(text) < 2 or key in _NEVER_SWEPT:
        return [_unquoted(text)]
    return _swept_texts(key, text, options)


def _swept_texts(key: str, text: str, options: Options) -> list[str]:
    if _SWEEP_FUNCTION.fullmatch(text):
        return [str(value) for value in _hydra_values(key, text, options)]
    return _items(text)


def _list_alternatives(word: str, text: str, options: Options | None) -> list[str]:
    """Split a value into the lists that it sweeps over: `[a,b],[c]` is two lists, and in a sweep so is `a,b`."""
    if text.startswith("[") and text.endswith("]"):
        lists = re.findall(r"""\[(?:'[^']*'|"[^"]*"|[^][])*\]""", text)
        if len(lists) < 2 or ",".join(lists) != re.sub(r"\]\s*,\s*\[", "],[", text):
            return [text]
        if options is None:
            raise _needs_multirun(word)
        return lists
    if options is None or len(text) < 2:
        return [text]
    return _swept_texts(word.partition("=")[0], text, options)


def _list_value(text: str) -> list[str]:
    """Parse a list: `[a,b]` has two items, `null` has none, and any other text is one item."""
    if text.startswith("[") and text.endswith("]"):
        return _items(text[1:-1])
    return [] if text == "null" else [_unquoted(text)]


def _mappings(word: str, text: str, options: Options | None) -> list[Any]:
    """Parse a mapping whose values stay text, or several in a sweep."""
    mappings: list[Any] = _as_yaml(word, f"values: [{text}]", text_keys=["values"])["values"]
    if len(mappings) > 1 and options is None:
        raise _needs_multirun(word)
    return mappings


def _formula_mappings(word: str, text: str, options: Options | None) -> list[dict[str, str]]:
    """Parse `{NAME: FORMULA, ...}`, or several in a sweep. YAML would split a formula at its own commas."""
    mappings = []
    for one in _outer_items(text):
        body = "" if one == "null" else one[1:-1] if one.startswith("{") and one.endswith("}") else "?"
        entries = [_NAMED_FORMULA.fullmatch(entry) for entry in _outer_items(body) if entry]
        if not all(entries):
            key = word.partition("=")[0]
            raise UserError(f"'{word}' cannot be read. Write \"{key}={{NAME: FORMULA, NAME: FORMULA}}\".")
        mappings.append({_unquoted(entry[1]): _formula(entry[2]) for entry in entries if entry})
    if len(mappings) > 1 and options is None:
        raise _needs_multirun(word)
    return mappings


def _outer_items(text: str) -> list[str]:
    """Split a text at the commas that are outside brackets and quotes."""
    items, depth = [""], 0
    for part in _FORMULA_PARTS.findall(text):
        depth += (part in "({") - (part in ")}")
        if part == "," and not depth:
            items.append("")
        else:
            items[-1] += part
    return [item.strip() for item in items]


def _formula(text: str) -> str:
    """Remove quotes that stand around a whole formula, but not those of the names at its two ends."""
    text = text.strip()
    return text if text[:1] in text[1:-1] else _unquoted(text)


def _as_yaml(word: str, text: str, text_keys: Collection[str] = ()) -> Any:
    """Parse as YAML a list or a mapping that has names which Hydra's grammar refuses."""
    try:
        return load_yaml(text, text_keys)
    except yaml.YAMLError:
        raise UserError(
            f"'{word}' cannot be read. Write a list as [a,b] and a mapping as {{a: 1}}, in quotes."
        ) from None


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _items(text: str) -> list[str]:
    """Split text into its comma-separated items, each of which may be in quotes."""
    single_quoted = text.lstrip().startswith("'") or ",'" in text.replace(", ", ",")
    quote = "'" if single_quoted else '"'
    return [
        _unquoted(item.strip()) for row in csv.reader([text], quotechar=quote, skipinitialspace=True) for item in row
    ]
