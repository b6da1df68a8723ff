"""The stored model as MLflow's `python_function` flavour calls it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .columns import BadInput
from .flags import ParsedInput
from .horizons import at_times
from .model import StoredModel
from .records import frame_of_records, unwrapped, with_spellings_joined


class Pyfunc:
    def __init__(self, model: StoredModel) -> None:
        self.model = model
        self._names = [column.name for column in model.inputs]

    def predict(self, model_input: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        from mlflow.exceptions import MlflowException

        options = dict(params or {})
        strict = options.pop("strict", False)
        try:
            rows = self._as_frame(model_input)
            model = at_times(self.model, options.pop("times", ()))
            read = model.inspect(rows)
            if strict:
                self._refuse_flagged(read)
            return model.score_read(read, **options).set_axis(rows.index)
        except BadInput as error:
            # The scoring server turns this one exception type into a 400 reply with our words.
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def _refuse_flagged(self, read: ParsedInput) -> None:
        flagged = np.flatnonzero(read.is_flagged)
        if len(flagged):
            first = self.model.flag_texts(read)[flagged[0]]
            raise BadInput(f"{len(flagged)} rows are flagged; the first is row {flagged[0] + 1}, with {first}.")

    def _as_frame(self, rows: Any) -> pd.DataFrame:
        if isinstance(rows, Mapping):
            rows = {name: unwrapped(cells) for name, cells in rows.items()}
            if not any(isinstance(cells, list | pd.Series) for cells in rows.values()):
                rows = [rows]
            elif len({len(cells) for cells in rows.values() if isinstance(cells, list)}) > 1:
                raise BadInput("The columns differ in length. Give each a value, or null, for every row.")
            else:
                rows = pd.DataFrame(rows, dtype=object)
        if isinstance(rows, list) and all(isinstance(record, Mapping) for record in rows):
            return frame_of_records(rows, self._names)
        return with_spellings_joined(pd.DataFrame(rows), self._names)


def _load_pyfunc(path: str) -> Pyfunc:
    return Pyfunc(StoredModel.load(path))
