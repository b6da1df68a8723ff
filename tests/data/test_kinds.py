"""The kind of each column."""

import numpy as np
import pandas as pd

from creditlab.data.profile import make_profile
from creditlab.scoring.columns import read_columns
from helpers import dataset_of, loans


def test_kinds_are_inferred_and_keys_override_them():
    n = np.arange(400)
    frame = loans().assign(
        CustomerID=n * 7919,
        code=[f"AB-{i:05d}" for i in n],
        note=[f"called back about offer {i}" for i in n],
        opened=[f"2020-{i % 12 + 1:02d}-15" for i in n],
        country="PT",
        dependents=np.array(["0", "1", "2", "3+"])[n % 4],
        branch=n % 5,
        balance=np.where(n == 7, "abc", np.where(n % 9 == 0, "-999", (n * 1.5).astype(str))),
    )

    def kinds(*words):
        return {kind.name: kind.kind for kind in dataset_of(frame, *words).table.kinds}

    expected = ["identifier", "identifier", "free text", "date", "constant", "nominal", "number", "number"]
    assert list(kinds().values())[6:] == expected
    assert (
        kinds("data.nominal=branch", "data.numeric=[customerid]", "data.drop=[Age]", "data.id=code").items()
        >= {"branch": "nominal", "CustomerID": "number", "age": "dropped", "code": "id"}.items()
    )
    balance = read_columns(dataset_of(frame, "data.missing=[-999]").train.columns, frame)[0][:, -1]
    assert np.isnan(balance).sum() == 46


def test_a_wide_and_messy_table_gets_one_note_for_each_kind_of_problem():
    towns = pd.Series(np.resize(["Porto", "PORTO", "Faro"], 400))
    frame = pd.concat([loans(), *[towns.rename("town")] * 40], axis="columns")
    renamed, merged = make_profile(dataset_of(frame)).notes
    assert "39 columns" in renamed
    assert "and 35 more" in merged
