"""Model families. Each is imported when asked for, since some bring slow imports."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..errors import UserError, listing, require_choice
from .catalogue import BASELINE, ENSEMBLE, FAMILIES, complexity

if TYPE_CHECKING:
    from ..config import ModelConfig
    from ..prepare.sample import CodedRows
    from .family import Family

__all__ = ["BASELINE", "ENSEMBLE", "FAMILIES", "complexity", "family_class", "make_family", "suits", "suits_rows"]


def family_class(name: str) -> "type[Family]":
    require_choice("model", name, FAMILIES)
    return getattr(import_module(f"{__name__}.{name}"), FAMILIES[name].class_name)


def suits(name: str, task: str) -> bool:
    return name not in FAMILIES or task in family_class(name).tasks


def suits_rows(name: str, rows: "CodedRows") -> bool:
    return suits(name, rows.outcome.task) and not (name in FAMILIES and family_class(name)().objection(rows))


def make_family(
    model: "ModelConfig", task: str, code: Sequence[str] = (), space: Mapping[str, Any] | None = None
) -> "Family":
    """Return the family that `model` names. `code` and `space` tell a user's estimator which files it needs."""
    from .common.one_versus_all import OneVersusAll, TwoClassFamily
    from .sklearn_family import SklearnFamily

    family = SklearnFamily(model, task, code, space or {}) if model.estimator else family_class(str(model.name))()
    if model.input != "matrix" and not model.estimator:
        raise UserError(f"model.input applies only to your own model.estimator, not to model={model.name}. Remove it.")
    if task not in family.tasks:
        fitting = [name for name in FAMILIES if suits(name, task)]
        raise UserError(f"model={model.name} does not suit a {task} target. Choose from: {listing(fitting)}.")
    if task == "multiclass" and isinstance(family, TwoClassFamily):
        return OneVersusAll(family)
    return family
