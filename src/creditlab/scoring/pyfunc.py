"""The stored model as MLflow's `python_function` flavour calls it."""

from typing import Any

import pandas as pd

from .columns import BadInput
from .model import StoredModel


class Pyfunc:
    def __init__(self, model: StoredModel) -> None:
        self.model = model

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        from mlflow.exceptions import MlflowException

        options = dict(params or {})
        strict = options.pop("strict", False)
        try:
            rows = _as_frame(model_input)
            if strict:
                self._require_readable(rows)
            return self.model.predict(rows, **options)
        except BadInput as error:
            # The scoring server turns this one exception type into a 400 reply with our words.
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def _require_readable(self, rows: pd.DataFrame) -> None:
        flagged = [flag for flag in self.model.predict(rows, flags=True)["flags"] if flag]
        if flagged:
            raise BadInput(f"{len(flagged)} rows cannot be read in full; the first has {flagged[0]}.")


def _as_frame(rows: Any) -> pd.DataFrame:
    if isinstance(rows, dict):
        rows = {name: cells.tolist() if hasattr(cells, "tolist") else cells for name, cells in rows.items()}
        if not any(isinstance(cells, list) for cells in rows.values()):
            rows = [rows]
    return pd.DataFrame(rows)


def _load_pyfunc(path: str) -> Pyfunc:
    return Pyfunc(StoredModel.load(path))
