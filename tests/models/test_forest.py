"""`model=forest`, against a library, a naive twin or a hand calculation."""

from numpy.testing import assert_allclose

from creditlab.models import forest
from creditlab.scoring.features import with_indicators
from fitting import first_fold, fit


def test_a_flattened_forest_equals_scikit_learns():
    from sklearn.ensemble import RandomForestClassifier

    fold = first_fold("forest")
    train, rows = fold.train, with_indicators(fold.X_valid, fold.train.sizes, False)
    theirs = RandomForestClassifier(20, criterion="entropy", max_features=0.2, min_samples_leaf=3, random_state=0)
    theirs.fit(with_indicators(train.X, train.sizes, False), train.y, sample_weight=train.weight)
    assert_allclose(
        forest.tree_values(fit("forest", train, trees=20), rows).mean(axis=1), theirs.predict_proba(rows), atol=1e-12
    )
