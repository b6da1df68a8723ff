"""The target and its classes."""

import numpy as np
import pytest

from creditlab.data.table import load_table
from creditlab.errors import UserError
from helpers import config_of, dataset_of, loans


def test_targets():
    status = np.array(["Paid", "Charged Off", "Late (31-120 days)", "Current", None])[np.arange(400) % 5]
    frame = loans().drop(columns="default").assign(**{"Loan Status": status})
    words = "data=file", "data.positive=[charged off,Late (31-120 days)]", "data.negative=Paid"
    table = load_table(config_of(*words, "data.target= loan  STATUS"), frame)
    assert (table.task.labels, np.bincount(table.y).tolist()) == (
        ["Paid", "Charged Off | Late (31-120 days)"],
        [80, 160],
    )
    assert "Left out 160 row" in table.notes[0]
    with pytest.raises(UserError, match="Did you mean 'Loan Status'"):
        load_table(config_of(*words, "data.target=loan_stats"), frame)
    merged = load_table(
        config_of("data=file", "data.target=Loan Status", "data.merge_classes={Good: [Paid, Current]}"), frame
    )
    assert merged.task.labels == ["Charged Off", "Good", "Late (31-120 days)"]
    assert dataset_of(loans()).task.labels == ["no", "yes"]
