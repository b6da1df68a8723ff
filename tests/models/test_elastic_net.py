"""`model=elastic_net`, against a library, a naive twin or a hand calculation."""

from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet, LogisticRegression

from creditlab.scoring.features import with_indicators
from fitting import first_fold, fit


def test_elastic_net_equals_scikit_learns():
    train = first_fold("elastic_net").train
    design = with_indicators(train.X, train.sizes, drop_first=False)
    theirs = LogisticRegression(
        C=1 / (0.02 * train.weight.sum()), l1_ratio=0.6, solver="saga", tol=1e-9, max_iter=50_000, random_state=0
    )
    theirs.fit(design, train.y, sample_weight=train.weight)
    assert_allclose(fit("elastic_net", train, penalty=0.02, l1_ratio=0.6)["coefficients"], theirs.coef_[0], atol=1e-3)

    train = first_fold("elastic_net", task="regression").train
    theirs = ElasticNet(0.02, l1_ratio=0.6, tol=1e-10, max_iter=50_000).fit(
        with_indicators(train.X, train.sizes, False), train.y / train.y.std()
    )
    assert_allclose(
        fit("elastic_net", train, penalty=0.02, l1_ratio=0.6)["coefficients"] / train.y.std(), theirs.coef_, atol=1e-4
    )
