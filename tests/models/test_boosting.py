"""`model=boosting`, against a library, a naive twin or a hand calculation."""

import numpy as np
from numpy.testing import assert_array_equal

from creditlab.models import family_class
from creditlab.scoring import scorers
from fitting import first_fold, fit


class TestBoosting:
    def test_a_monotone_column_never_goes_the_other_way(self):
        train, rises = first_fold("boosting").train, {}
        rows = np.repeat(train.X[:1], 60, axis=0)
        rows[:, 1] = np.arange(18, 78)
        for name, monotone in (("free", None), ("falling", {"age": -1})):
            rises[name] = np.diff(scorers.score(fit("boosting", train, trees=100, monotone=monotone), rows)).max()
        assert rises["free"] > 0 >= rises["falling"]

    def test_early_stopping_shortens_and_is_shared_like_a_plain_fit(self):
        fold, family = first_fold("boosting"), family_class("boosting")()
        group = [family.complete({"trees": trees, "early_stopping": 0.2, "learning_rate": 0.2}) for trees in (5, 500)]
        states = family.fit_many(fold.train, group)
        assert states[1]["trees"] < 200
        for state, params in zip(states, group, strict=True):
            assert_array_equal(
                scorers.score(state, fold.X_valid), scorers.score(family.fit(fold.train, params), fold.X_valid)
            )
