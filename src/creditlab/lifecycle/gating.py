"""Gathering from the store what the gates judge a search by."""

from ..config import Gates
from ..tracking.stored_search import StoredSearch
from ..validation.gates import Gate, check_gates


def gates_for(search: StoredSearch, champion: StoredSearch | None, limits: Gates) -> list[Gate]:
    """Every gate that can be judged before the model is registered."""
    return check_gates(search.candidate(), champion.candidate() if champion else None, limits)
