"""The manual names every key and check, and its examples run."""

import re

from creditlab.data.checks import CHECKS
from helpers import ROOT


def is_named(name, text):
    """In code type and whole: alone, with a value (`folds=5`), or with a key below it (`model.params.NAME`)."""
    return re.search(rf"`{re.escape(name)}[`=:.]", text) is not None


def test_a_longer_key_does_not_stand_for_its_prefix():
    assert is_named("data.time", "`data.time=day`")
    assert not is_named("search.trial", "`search.trials` and `search.trial_timeout`")


def test_every_check_and_key_is_in_the_docs():
    from creditlab.config import Config, Limits
    from creditlab.tracking.settings import flat_settings

    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    names = [*CHECKS, *flat_settings(Config()), *flat_settings(Limits())]
    assert [name for name in names if not is_named(name, manual)] == []


def test_the_docs_own_classifier_and_study(folder):
    page = (ROOT / "docs" / "extending.md").read_text("utf-8")
    for block in page.split("```yaml\n# ")[1:]:
        folder.write(block.partition("\n")[0], block.partition("\n")[2].partition("```")[0])
    done = folder.call("run", "experiments=my_study", "folds=3", "search.trials=2", "executor=serial")
    assert {run.data.tags["creditlab.model"] for run in folder.runs("search")} == {"extra_trees", "logistic"}
    assert "leader" in done.out
