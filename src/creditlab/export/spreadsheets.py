"""Tables for files that people open in a spreadsheet."""

import pandas as pd

# A lone sign or a plain negative number is no formula.
_FORMULA = r"\s*(?:[=@]|[-+]\s*\S)|[\t\r]"
_NUMBER = r"\s*[-+]\s?[$€£]?[\d.,' ]*\d(?:[eE][-+]?\d+)?\s?[%$€£]?\s*|--"


def _defused(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells) or pd.api.types.is_datetime64_any_dtype(cells):
        return cells
    text = cells.astype("str")
    risky = text.str.match(_FORMULA, na=False) & ~text.str.fullmatch(_NUMBER, na=False)
    return text.mask(risky, "'" + text) if risky.any() else cells


def to_csv(frame: pd.DataFrame, header: bool = True, separator: str = ",") -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = pd.DataFrame({j: _defused(frame.iloc[:, j]) for j in range(frame.shape[1])})
    names = _defused(pd.Series(frame.columns, dtype="str")).tolist()
    return safe.to_csv(index=False, header=names if header else False, sep=separator, lineterminator="\n").encode()
