"""Values that callers send under the target's name, such as "pending", which `monitor` would refuse in the log."""

from functools import lru_cache
from typing import Any

import pandas as pd

from ..data.later.outcomes import LaterOutcomes
from ..data.schema.target import TargetReader
from ..errors import UserError
from ..scoring.columns import find_column
from .bodies import Record


class EarlyOutcomes:
    def __init__(self, target: TargetReader) -> None:
        self._target = target
        self._is_readable = lru_cache(maxsize=1_024, typed=True)(self._read)

    def set_aside(self, entry: Record) -> None:
        """Give each of a log entry's outcome keys another name, if its value cannot be read as an outcome."""
        for name in self._target.names:
            while (key := find_column(name, entry)) is not None and not self._is_readable(name, entry[str(key)]):
                entry[f"{key} (unreadable)"] = entry.pop(str(key))

    def _read(self, name: str, value: Any) -> bool:
        try:
            LaterOutcomes(self._target).read(
                pd.DataFrame([dict.fromkeys(self._target.names) | {name: value}], dtype=object)
            )
        except UserError:
            return False
        return True
