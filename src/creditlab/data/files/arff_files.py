"""Reading Weka's ARFF format."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ...errors import UserError
from .grid import column_names
from .request import Request
from .text import open_text


def is_arff(start: bytes) -> bool:
    return bool(
        re.match(
            rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*+(?:%[^\r\n]*+\s*+)*+@relation\b", start.replace(b"\0", b""), re.I
        )
    )


def read_arff(path: Path, request: Request) -> Iterator[pd.DataFrame]:
    import arff

    try:
        with open_text(path, request) as stream:
            # The library knows no date type; as text, a date is recognised like any other.
            lines = (
                re.sub(r"(?i)^(\s*@attribute\s+(?:'[^']*'|\"[^\"]*\"|\S+))\s+date\b.*", r"\1 string", line)
                for line in stream
            )
            loaded = arff.load(lines)
    except arff.ArffException as error:
        raise UserError(f"The ARFF file cannot be read: {error} Fix that line.") from None
    frame = pd.DataFrame(loaded["data"], columns=column_names([name for name, _ in loaded["attributes"]], request))
    declared = [
        name for name, (_, kind) in zip(frame.columns, loaded["attributes"], strict=True) if isinstance(kind, list)
    ]
    yield frame.astype(dict.fromkeys(declared, "category"))
