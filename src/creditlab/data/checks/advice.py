"""Settings that a finding's message tells the user to add."""

import shlex
from collections.abc import Iterable

from ...config import DataConfig
from ...config.missing_codes import by_column


def missing_setting(data: DataConfig, column: str, codes: Iterable[str]) -> str:
    """Return the setting, quoted for a shell, that makes `codes` missing in one column and changes no other."""
    items = [*by_column(data.missing).get(column, []), *codes]
    listed = ",".join(f'"{item}"' if "," in item else item for item in items)
    return shlex.quote(f"data.missing.{column}=[{listed}]")
