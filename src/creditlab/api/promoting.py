"""Making a search's model the champion."""

import pandas as pd

from ..composition import Composer
from ..data.policy_tables import PolicyTable
from ..lifecycle import promote as promotion
from ..lifecycle.choose import choose
from ..lifecycle.policy import PolicyRequest
from ..tracking.store import open_store


def promote(
    name: str,
    *,
    model: str | None = None,
    run: str | None = None,
    threshold: float | None = None,
    force: bool = False,
    reason: str = "",
    approve: float | None = None,
    points: int | None = None,
    grades: PolicyTable | None = None,
    reason_texts: PolicyTable | None = None,
) -> pd.DataFrame:
    """Promote the leader, or the family or run given. Returns the gates, or raises `Refused`."""
    request = PolicyRequest(threshold, approve, points).with_tables(grades, reason_texts)
    with open_store() as store:
        result = promotion.promote(choose(store, name, model, run), Composer().limits([]).gates, request, force, reason)
    result.raise_if_refused()
    return pd.DataFrame(result.gates, columns=["name", "result", "figure", "limit", "evidence"])
