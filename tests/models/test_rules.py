"""`model=rules`, against a library, a naive twin or a hand calculation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from creditlab.errors import TrialFailed
from creditlab.scoring import scorers
from creditlab.scoring.scorers import rules
from fitting import fit, sample_of


class TestRules:
    # Positives: (0,0,0) three times and (0,1,0) once. Negatives: (1,1,1) three times and (1,1,0) once.
    TABLE = sample_of([[0, 0, 0]] * 3 + [[0, 1, 0]] + [[1, 1, 1]] * 3 + [[1, 1, 0]], [1] * 4 + [0] * 4, [2, 2, 2])

    def test_a_table_worked_by_hand(self):
        state = fit("rules", self.TABLE, min_support=0.8, **{"weight.x0": 3})
        # Only {x0=L0, x2=L0} and {x0=L1, x1=L1} reach that support, and neither mentions the third column.
        assert [rules.rule_text(state, pattern, 0) for pattern in state["patterns"]] == [
            "x1=L1 => x0=L1",
            "x2=L0 => x0=L0",
        ]
        rows = np.array([[0, 0, 0], [1, 1, 0], [0, 1, 1]], float)
        assert [distances.tolist() for distances, _ in rules.nearest_rules(state, rows)] == [[5, 1, 4], [1, 4, 2]]
        assert scorers.score(state, rows).tolist() == [4, -3, 2]
        assert (scorers.score(state | {"decision": "limit", "limit": 1}, rows) >= 0).tolist() == [True, False, False]
        told = rules.explain(state | {"limit": 1}, rows, {"labels": ["no", "yes"]})
        assert told["differs_yes"].tolist() == ["x1", "x0; x1", "x1; x2"]
        assert told["outlier_no"].tolist() == [True, False, True]

    @pytest.mark.slow
    @given(st.integers(0, 10**6), st.sampled_from([0.1, 0.2]), st.sampled_from([0.4, 0.6]), st.sampled_from([2, 3]))
    def test_distance_equals_a_loop_over_every_association_rule(self, seed, support, confidence, length):
        from mlxtend.frequent_patterns import apriori, association_rules

        rng = np.random.default_rng(seed)
        X, y, weights = (rng.random((80, 4)) < 0.3) * 1.0, np.arange(80) % 2, rng.integers(0, 4, 4)
        params = {f"weight.x{j}": int(weight) for j, weight in enumerate(weights)}
        state = fit(
            "rules",
            sample_of(X, y, [2] * 4),
            min_support=support,
            min_confidence=confidence,
            min_length=length,
            **params,
        )
        for label, (distances, _) in enumerate(rules.nearest_rules(state, X[:10])):
            items = pd.DataFrame({f"{j}={v:.0f}": X[y == label, j] == v for j in range(4) for v in (0, 1)})
            found = association_rules(apriori(items, support, use_colnames=True), min_threshold=confidence - 1e-12)
            sets = [
                a | c for a, c in zip(found["antecedents"], found["consequents"], strict=True) if len(a | c) >= length
            ]
            naive = [
                min(sum(w for j, w in enumerate(weights) if f"{j}={row[j]:.0f}" not in rule) for rule in sets)
                for row in X[:10]
            ]
            assert distances.tolist() == naive

    def test_sibsp_1_is_not_sibsp_10(self):
        state = fit("rules", sample_of([[1, 0]] * 5 + [[0, 1]] * 5, [1] * 5 + [0] * 5, [0, 2]))
        assert rules.nearest_rules(state, np.array([[1.0, 0], [10.0, 0]]))[1][0].tolist() == [0, 1]

    def test_no_rules_and_too_many_are_failures_with_a_cause(self):
        with pytest.raises(TrialFailed, match="negative class has no rules"):
            fit("rules", self.TABLE, min_support=0.8, min_length=3)
        with pytest.raises(TrialFailed, match="more than max_rules=2000"):
            fit("rules", sample_of(np.zeros((20, 40)), np.arange(20) % 2, [2] * 40), max_rules=2000)
