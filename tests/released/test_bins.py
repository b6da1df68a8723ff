"""A scorecard of format 1 gives a bins file."""

import tarfile
from pathlib import Path

import pytest
import yaml

from creditlab.lifecycle.bins import write_bins
from creditlab.tracking.store import open_store
from helpers import Folder


@pytest.mark.slow
def test_a_released_cards_cuts_are_written_as_they_are_stored(tmp_path):
    with tarfile.open(Path(__file__).parent / "format_1" / "store.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with Folder(tmp_path / "store").inside(), open_store() as store:
        pipeline = write_bins(store, "cards", tmp_path / "bins.yaml").model().pipeline
    written = yaml.safe_load((tmp_path / "bins.yaml").read_text("utf-8"))["columns"]
    stored = {
        feature.name: part["edges"].tolist()
        for feature, part in zip(pipeline.features, pipeline.state["parts"], strict=True)
        if part["coefficient"] and "edges" in part
    }
    assert any(stored.values())
    assert {name: rule["cuts"] for name, rule in written.items() if "cuts" in rule} == stored
    assert any("groups" in rule for rule in written.values())
