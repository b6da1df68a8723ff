"""Tables for files that people open in a spreadsheet."""

import pandas as pd

from .cell_text import as_texts

# A lone sign or a plain negative number is no formula.
_FORMULA = r"\s*(?:[=@]|[-+]\s*\S)|[\t\r]"
_NUMBER = r"\s*[-+]\s?[$€£]?[\d.,' ]*\d(?:[eE][-+]?\d+)?\s?[%$€£]?\s*|--"


def _defused(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "biufM":
        return cells
    text = as_texts(cells)
    risky = text.str.match(_FORMULA, na=False) & ~text.str.fullmatch(_NUMBER, na=False)
    return text.mask(risky, "'" + text)


def to_csv(frame: pd.DataFrame, header: bool = True, separator: str = ",") -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = pd.DataFrame({j: _defused(frame.iloc[:, j]) for j in range(frame.shape[1])})
    names = _defused(pd.Series(frame.columns, dtype="str")).tolist()
    return safe.to_csv(index=False, header=names if header else False, sep=separator, lineterminator="\n").encode()
