"""Scoring rows."""

import warnings
from collections.abc import Sequence

import pandas as pd

from ..data.later.mismatches import FlagCounts
from ..scoring import StoredModel
from ..tracking.registry import champion
from ..tracking.store.client import open_store
from ..verbs.predict.function import Scored, scored_chunks, scoring_model
from .inputs import Rows, Settings, row_source, store_for_scoring


def predict(
    name: str,
    rows: Rows | None = None,
    *,
    model: str | None = None,
    reasons: int = 0,
    explain: bool = False,
    times: Sequence[float] = (),
    strict: bool = False,
    settings: Settings = None,
) -> pd.DataFrame:
    """The rows, with the outputs and `flags` of the champion, or of the search labelled `model`.

    A data frame keeps its index. A whole column that is unlike its training self gets a warning.
    """
    source = row_source(rows, settings)
    with store_for_scoring() as store:
        scorer, _ = scoring_model(store, name, model)
        scored = Scored(FlagCounts(scorer))
        chunks = scored_chunks(scorer, source, scored, strict, reasons=reasons, explain=explain, times=times)
        result = pd.concat(chunks, ignore_index=not isinstance(rows, pd.DataFrame))
    for sentence in [*source.notes, *scored.tally.mismatches()]:
        warnings.warn(sentence, stacklevel=2)
    return result


def load_champion(name: str) -> StoredModel:
    """The champion. Its `predict` takes a data frame of raw columns, and its `score` one record."""
    with open_store() as store:
        return champion.load_champion(store, name).model
