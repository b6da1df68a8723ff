"""`model=ann`, against a library, a naive twin or a hand calculation."""

import pytest

from fitting import first_fold, fit


def test_ann_marks_a_fit_that_did_not_converge():
    train = first_fold("ann").train
    with pytest.warns(Warning, match="converge"):
        assert not fit("ann", train, max_iterations=2)["converged"]
    assert fit("ann", train)["converged"]
