"""From a card to a file of bins, and back."""

import re

import pandas as pd
import pytest

import creditlab
from creditlab.errors import UserError
from helpers import loans

CARD = "model=scorecard", "search.trials=1", "model.params.max_columns=2"


def latest_search(folder):
    return max(folder.runs("search"), key=lambda run: run.info.start_time)


@pytest.mark.slow
def test_bins_are_written_edited_and_costed(folder):
    loans(1200).to_csv(folder.path / "loans.csv", index=False)
    folder.run(*CARD)
    with folder.inside():
        result = creditlab.bins("loans", "bins.yaml")
        assert result.run_id == latest_search(folder).info.run_id
        written = result.path.read_text("utf-8")
        merged = re.sub(r"      - 0\.\d+ .*\n", "", written, count=1)
        assert merged != written
        folder.write("bins.yaml", merged)
        with pytest.raises(UserError, match=r"may hold your edits.*`force`"):
            creditlab.bins("loans", "bins.yaml")
    assert "--force" in folder.call("bins", "loans", "-o", "bins.yaml", status=2).err
    folder.call("bins", "loans", "--model", "x", "-o", "other.yaml", status=2)
    assert not (folder.path / "other.yaml").exists()

    folder.run(*CARD, "model.params.bins=bins.yaml")
    edited = latest_search(folder)
    assert folder.artifact(edited, "bins.yaml").read_text("utf-8") == merged
    cost = pd.read_csv(folder.artifact(edited, "diagnostics/edits.csv")).iloc[0]
    before, after = map(int, cost["bins"].split(" to "))
    assert (cost["column"], before - after) == ("debt", 1)
    assert cost["information_value_change"] < 0

    # The same path with other content is another search.
    folder.write("bins.yaml", written)
    folder.run(*CARD, "model.params.bins=bins.yaml")
    unedited = latest_search(folder)
    assert unedited.info.run_id != edited.info.run_id
    assert not folder.artifact(unedited, "diagnostics/edits.csv").exists()
