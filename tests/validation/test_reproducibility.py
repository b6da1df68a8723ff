"""Telling two searches' numbers apart."""

import numpy as np
import pytest

from creditlab.validation.reproducibility import ABSENT, Difference, compare_numbers


def numbers():
    return {
        "test": {"roc_auc": 0.75, "kappa": float("nan")},
        "winner": {"kernel": "radial", "depth": None},
        "parts": [{"woe": np.array([[0.1, -0.2], [np.inf, 0.0]])}],
        "counts": [3, 4],
    }


def test_equal_numbers_are_all_counted():
    found = compare_numbers(numbers(), numbers())
    assert (found.compared, found.rounded, found.differences) == (9, 0, [])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"test": {"roc_auc": 0.75000001, "kappa": np.nan}}, Difference("test.roc_auc", 0.75, 0.75000001)),
        ({"test": {"kappa": np.nan}}, Difference("test.roc_auc", 0.75, ABSENT)),
        ({"winner": {"kernel": "linear"}}, Difference("winner.kernel", "radial", "linear")),
        ({"parts": [{"woe": np.array([[0.1, 0.2], [9, 0]])}]}, Difference("parts[0].woe[0, 1]", -0.2, 0.2, 2)),
        ({"counts": [3, 5]}, Difference("counts[1]", 4, 5)),
        ({"counts": [3]}, Difference("counts", "2 values", "1 values", 2)),
    ],
)
def test_a_difference_is_named(change, expected):
    assert compare_numbers(numbers(), numbers() | change).differences == [expected]


def test_a_number_that_became_unknown_differs():
    assert compare_numbers({"ks": 0.4}, {"ks": np.nan}).differing == 1


def test_rounding_is_told_apart_from_both():
    found = compare_numbers({"sum": 0.3}, {"sum": 0.1 + 0.2})
    assert (found.rounded, found.differences) == (1, [])


def test_another_method_may_keep_other_numbers():
    found = compare_numbers({"old": [1.0, 2.0], "both": 1.0}, {"new": 3.0, "both": 1.0}, same_method=False)
    assert (found.compared, found.unmatched, found.differences) == (1, 2, [])
