"""Small samples, and fits on them, for the tests of each family."""

import itertools

import numpy as np

from creditlab.models import family_class
from creditlab.prepare.fold import prepare_fold
from creditlab.prepare.sample import Outcome, Sample
from creditlab.scoring.features import Feature
from helpers import for_task, setup_of


def sample_of(X, y, sizes=(), outcome=None, weight=None):
    X = np.asarray(X, float)
    features = [
        Feature(f"x{j}", j, f"x{j}", "nominal" if size else "number", levels=[f"L{k}" for k in range(size)])
        for j, size in itertools.zip_longest(range(X.shape[1]), sizes, fillvalue=0)
    ]
    return Sample(
        X,
        np.asarray(y),
        np.ones(len(X)) if weight is None else weight,
        np.arange(len(X)),
        features,
        outcome or Outcome(),
    )


def fit(name, train, **params):
    family = family_class(name)()
    return family.fit(train, family.complete(params))


def first_fold(name, *words, task="binary"):
    frame, needed = for_task(task)
    setup = setup_of(frame, f"model={name}", "folds=3", *needed, *words)
    return prepare_fold(setup.dataset.train, setup.search_plan.folds[0], setup.recipe)
