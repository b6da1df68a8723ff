"""Model families. Each is imported when asked for, since some bring slow imports."""

from importlib import import_module

from ..config import ModelConfig
from ..errors import UserError, listing, require_choice
from .family import Family

ENSEMBLE = "ensemble"
# Simplest first: the order in which a comparison prefers models that it cannot tell apart.
FAMILIES = {
    "baseline": "Baseline",
    "scorecard": "Scorecard",
    "linear": "Linear",
    "logistic": "Logistic",
    "cox": "Cox",
    "tree": "Tree",
    "elastic_net": "ElasticNet",
    "naive_bayes": "NaiveBayes",
    "rules": "Rules",
    "knn": "Knn",
    "svm": "Svm",
    "ann": "Ann",
    "forest": "Forest",
    "boosting": "Boosting",
    ENSEMBLE: "Ensemble",
}


def family_class(name: str) -> type[Family]:
    require_choice("model", name, FAMILIES)
    return getattr(import_module(f"{__name__}.{name}"), FAMILIES[name])


def suits(name: str, task: str) -> bool:
    return name not in FAMILIES or task in family_class(name).tasks


def make_family(model: ModelConfig, task: str) -> Family:
    from .one_versus_all import OneVersusAll, TwoClassFamily
    from .sklearn_family import SklearnFamily

    family = SklearnFamily(model.estimator) if model.estimator else family_class(str(model.name))()
    if task not in family.tasks:
        fitting = [name for name in FAMILIES if suits(name, task)]
        raise UserError(f"model={model.name} does not suit a {task} target. Choose from: {listing(fitting)}.")
    return OneVersusAll(family) if task == "multiclass" and isinstance(family, TwoClassFamily) else family


def complexity(name: str) -> float:
    """Lower is simpler. A user's own estimator comes just before the blend."""
    return list(FAMILIES).index(name) if name in FAMILIES else complexity(ENSEMBLE) - 0.5
