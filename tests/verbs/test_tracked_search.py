"""What a search leaves in the store when it fails, and when the method has changed under it."""

import pytest

from creditlab.search import method


@pytest.mark.slow
def test_a_failed_trial_keeps_its_traceback(folder):
    folder.run("model=baseline", "model.estimator=treacherous.Treacherous", "space.C=[1,2]", "search=grid")
    [failed] = [run for run in folder.runs("trial") if run.info.status == "FAILED"]
    traceback = folder.artifact(failed, "traceback.txt").read_text()
    assert "treacherous.py" in traceback
    assert traceback.endswith("RuntimeError: no luck\n")


@pytest.mark.slow
def test_results_of_two_methods_never_mix(folder, monkeypatch):
    folder.run("model=tree", "search.trials=2")
    later = method.METHOD_VERSION + 1
    changes = [
        method.MethodChange(later, "trees grow otherwise", ("tree",)),
        method.MethodChange(later, "forests too", ("forest",)),
    ]
    monkeypatch.setattr(method, "METHOD_CHANGES", [*method.METHOD_CHANGES, *changes])
    for module in ("search.method", "verbs.run.tracked_search"):
        monkeypatch.setattr(f"creditlab.{module}.METHOD_VERSION", later)
    said = folder.run("model=tree", "search.trials=3").out
    assert "starts again, because the method was corrected: trees grow otherwise." in said
    assert (len(folder.runs("search")), len(folder.runs("trial"))) == (2, 5)
