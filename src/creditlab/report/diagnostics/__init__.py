"""What a winner's run shows of the model itself. A family's entry in the catalogue names its function here."""

from dataclasses import replace
from pkgutil import resolve_name

from ...models import FAMILIES
from ..artifacts.artifact import Artifact
from .fitted import FittedWinner

__all__ = ["FittedWinner", "diagnostics"]


def diagnostics(family: str, fitted: FittedWinner) -> list[Artifact]:
    function = FAMILIES[family].diagnostics
    # A model for each class has no one table of coefficients.
    if function is None or fitted.model.pipeline.state["kind"] == "one_versus_all":
        return []
    artifacts = resolve_name(f"{__name__}.{function}")(fitted)
    return [replace(artifact, file=f"diagnostics/{artifact.file}") for artifact in artifacts]
