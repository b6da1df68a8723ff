"""Released scorecards and their bins files."""

import re

import pytest
import yaml

import creditlab
from released.make_store import plain
from released.stores import WITH_A_LENDER, assert_answers, command_today


def columns_of(store, file):
    return yaml.safe_load((store.path / file).read_text("utf-8"))["columns"]


def test_a_released_cards_cuts_are_written_as_they_are_stored(store):
    with store.inside():
        points = creditlab.bins("cards", "written.yaml").points
    written = columns_of(store, "written.yaml")
    cuts = {name: rule["cuts"] for name, rule in written.items() if "cuts" in rule}
    assert set(cuts) == {"income", "debt"}
    for name in cuts:
        bins = " ".join(points.loc[points["column"] == name, "bin"])
        assert cuts[name] == sorted({float(edge) for edge in re.findall(r"\d+(?:\.\d+)?", bins)})
    assert sorted(level for group in written["home"]["groups"] for level in group) == ["family", "own", "rent"]


@pytest.mark.parametrize("release", WITH_A_LENDER, indirect=True)
def test_an_edited_card_gives_its_edits_back(store):
    store.call("bins", "lender", "--model", "edited", "-o", "written.yaml")
    written, edited = columns_of(store, "written.yaml"), columns_of(store, "bins.yaml")
    assert written["debt"]["cuts"] == edited["debt"]["cuts"]
    assert written["income"]["missing"] == edited["income"]["missing"]
    assert sorted(map(sorted, written["home"]["groups"])) == sorted(map(sorted, edited["home"]["groups"]))
    assert written["home"]["unseen"] == edited["home"]["unseen"]


@pytest.mark.slow
@pytest.mark.parametrize("release", WITH_A_LENDER, indirect=True)
def test_the_released_bins_file_gives_the_same_card(release, store):
    [search] = [one for one in release.manifest["searches"] if one["label"] == "edited"]
    store.call(*command_today(search), "label=again")
    with store.inside():
        card = creditlab.load_search("lender", model="again")
    assert card.run_id != search["run"]
    today, released = plain(card.points), release.manifest["questions"]["card"]["answer"]["points"]
    # A new card may round a line to its other nearest point.
    for line, then in zip(today, released, strict=True):
        assert abs(line["points"] - then["points"]) <= 1
    assert_answers(today, [{key: value for key, value in line.items() if key != "points"} for line in released])
