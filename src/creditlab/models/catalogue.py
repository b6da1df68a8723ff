"""Every model family, named once. This imports nothing slow, so that `--help` can read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

BASELINE = "baseline"
ENSEMBLE = "ensemble"


@dataclass(frozen=True)
class FamilyEntry:
    """What the rest of creditlab knows of a family without importing it."""

    name: str  # as in `model=NAME`, and the name of its module in this package
    class_name: str  # of its `Family`, which declares its settings
    help: str
    readable: bool = False  # a person can work out a score from its printed tables
    # What fitting needs beyond NumPy and SciPy, as {distribution: module}. Runs record their versions.
    libraries: Mapping[str, str] = field(default_factory=dict)
    diagnostics: str | None = None  # "module:function" in `report.diagnostics`, for what a winner shows of itself


# Simplest first: the order in which a comparison prefers models that are not significantly different.
_ENTRIES = (
    FamilyEntry(BASELINE, "Baseline", "the same prediction for every row"),
    FamilyEntry(
        "scorecard",
        "ScorecardFamily",
        "bins, weights of evidence and points",
        readable=True,
        libraries={"scikit-learn": "sklearn.linear_model"},
        diagnostics="scorecard:scorecard_artifacts",
    ),
    FamilyEntry(
        "additive",
        "Additive",
        "a table for each feature and for a few pairs of features",
        readable=True,
        libraries={"lightgbm": "lightgbm"},
        diagnostics="additive:additive_artifacts",
    ),
    FamilyEntry(
        "linear",
        "Linear",
        "least squares for an amount, or a fractional logit",
        readable=True,
        libraries={"scikit-learn": "sklearn.linear_model"},
        diagnostics="linear:linear_artifacts",
    ),
    FamilyEntry(
        "logistic",
        "Logistic",
        "stepwise logistic regression",
        readable=True,
        diagnostics="logistic:logistic_artifacts",
    ),
    FamilyEntry(
        "cox",
        "Cox",
        "Cox proportional hazards, for the time to default",
        readable=True,
        diagnostics="linear:cox_artifacts",
    ),
    FamilyEntry(
        "hazard",
        "Hazard",
        "discrete-time hazards of default and prepayment over a loan's age",
        readable=True,
        diagnostics="hazard:hazard_artifacts",
    ),
    FamilyEntry("tree", "Tree", "one pruned decision tree", readable=True, diagnostics="tree:tree_artifacts"),
    FamilyEntry(
        "elastic_net",
        "ElasticNet",
        "penalised logistic or linear regression",
        readable=True,
        libraries={"scikit-learn": "sklearn.linear_model"},
        diagnostics="linear:elastic_net_artifacts",
    ),
    FamilyEntry("naive_bayes", "NaiveBayes", "naive Bayes, for numeric and categorical features"),
    FamilyEntry(
        "rules",
        "Rules",
        "distance to each class's association rules",
        diagnostics="rules:rules_artifacts",
    ),
    FamilyEntry("knn", "Knn", "k nearest neighbours"),
    FamilyEntry("svm", "Svm", "a support vector machine", libraries={"scikit-learn": "sklearn.svm"}),
    FamilyEntry(
        "ann",
        "Ann",
        "a neural network with one hidden layer",
        libraries={"scikit-learn": "sklearn.neural_network"},
    ),
    FamilyEntry("forest", "Forest", "a random forest or extra trees", libraries={"scikit-learn": "sklearn.ensemble"}),
    FamilyEntry("boosting", "Boosting", "gradient-boosted trees", libraries={"lightgbm": "lightgbm"}),
    FamilyEntry(
        "two_stage",
        "TwoStage",
        "the chance of any loss times its size, for a fraction",
        libraries={"lightgbm": "lightgbm"},
        diagnostics="linear:two_stage_artifacts",
    ),
    FamilyEntry(
        ENSEMBLE, "Ensemble", "a blend of the other families' best models", diagnostics="blend:blend_artifacts"
    ),
)
FAMILIES = {entry.name: entry for entry in _ENTRIES}


def complexity(name: str) -> float:
    """Return a family's rank by complexity, where lower is simpler. A user's estimator comes just before the blend."""
    if name not in FAMILIES:
        return complexity(ENSEMBLE) - 0.5
    return list(FAMILIES).index(name)
