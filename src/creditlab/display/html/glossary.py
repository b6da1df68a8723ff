"""The terms that a page explains, each where it first appears."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class GlossaryTerm:
    name: str
    pattern: str  # how pages write it; a whole word, in any case
    meaning: str

    def is_in(self, text: str) -> bool:
        return bool(re.search(rf"(?<!\w)(?:{self.pattern})(?!\w)", text, re.IGNORECASE))


TERMS = [
    GlossaryTerm(
        "AUC (roc_auc)",
        r"AUC|roc_auc",
        "How often a positive row, such as a default, is scored above a negative one. 0.5 is chance, 1 is perfect.",
    ),
    GlossaryTerm("Gini", r"gini", "How well a score ranks: twice the AUC, less 1. 0 is a coin toss, 1 is perfect."),
    GlossaryTerm(
        "KS", r"ks", "The widest gap, over all cut-offs, between the shares of positives and negatives caught."
    ),
    GlossaryTerm(
        "Cross-validated",
        r"cross-validat\w+|folds|out.of.fold",
        "Measured on training rows, each scored by a model fitted without it. Folds are the parts left out in turn.",
    ),
    GlossaryTerm("Corrected", r"corrected", "Made less flattering, to allow for having picked the best of many tries."),
    GlossaryTerm("Test rows", r"test rows", "Rows set aside at the start. They confirm a choice and never make it."),
    GlossaryTerm(
        "95% interval",
        r"intervals?|\[[-+]?[\d.,]+%?, [-+]?[\d.,]+%?\]",
        "The range, often in square brackets, in which the true figure plausibly lies. Fewer rows widen it.",
    ),
    GlossaryTerm("Baseline", r"baseline", "A model that ignores every column. A useful model must beat it."),
    GlossaryTerm("Benchmark", r"benchmarks?", "A score already in use, measured on the same rows."),
    GlossaryTerm(
        "Cut-off",
        r"cut-offs?|threshold",
        "The probability from which a row is called positive: for a lender, declined.",
    ),
    GlossaryTerm("Bad rate", r"bad[ _]rate", "The share of rows that are positive, such as loans that defaulted."),
    GlossaryTerm("Calibration", r"calibration", "Whether predicted rates match the rates that were then observed."),
    GlossaryTerm(
        "PSI",
        r"psi",
        "Population stability index: how far a distribution has moved. Under 0.1 is little, over 0.25 much.",
    ),
    GlossaryTerm(
        "Information value",
        r"information[ _]value",
        "How well one column alone tells the classes apart. Under 0.02 is next to nothing, over 0.3 is strong.",
    ),
    GlossaryTerm(
        "Weight of evidence", r"weight[ _]of[ _]evidence|woe", "How far a bin's log odds lie from those of all rows."
    ),
    GlossaryTerm("Log odds", r"log[ -]odds", "The logarithm of p / (1 - p). Adding 0.7 doubles the odds."),
    GlossaryTerm(
        "Jeffreys p", r"jeffreys(?:_p)?", "Small when more positives were observed than the predicted rate can explain."
    ),
    GlossaryTerm(
        "Herfindahl index", r"herfindahl", "The sum of the grades' squared shares: near 1 if one grade holds most rows."
    ),
    GlossaryTerm(
        "Impact ratio",
        r"impact[ _]ratios?",
        "A group's approval rate divided by that of the reference group. 1 means equal rates.",
    ),
    GlossaryTerm("Accuracy", r"accuracy", "The share of rows whose class is predicted rightly."),
    GlossaryTerm("Precision", r"precision", "Of the rows called positive, the share that are."),
    GlossaryTerm("Recall", r"recall", "Of the positive rows, the share that are called so."),
    GlossaryTerm("F1", r"f1", "Precision and recall in one figure, their harmonic mean. Higher is better."),
    GlossaryTerm("Brier score", r"brier", "The mean squared error of the probabilities. Lower is better."),
    GlossaryTerm(
        "Log loss", r"log[ _]loss", "A penalty on probabilities that is heaviest when sure and wrong. Lower is better."
    ),
    GlossaryTerm("RMSE", r"rmse", "The root of the mean squared error, in the target's units. Lower is better."),
    GlossaryTerm("MAE", r"mae", "The mean size of the error, in the target's units. Lower is better."),
    GlossaryTerm("R²", r"r2|R²", "The share of the target's variance that the model explains. 1 is perfect."),
    GlossaryTerm(
        "Concordance",
        r"concordance|c_index",
        "How often, of two rows, the one with the earlier event has the higher risk. 0.5 is a coin toss.",
    ),
    GlossaryTerm(
        "Token budget",
        r"token",
        "A first look found this family far behind, so it had one setting on a few rows. It may be better than it "
        "looks; search.budget=full searches it.",
    ),
    GlossaryTerm("Trial", r"trials?", "One setting of a model's hyperparameters that the search tried."),
]
