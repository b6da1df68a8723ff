"""What a winner's run shows of the model itself. A family's entry in the catalogue names its function here."""

from dataclasses import replace
from pkgutil import resolve_name

from ...models import FAMILIES
from ..artifacts.artifact import Artifact
from .fitted import FittedWinner, StoredWinner

__all__ = ["FittedWinner", "StoredWinner", "diagnostic_pictures", "diagnostics"]

_PICTURES = {
    "additive": "additive:pair_pictures",
    "hazard": "hazard:hazard_pictures",
    "logistic": "logistic:logistic_pictures",
    "tree": "tree:tree_pictures",
}
_PANELS = {"additive": "additive:shape_pictures", "scorecard": "scorecard:bin_pictures"}


def diagnostics(family: str, fitted: FittedWinner) -> list[Artifact]:
    """Return a winner's tables and texts."""
    function = FAMILIES[family].diagnostics
    # A model for each class has no one table of coefficients.
    if function is None or fitted.model.pipeline.state["kind"] == "one_versus_all":
        return []
    return _made_by(function, fitted)


def diagnostic_pictures(family: str, winner: StoredWinner, panels: bool = True) -> list[Artifact]:
    """Draw the pictures of a winner that has `diagnostics`. Those with a panel for each feature are the slowest."""
    functions = _PANELS.get(family) if panels else None, _PICTURES.get(family)
    return [picture for function in functions if function for picture in _made_by(function, winner)]


def _made_by(function: str, winner: FittedWinner | StoredWinner) -> list[Artifact]:
    artifacts = resolve_name(f"{__name__}.{function}")(winner)
    return [replace(artifact, file=f"diagnostics/{artifact.file}") for artifact in artifacts]
