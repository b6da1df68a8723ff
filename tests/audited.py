"""A stand-in for a finished search, with only what a fairness audit reads of it."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.special import logit

from creditlab.scoring.policy import Policy
from creditlab.validation.evidence import OutOfFoldPredictions


def audited_model(y, probability, threshold, metadata, folds=4):
    """Return a calibrated model that gives these PDs. Its test set is its cross-validation rows again."""
    sizes = [len(part) for part in np.array_split(y, folds)]
    predictions = {"probability": probability, "rank": logit(probability)}
    rows = OutOfFoldPredictions(np.arange(len(y)), sizes, y, metadata, predictions)
    summary = SimpleNamespace(label="model", threshold=threshold, proxies=[], task=SimpleNamespace(is_pd=True))
    output = {"task": "binary", "slope": 1.0, "intercept": 0.0, "shift": 0.0}
    model = SimpleNamespace(used=[], output=output, policy=Policy(), pipeline=SimpleNamespace(state={"kind": "linear"}))
    test = SimpleNamespace(**vars(rows), predicted=pd.DataFrame({"probability": probability}))
    return SimpleNamespace(validated=rows, held_out=test, summary=summary, model=model)
