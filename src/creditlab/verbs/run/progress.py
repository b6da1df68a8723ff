"""What a run tells as it goes."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...data.checks import Finding
    from ...data.profile import Profile
    from ...validation.ranking.comparison import Comparison
    from ...validation.summary import SearchSummary


class Progress:
    """This one keeps quiet."""

    def data_read(self, profile: "Profile", findings: "list[Finding]") -> None: ...

    def say(self, text: str) -> None: ...

    def search_begun(self, label: str, objective: str, trials: int) -> None: ...

    def stage(self, doing: str) -> None: ...

    def trial_done(self, signed_objective: float, value: float | None) -> None: ...

    def search_ended(self, summary: "SearchSummary | None") -> None: ...

    def standings(self, ranking: "Comparison") -> None:
        """Of the searches that a command has finished so far, after each of them."""

    def interrupted(self, comparisons: "list[Comparison]") -> None:
        """Of what was finished when the user stopped a command of several searches."""
