"""Plain data on disk: JSON for the structure, one array file for the bulk."""

import io
import json
from dataclasses import is_dataclass
from typing import Any

import numpy as np


def pack(data: Any) -> bytes:
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            name = f"a{len(arrays)}"
            arrays[name] = value
            return {"$array": name}
        if isinstance(value, np.generic):
            return value.item()
        if is_dataclass(value):
            return vars(value)
        raise TypeError(f"{type(value).__name__} is not plain data")

    structure = np.frombuffer(json.dumps(data, default=plain).encode(), dtype=np.uint8)
    buffer = io.BytesIO()
    np.savez(buffer, structure=structure, **arrays)
    return buffer.getvalue()


def unpack(content: bytes) -> Any:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return json.loads(
            arrays["structure"].tobytes(), object_hook=lambda item: arrays[item["$array"]] if "$array" in item else item
        )


def with_output(content: bytes, **changes: Any) -> bytes:
    """Return a stored model with these entries of its output changed.

    It keeps its format, which its own code can read.
    """
    plain = unpack(content)
    return pack({**plain, "output": plain["output"] | changes})
