"""The example's files are what they say, and cost a user none of their own."""

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from creditlab import check, example
from creditlab.data.example.book import make_book
from creditlab.data.example.risk import true_log_odds
from creditlab.data.sources.policy_tables import read_grades, read_reason_texts
from creditlab.errors import UserError
from helpers import Folder


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def bad_rate(rows):
    return (rows["default"].dropna() == "bad").mean()


@pytest.fixture(scope="module")
def book():
    return make_book()


def test_the_same_files_are_written_anywhere_and_a_lost_one_comes_back(tmp_path):
    example(tmp_path / "new" / "one")
    example(tmp_path / "two")
    (tmp_path / "two" / "later.csv").unlink()
    listed = example(tmp_path / "two")
    assert contents(tmp_path / "two") == contents(tmp_path / "new" / "one")
    assert len(contents(tmp_path / "two")) == len(listed)


@pytest.mark.parametrize("own", ["loans.csv", "conf/data/loans.yaml", "scale.csv/inside", "conf"])
def test_a_users_file_in_the_way_stops_all_writing(tmp_path, own):
    Folder(tmp_path).write(own, "mine")
    before = contents(tmp_path)
    with pytest.raises(UserError, match=own.partition("/")[0]):
        example(tmp_path)
    assert contents(tmp_path) == before


def test_the_keys_scale_and_texts_fit_the_book(tmp_path):
    example(tmp_path)
    with Folder(tmp_path).inside():
        report = check(settings={"data": "loans"})
    columns = report.columns.set_index("column")
    features = set(columns.index[columns["kind"].isin(["number", "nominal"])])
    assert features | {"earlier_loans"} == {reason.column for reason in read_reason_texts(tmp_path / "reasons.csv")}
    assert len(features) == 14
    assert len(read_grades(tmp_path / "scale.csv")) == 8
    assert "severe" not in set(report.findings["severity"])
    assert "data.ordinal" in columns.loc["savings", "why"]


def test_the_weights_restore_the_population_and_the_present_score_can_be_beaten(book):
    rows = book.development
    assert rows["weight"].sum() == pytest.approx(20_000, rel=0.06)  # three standard errors
    bad = rows["default"] == "bad"
    assert 0.65 < roc_auc_score(bad, -rows["present_score"]) < roc_auc_score(bad, true_log_odds(rows)) - 0.05


def test_the_recent_months_move_and_the_last_have_no_outcomes(book):
    months = [rows for _, rows in book.recent.groupby(pd.Grouper(key="applied", freq="MS"))]
    assert [rows["default"].notna().mean() for rows in months] == [1] * 6 + [0] * 3
    assert ["partner" in set(rows["channel"]) for rows in months] == [False] * 5 + [True] * 4
    assert bad_rate(pd.concat(months[2:5])) > 1.3 * bad_rate(pd.concat(months[:2]))
