"""Scoring rows."""

from ..lifecycle import champion
from ..scoring import StoredModel
from ..tracking.store import open_store


def load_champion(name: str) -> StoredModel:
    """The champion. Its `predict` takes a data frame of raw columns, and its `score` one record."""
    with open_store() as store:
        return champion.load_champion(store, name).model
