"""What an output may replace."""

import os

import pandas as pd
import pytest
from xlsxwriter import Workbook

import creditlab
from creditlab import UserError
from creditlab.export.earlier_outputs import is_earlier_output
from creditlab.verbs.common.destination import TABLE_FORMATS, Destination
from helpers import loans

OWN_FILES = {
    "scale.csv": "grade,upper\nA,0.1\nB,1\n",
    "reasons.csv": "column,code,text\ndebt,D1,Too much debt\n",
    "applicants.csv": "income,risk,flags,age\n1,low,none,30\n",
    "outcomes added.csv": "income,probability,prediction,flags,default\n1,0.1,no,,yes\n",
    "settings.json": '{\n  "rank": 1\n}\n',
    "notes.html": "<h1>Notes on creditlab</h1>\n<p>Mine</p>\n",
}


@pytest.fixture(scope="module")
def original(new_folder):
    """A champion whose training and test files are themselves scored files, so their content does not protect them."""
    folder = new_folder()
    for seed, name in enumerate(["loans.csv", "held.csv"]):
        loans(seed=seed).assign(prediction="no", flags="").to_csv(folder.path / name, index=False)
    (folder.path / "parts").mkdir()
    loans().to_parquet(folder.path / "parts" / "one.parquet")
    folder.run("model=logistic", "search.trials=1", "data.test=held.csv", "data.drop=[prediction,flags]")
    folder.run("model=baseline", "data.path=parts")
    folder.call("promote", "loans", "--force", "--reason", "to score")
    return folder


@pytest.fixture
def store(original, tmp_path):
    folder = original.copy_to(tmp_path / "moved")
    with folder.inside():
        yield folder


def assert_refused(write, path, cause):
    before = path.read_bytes() if path.exists() else None
    with pytest.raises(UserError, match=cause):
        write(path)
    assert (path.read_bytes() if path.exists() else None) == before


def test_a_searchs_data_is_kept_by_any_name_and_from_any_verb(store):
    (store.path / "link.csv").symlink_to("loans.csv")
    os.link(store.path / "held.csv", store.path / "twin.csv")
    writers = [
        lambda path: creditlab.compare("parts", output=path),
        creditlab.compare("loans").save,
        lambda path: creditlab.cutoff("loans", output=path),
        lambda path: creditlab.cutoff("loans", propose_grades=path),
        lambda path: creditlab.predict("loans", loans(3), output=path),
    ]
    for write in writers:
        for name in ("loans.csv", "held.csv", "link.csv", "twin.csv", "parts/new.csv"):
            assert_refused(write, store.path / name, "a search's data")
    assert "a search's data file" in store.call("compare", "loans", "-o", "loans.csv", status=2).err


def test_the_store_is_kept(store):
    (store.path / "bins.yaml").symlink_to("mlflow.db")
    assert_refused(lambda path: creditlab.bins("loans", path, force=True), store.path / "bins.yaml", "the store's file")
    trials = next(store.path.glob("mlruns/*/*/artifacts/trials.csv"))
    assert_refused(lambda path: creditlab.compare("loans", output=path), trials, "the store's folder")


def test_a_file_that_creditlab_did_not_write_is_kept(store):
    ranking = creditlab.compare("loans")
    for name, text in OWN_FILES.items():
        assert_refused(ranking.save, store.write(name, text), "not an earlier output")
    query = store.write("mine.sql", "select *\nfrom applicants\n")
    assert_refused(lambda path: creditlab.export_model("loans", path), query, "not an earlier output")
    page = store.path / "notes.html"
    assert_refused(lambda path: creditlab.document("loans", path), page, "not an earlier output")
    assert_refused(lambda path: creditlab.document("loans", path, notes=path), page, "the input")
    assert_refused(lambda path: creditlab.monitor("loans", "held.csv", output=path), page, "not an earlier output")


def test_an_output_that_was_edited_is_kept(store):
    ranking, path = creditlab.compare("loans"), store.path / "table.csv"
    ranking.save(path)
    with path.open("a") as text:
        text.write("9,the vendor's model\n")
    assert_refused(ranking.save, path, "has been edited")


def test_a_workbook_with_an_added_sheet_and_a_damaged_file_are_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Workbook(tmp_path / "pivot.xlsx") as book:
        book.add_worksheet("scored").write_row(0, 0, ["prediction", "flags"])
        book.add_worksheet("mine").write(0, 0, "a day's work")
    for extension in TABLE_FORMATS:
        (tmp_path / f"damaged{extension}").write_bytes(bytes(range(256)))
    for path in list(tmp_path.iterdir()):
        assert_refused(lambda path: Destination(path, TABLE_FORMATS), path, "not an earlier output")


@pytest.mark.parametrize("name", ["scale.csv", "scale.xlsx", "scale.parquet"])
def test_a_proposed_scale_replaces_only_its_equal(store, name):
    for _ in range(2):
        creditlab.cutoff("loans", propose_grades=name)
    for write, cause in [
        (lambda path: creditlab.cutoff("loans", propose_grades=path, grade_count=3, output="k.csv"), "your edits"),
        (lambda path: creditlab.cutoff("loans", output=path), "not an earlier output"),
    ]:
        assert_refused(write, store.path / name, cause)
    assert not (store.path / "k.csv").exists()


def test_two_outputs_cannot_share_a_file(store):
    path = store.path / "both.csv"
    assert_refused(lambda path: creditlab.cutoff("loans", output=path, propose_grades="both.csv"), path, "same file")


@pytest.mark.slow
def test_every_output_that_is_not_for_editing_is_known_again(store):
    (out := store.path / "out").mkdir()
    for extension in (".csv", ".json", ".html"):
        creditlab.compare("loans", output=out / f"ranking{extension}")
    for extension in TABLE_FORMATS:
        creditlab.cutoff("loans", output=out / f"cutoffs{extension}")
        creditlab.predict("loans", loans(3), output=out / f"scored{extension}")
    for extension in (".sql", ".pmml"):
        creditlab.export_model("loans", out / f"model{extension}")
    assert [path.name for path in out.iterdir() if not is_earlier_output(path)] == []


def test_a_placeholder_and_an_earlier_output_are_replaced_and_stay_private(store):
    path = store.write("table.csv", "")
    path.chmod(0o600)
    for name, family in [("loans", "logistic"), ("parts", "baseline")]:
        creditlab.compare(name, output=path)
        assert (pd.read_csv(path)["model"][0], path.stat().st_mode & 0o777) == (family, 0o600)
