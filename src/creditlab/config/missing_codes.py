"""The forms of `data.missing`: one list of codes for every column, or a list for each column."""

from typing import Any

from .rules import require

EVERY_COLUMN = "*"
FORMS = "a list of codes, as in data.missing=[-9] or data.missing={arrears: [-1]}"
MissingCodes = list[str] | dict[str, list[str]] | None


def as_missing_codes(value: Any) -> MissingCodes:
    """Return the value of `data.missing` with every code as text, however it was given, or None if it is empty."""
    if not isinstance(value, dict):
        return None if value is None else _texts("data.missing", value) or None
    return {str(name): _texts(f"data.missing.{name}", codes) for name, codes in value.items()} or None


def _texts(key: str, value: Any) -> list[str]:
    codes = value if isinstance(value, list | tuple) else [value]
    are_plain = not any(code is None or isinstance(code, dict | list | tuple) for code in codes)
    require(are_plain, key, value, FORMS)
    return [str(code) for code in codes]


def by_column(missing: MissingCodes) -> dict[str, list[str]]:
    """Return either form as a mapping, in which `EVERY_COLUMN` has the codes that apply everywhere."""
    return missing if isinstance(missing, dict) else {EVERY_COLUMN: missing} if missing else {}
