"""The public scikit-learn estimators."""

import pytest
from sklearn.model_selection import cross_val_score

from creditlab import estimators
from helpers import loans


@pytest.mark.parametrize("name", estimators.__all__)
def test_estimators_work_inside_scikit_learn(name):
    frame = loans()
    y, estimator = frame.pop("default"), getattr(estimators, name)()
    assert cross_val_score(estimator, frame, y, cv=3, scoring="roc_auc").mean() > 0.68
    assert set(estimator.fit(frame[["debt", "income"]].to_numpy(), y).predict([[0.9, 9000], [0.01, 90_000]])) == {
        "yes",
        "no",
    }
