"""Parsing JSON that holds records: a request's body, or a line of a file."""

import json
import re
from typing import Any

from .names import has_doubles, unique_names
from .request import Request

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# An escaped backslash, a whole pair of surrogates, or the half of a pair.
_ESCAPE = re.compile(r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")


class JsonParser:
    """Parses JSON so that a key that is given twice is treated as a column that is named twice."""

    def __init__(self, request: Request) -> None:
        def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            record = dict(pairs)
            if len(record) == len(pairs) and not has_doubles(record):
                return record
            keys, values = zip(*pairs, strict=True)
            return dict(zip(unique_names(keys, request), values, strict=True))

        self._decoder = json.JSONDecoder(object_pairs_hook=as_object)

    def parse(self, content: bytes) -> Any:
        """Return the value that `content` spells, or raise `ValueError` or `RecursionError`."""
        text = content.decode(json.detect_encoding(content))
        if _SURROGATE.search(text):
            # Half of a character, as left by cutting a text inside an emoji, cannot be stored in any table or page.
            text = _ESCAPE.sub(lambda escape: "\N{REPLACEMENT CHARACTER}" if escape[1] else escape[0], text)
        return self._decoder.decode(text)
