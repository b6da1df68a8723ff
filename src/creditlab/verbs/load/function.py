"""Loading a stored search or the champion."""

from ...scoring import StoredModel
from ...tracking.store.client import open_store
from ..common.resolver import find_search, resolve_model
from .result import LoadedSearch


def load_search(
    name: str, *, model: str | None = None, run: str | None = None, split: str | None = None
) -> LoadedSearch:
    """Load a finished search, with its model and tables. By default it is the best one.

    Args:
        name: The data's name.
        model: The label of a search, or a family for its best search.
        run: A search's run id, or its first characters.
        split: The id of the split to look in. By default it is that of the latest search.
    """
    with open_store() as store:
        return LoadedSearch.from_stored(find_search(store, name, model, run, split=split))


def load_champion(name: str) -> StoredModel:
    """Load the champion with its policy. Its `predict` takes a data frame of raw columns, and `score` one record.

    Args:
        name: The data's name.
    """
    with open_store() as store:
        return resolve_model(store, name).model
