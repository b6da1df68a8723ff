"""How one cell becomes a number."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from creditlab.scoring.values import read_number


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5", ",", 1234.5),
        ("(12.50)", ".", -12.5),
        ("-$3", ".", -3),
        ("12,34,567", ".", 1234567),
        ("1,5e3", ",", 1500),
        ("7-", ",", -7),
        ("1,23", ".", np.nan),
        ("inf", ".", np.nan),
        ("1_0", ".", np.nan),
        ("$", ".", np.nan),
    ],
)
def test_numbers(text, mark, number):
    assert_array_equal(read_number(text, mark), number)
