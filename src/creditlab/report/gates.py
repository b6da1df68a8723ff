"""The gates of a promotion as a table."""

from collections.abc import Sequence

import pandas as pd

from ..validation.gates import Gate


def gates_table(gates: Sequence[Gate]) -> pd.DataFrame:
    return pd.DataFrame(gates, columns=["name", "result", "figure", "limit"]).rename(columns={"name": "gate"})
