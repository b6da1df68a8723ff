"""The fields that several results have on the final decisions."""

import pandas as pd

from ...validation.policy.final_decisions import FinalDecisions


class DecisionFields:
    """Gives a result the fields `decisions` and `rules`."""

    def _final_decisions(self) -> FinalDecisions | None:
        raise NotImplementedError

    @property
    def decisions(self) -> pd.DataFrame | None:
        """How many applicants the policy approves, refers and declines."""
        final = self._final_decisions()
        return final.decisions if final else None

    @property
    def rules(self) -> pd.DataFrame | None:
        """How many applicants each rule catches, alone and after the rules above it."""
        final = self._final_decisions()
        return final.rules if final and len(final.rules) else None
