"""`model=knn`, against a library, a naive twin or a hand calculation."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from creditlab.scoring.scorers import knn
from fitting import fit, sample_of


class TestKnn:
    @staticmethod
    def naive(train, row, k, votes, power):
        def gap(a, b, size):
            if size:
                return float(a != b)
            known = [value for value in (a, b) if not np.isnan(value)]
            return abs(a - b) if len(known) == 2 else max(known[0], 1 - known[0]) if known else 1.0

        gaps = np.array(
            [sum(gap(*pair) ** power for pair in zip(row, other, train.sizes, strict=True)) for other in train.X]
        ).round(9)
        near = gaps <= np.sort(gaps)[min(k, len(gaps)) - 1]
        weights = 1 / np.maximum(gaps[near] ** (1 / power), 1e-9) if votes == "distance" else np.ones(near.sum())
        return weights @ train.y[near] / weights.sum()

    @given(
        st.integers(0, 10**6),
        st.integers(1, 70),
        st.sampled_from(["equal", "distance"]),
        st.sampled_from([1, 2]),
        st.booleans(),
    )
    def test_equals_a_loop_over_repeated_rows_with_ties_and_gaps(self, seed, k, votes, power, gaps):
        rng = np.random.default_rng(seed)
        X = np.column_stack([rng.integers(0, 4, 40) / 3, rng.integers(0, 3, 40), rng.integers(0, 6, 40) / 5])
        X[rng.random(X.shape) < 0.06 * gaps] = np.nan
        train = sample_of(X[:30], rng.permutation(30) % 2, [0, 3, 0], weight=rng.integers(1, 4, 30).astype(float))
        state = fit("knn", train, k=k, votes=votes, distance={1: "manhattan", 2: "euclidean"}[power])
        assert_allclose(
            knn.shares(state, X[30:])[:, 1],
            [self.naive(train.repeated(), row, k, votes, power) for row in X[30:]],
            atol=1e-7,
        )
