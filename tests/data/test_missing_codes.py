"""Codes for a missing value apply to their own column, wherever the model is used."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import creditlab
from creditlab.errors import UserError
from creditlab.tracking.runs.settings import fingerprint
from exported_models import in_sqlite
from helpers import dataset_of, loans, setup_of
from loan_books import found
from models_in_memory import RIDGE


def book():
    """In `arrears`, -1 means never. In `change` it is a real value."""
    n = np.arange(400)
    return loans().assign(arrears=np.where(n % 4, n % 59 + 1, -1), change=n % 5 - 2)


def blanks(frame, *words):
    dataset = dataset_of(frame, *words)
    counts = np.isnan(np.vstack([dataset.train.coded, dataset.test_coded])).sum(axis=0)
    return {column.name: count for column, count in zip(dataset.train.columns, counts, strict=True)}


def advice(finding):
    return shlex.split(re.search(r"'data\.missing.*?\]'", finding.message)[0])


@pytest.mark.parametrize(
    ("word", "arrears", "change"),
    [("{arrears: [-1]}", 100, 0), ("{ARREARS: -1, '*': [2]}", 105, 80), ("[-1]", 100, 80)],
)
def test_codes_blank_their_own_column(word, arrears, change):
    counts = blanks(book(), f"data.missing={word}")
    assert (counts["arrears"], counts["change"]) == (arrears, change)


def test_codes_of_a_category_and_of_the_target():
    frame = book()
    frame.loc[:9, ["default", "home"]] = "open"
    frame.loc[10:29, ["region", "home"]] = "open"
    dataset = dataset_of(frame, "data.missing={default: [open], region: [open]}")
    levels = {column.name: column.levels for column in dataset.train.columns}
    assert (len(dataset.table.y), "open" in levels["home"], "open" in levels["region"]) == (390, True, False)


@pytest.mark.parametrize(("word", "says"), [("{arears: [-1]}", "Did you mean 'arrears'"), ("[arrears: -1]", "as in")])
def test_codes_that_would_do_nothing_are_refused(word, says):
    with pytest.raises(UserError, match=says):
        dataset_of(book(), f"data.missing={word}")


def test_the_advice_fixes_its_column_and_keeps_the_other_codes():
    frame = book().rename(columns={"arrears": "Months, late"}).astype({"debt": object})
    frame.loc[3, "debt"] = "ask, later"
    own = "data.missing={'Months, late': [59], '*': [2]}"
    findings = found(frame, own)
    words = own, *advice(findings["missing_code:Months, late"]), *advice(findings["unreadable_values:debt"])
    assert {finding.code for finding in found(frame, *words).values()} == {"protected_attribute"}
    counts = blanks(frame, *words)
    assert (counts["Months, late"], counts["change"]) == (frame["Months, late"].isin([-1, 2, 59]).sum(), 80)


def test_a_search_with_a_list_of_codes_keeps_its_fingerprint():
    frame = pd.DataFrame({"x": np.arange(200) % 17 - 1.0, "default": (np.arange(200) % 3 == 0) * 1})
    mark = fingerprint(setup_of(frame, "model=naive_bayes", "folds=3", "data.missing=[-1,n.d.]"))
    assert "e22bbf88ae63de879f9ffe2e22d58104" in {mark.current, *mark.earlier_methods}  # from when it was only a list


@pytest.mark.slow
def test_the_codes_hold_in_scoring_monitoring_export_and_a_repeat(folder):
    frame = book()
    frame.to_csv(folder.path / "loans.csv", index=False)
    folder.run(*RIDGE, "search.trials=1", "data.missing={arrears: [-1]}")
    blanked = frame.assign(arrears=frame["arrears"].replace(-1, np.nan))
    with folder.inside():
        creditlab.promote("loans", force=True, reason="few rows")
        expected = creditlab.predict("loans", blanked)["probability"]
        assert_allclose(creditlab.predict("loans", "loans.csv")["probability"], expected, rtol=1e-12)

        model = creditlab.load_champion("loans")
        record = frame.iloc[0].to_dict()
        assert model.score(record)["probability"] == pytest.approx(expected[0], rel=1e-12)
        assert model.score(record | {"change": -1}) != model.score(record | {"change": None})

        pd.testing.assert_frame_equal(*(creditlab.monitor("loans", rows).columns for rows in (frame, blanked)))

        creditlab.export_model("loans", "model.sql", dialect="sqlite")
        assert_allclose(in_sqlite((folder.path / "model.sql").read_text(), frame)["probability"], expected, rtol=1e-9)

        assert creditlab.repeat(folder.runs("search")[0].info.run_id, settings={"executor": "serial"}).same
