"""A model of a good outcome names its classes, and refuses whatever needs a bad one."""

import re

import numpy as np
import pytest

import creditlab
from creditlab.errors import UserError
from helpers import dataset_of, loans

GOOD = "data.positive=won", "data.positive_is=good"
LENDING_WORDS = re.compile(
    r"(?i)\bdefault (?:rate|are)|(?:of|a|all) defaults?\b|approv|bad rate|\bPDs?\b|declin|\bbads\b"
)


def offers():
    frame = loans(800)
    return frame.assign(outcome=np.where(frame.pop("default") == "yes", "won", "lost"))


@pytest.mark.parametrize(
    "words", [["data.protected=age"], ["data.exposure=income", "data.loss_rate=0.6", "data.margin=0.1"]]
)
def test_keys_that_measure_approvals_are_refused(words):
    with pytest.raises(UserError, match="a bad positive class"):
        dataset_of(offers(), "data.target=outcome", *GOOD, *words)


@pytest.fixture(scope="module")
def promoted(new_folder):
    folder = new_folder()
    offers().to_csv(folder.path / "loans.csv", index=False)
    said = folder.run("data.target=outcome", *GOOD, "data.base_rate=0.1", "model=scorecard", "search.trials=1").out
    folder.call("promote", "loans")
    return folder, said


@pytest.mark.slow
def test_no_output_speaks_of_defaults_or_approvals(promoted):
    folder, said = promoted
    texts = [said, folder.client.get_model_version("loans", "1").description]
    for verb in ("compare", "document"):
        texts.append(folder.call(verb, "loans", "--details", "-o", f"{verb}.html").out)
        # The glossary defines its terms for lenders, and the last scripts draw the charts.
        page = (folder.path / f"{verb}.html").read_text()
        texts.append(re.sub(r"(?s)<script>.*?</script>|<dl class=.terms.*?</dl>", "", page))
    assert [LENDING_WORDS.findall(text) for text in texts] == [[]] * len(texts)
    assert "predict 'won' when its probability is at least 10%" in said


@pytest.mark.slow
def test_the_stored_model_gives_no_decline_reasons(promoted):
    folder, _ = promoted
    for words in (["predict", "loans", "loans.csv", "-o", "scored.csv"], ["export", "loans", "-o", "model.sql"]):
        assert "a good outcome" in folder.call(*words, "--reasons", 2, status=2).err
    assert "reason_1" not in folder.json("export", "loans", "-o", "model.pmml")["result"]["outputs"]
    with folder.inside():
        model = creditlab.load_champion("loans")
    with pytest.raises(ValueError, match="a good outcome"):
        model.score(model.typical_record, reasons=1)


@pytest.mark.slow
def test_a_report_can_hold_a_search_that_took_the_class_as_bad(promoted):
    folder, _ = promoted
    folder.run("data.target=outcome", "data.positive=won", "data.base_rate=0.1", "model=tree", "search.trials=1")
    assert len(folder.json("compare", "loans", "-o", "both.html")["result"]["table"]) >= 2
