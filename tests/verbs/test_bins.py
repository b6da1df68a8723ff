"""From a card to a file of bins, and back."""

import re

import pytest

from helpers import loans

CARD = "model=scorecard", "search.trials=1", "model.params.max_columns=2"


@pytest.mark.slow
def test_bins_are_written_edited_and_costed(folder):
    loans(1200).to_csv(folder.path / "loans.csv", index=False)
    printed = folder.run(*CARD).out
    assert "(base)" in printed
    assert "over max_columns" in printed

    folder.call("bins", "loans", "-o", "bins.yaml")
    written = (folder.path / "bins.yaml").read_text("utf-8")
    merged = re.sub(r"      - 0\.\d+ .*\n", "", written, count=1)
    assert merged != written
    folder.write("bins.yaml", merged)
    assert "may hold your edits" in folder.call("bins", "loans", "-o", "bins.yaml", status=2).err
    assert "Unknown label" in folder.call("bins", "loans", "--model", "x", "-o", "other.yaml", status=2).err

    printed = folder.run(*CARD, "model.params.bins=bins.yaml").out
    assert re.search(r"debt +\d+ to \d+ +[\d.]+ +-0\.\d+", printed)
    assert "a little generous" in printed
    assert folder.artifact(folder.runs("search")[0], "bins.yaml").read_text("utf-8") == merged

    # The same path with other content is another search.
    folder.write("bins.yaml", written)
    printed = folder.run(*CARD, "model.params.bins=bins.yaml").out
    assert "already finished" not in printed
    assert "What each edit cost" not in printed
