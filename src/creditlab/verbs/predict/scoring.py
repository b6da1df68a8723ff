"""Scoring new rows a chunk at a time."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...data.later.mismatches import FlagCounts
from ...errors import UserError
from ...invocation import option
from ...scoring import StoredModel
from ..common.output_names import free_names
from ..common.row_source import RowSource, bad_input_as_user_error


class ChunkScorer:
    """Scores the rows of one source, and counts what the user should be told about them."""

    def __init__(self, model: StoredModel, strict: bool = False, **options: Any) -> None:
        """`options` are those of `StoredModel.score_read`."""
        self._model = model
        self._strict = strict
        self._options = options
        self.counts = FlagCounts(model)
        self.renamed: dict[str, str] = {}  # the new names of the user's columns that are named like outputs

    def chunks(self, source: RowSource) -> Iterator[pd.DataFrame]:
        """Yield each chunk with its own columns, and then the model's outputs."""
        model, counts = self._model, self.counts
        for rows, read in source.read(model):
            earlier = counts.rows
            counts.add(read)
            if self._strict and counts.flagged_rows:
                first = int(read.is_flagged.argmax())
                flagged = f"Data row {earlier + first + 1} is flagged ({model.flag_texts(read)[first]})."
                _refuse(flagged, *counts.mismatches())
            with bad_input_as_user_error():
                added = model.score_read(read, flags=True, **self._options).set_axis(rows.index)
            self.renamed = free_names(list(rows.columns), list(added.columns))
            yield pd.concat([rows.rename(columns=self.renamed), added], axis=1)
        if self._strict and counts.mismatches():
            _refuse(*counts.mismatches())


def _refuse(*sentences: str) -> None:
    raise UserError(f"{' '.join(sentences[:4])} Fix it, or leave out {option('strict')}. Nothing was written.")
