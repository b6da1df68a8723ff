"""A long table is written as pandas writes a short one."""

import csv
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from creditlab.export.tables.spreadsheets import to_csv


@pytest.mark.parametrize("separator", [",", "\t"])
def test_many_rows_are_written_as_few_are(separator):
    few = pd.DataFrame(
        {
            "=text": pd.Series(["=1+1", "-5", 'a "b"', "x,y", "two\nlines", None, "", "\té"], dtype="str"),
            "number": [0.0, -0.0, 1e-7, 1e22, np.nan, -np.inf, 0.1 + 0.2, 5.0],
            "whole": [2**62, -1, 0, 1, 2, 3, 4, 5],
            "truth": [True, False] * 4,
            "mixed": [1, True, 1.0, None, "@x", Decimal("1.10"), [1, 2], b"\x01"],
            "blank": pd.Series([None] * 8, dtype="str"),
        }
    )
    many = pd.concat([few] * 40)
    lines = to_csv(few, header=False, separator=separator)
    assert to_csv(many, header=False, separator=separator) == lines * 40
    assert to_csv(many, separator=separator) == to_csv(few, separator=separator) + lines * 39


def test_a_carriage_return_stays_within_its_field():
    written = to_csv(pd.DataFrame({"note": ["a\rb"] * 300, "row": 1}), header=False).decode()
    assert list(csv.reader(io.StringIO(written, newline=""))) == [["a\rb", "1"]] * 300
