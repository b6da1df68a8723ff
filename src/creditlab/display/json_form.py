"""A result as the values of a JSON object."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .blocks import Answer, Block, NextStep, Text, split_answer


def describe(blocks: Iterable[Block]) -> dict[str, Any]:
    """Return the answer, the warnings and the next steps that the blocks hold."""
    body, answer = split_answer(blocks)
    return {
        "answer": [{"label": block.label, "text": block.text} for block in answer if isinstance(block, Answer)],
        "warnings": [block.text for block in body if isinstance(block, Text) and block.tone in ("warning", "error")],
        "next": [block.command for block in answer if isinstance(block, NextStep)],
    }


def json_value(value: Any) -> Any:
    """Convert a value to what strict JSON can hold. A table becomes a list of rows, and NaN or infinity null."""
    if isinstance(value, pd.DataFrame):
        return json_value(pd.DataFrame(value).to_dict("records"))
    if isinstance(value, np.ndarray | np.generic):
        return json_value(value.tolist())
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return json_value(dataclasses.asdict(value))
    if isinstance(value, Mapping):
        return {str(key): json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_value(item) for item in value]
    if value is None or value is pd.NA or value is pd.NaT or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value if isinstance(value, bool | int | float) else str(value)
