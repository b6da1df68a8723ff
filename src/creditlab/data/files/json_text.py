"""Parsing JSON that holds records: a request's body, or a line of a file."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from .names import has_doubles

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# An escaped backslash, a whole pair of surrogates, or the half of a pair.
_ESCAPE = re.compile(r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")

Renamer = Callable[[Sequence[str]], list[str]]


class _Doubled(Exception):
    """An object has a key twice."""


def parse_json(content: bytes, rename: Renamer) -> Any:
    """Return the value that `content` spells, or raise `ValueError` or `RecursionError`.

    The keys of an object that has one twice go through `rename`, as a table's header would.
    """
    text = content.decode(json.detect_encoding(content))
    if _SURROGATE.search(text):
        # Half of a character, as left by cutting a text inside an emoji, cannot be stored in any table or page.
        text = _ESCAPE.sub(lambda escape: "\N{REPLACEMENT CHARACTER}" if escape[1] else escape[0], text)
    try:
        return _DECODER.decode(text)
    except _Doubled:
        return json.loads(text, object_pairs_hook=partial(_as_object, rename=rename))


def _as_object(pairs: list[tuple[str, Any]], rename: Renamer | None = None) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) == len(pairs) and not has_doubles(record):
        return record
    if rename is None:
        raise _Doubled
    keys, values = zip(*pairs, strict=True)
    return dict(zip(rename(keys), values, strict=True))


_DECODER = json.JSONDecoder(object_pairs_hook=_as_object)  # making one takes as long as parsing a record
