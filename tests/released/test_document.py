"""Documenting and repeating what the first release stored."""

import tarfile
from pathlib import Path

import pandas as pd
import pytest

from helpers import Folder

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documented")
    with tarfile.open(Path(__file__).parent / "format_1" / "store.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return Folder(folder / "store")


@pytest.mark.parametrize(
    ("name", "status", "gap"),
    [
        ("loans", "Version 3 (logistic) is the champion.", "Benchmark"),
        ("cards", "A draft: scorecard", "Challengers"),
        ("grades", "A draft", "Fairness"),
        ("losses", "A draft", "Calibration"),
        ("book", "A draft", "Calibration"),
    ],
)
def test_every_kind_of_target_is_documented(store, name, status, gap):
    assert status in store.call("document", name, "-o", "document.html").out
    page = (store.path / "document.html").read_text("utf-8")
    assert f"{gap}: not assessed." in page
    assert "made with method 1" in page


def test_a_repeat_says_that_the_method_has_changed(store):
    store.call("history", "losses")  # points the store's paths at this folder
    [search] = [run for run in store.runs("search") if run.data.tags["creditlab.model"] == "linear"]
    done = store.call("run", "--repeat", search.info.run_id, "executor=serial", status=3)
    assert "made with method 1" in done.out
    assert "The method has changed" in done.err
    # Least squares is as it was. The bins for monitoring and the shuffles for importance are not.
    [record] = store.runs("repeat")
    names = pd.read_csv(store.artifact(record, "differences.csv"))["number"]
    assert set(names.str.partition(".")[0]) == {"monitoring", "importance"}
