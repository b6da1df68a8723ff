"""A user's own configuration files."""

from creditlab.composition import Composer, parse_overrides
from creditlab.models.catalogue import FAMILIES


def test_a_users_file_beats_the_packaged_one_and_flags_work(folder):
    folder.write("mine/space/svm.yaml", "C: [7, 8]")
    assert folder.call("run", "--config-dir", "mine", "--cfg", "job", "-p", "space").out.split() == [
        "C:",
        "-",
        "7",
        "-",
        "8",
    ]
    folder.run("-m", "model=baseline,tree", "search.trials=2", "tracking.models=best")
    assert [folder.artifact(run, "model").exists() for run in folder.runs("search")] == [True, True]
    assert not any(folder.artifact(run, "model").exists() for run in folder.runs("trial"))


def members_of_all(tmp_path, file, *words):
    (tmp_path / "model").mkdir(exist_ok=True)
    (tmp_path / "model" / "all.yaml").write_text(file)
    return Composer(str(tmp_path)).config(parse_overrides(["model=all", *words])).model.members


def test_a_star_among_the_members_is_the_catalogue_and_can_be_changed(tmp_path):
    members = members_of_all(tmp_path, "members: {'*': null}")
    assert list(members) == list(FAMILIES)
    assert (members["baseline"], members["svm"]) == (None, {"search.trials": 30})
    changed = members_of_all(
        tmp_path, "members: {'*': null}", "model.members.rules={search.trials: 3}", "~model.members.ann"
    )
    del members["ann"]
    assert changed == members | {"rules": {"search.trials": 3}}


def test_a_users_own_all_keeps_its_members(tmp_path):
    assert members_of_all(tmp_path, "members: {svm: {search.trials: 5}}") == {"svm": {"search.trials": 5}}


def test_a_file_that_builds_on_all_adds_to_its_members(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "more.yaml").write_text("defaults: [all]\nmembers: {svm: {search.batch: 4}, mine: null}")
    members = Composer(str(tmp_path)).config([("model", "more")]).model.members
    assert list(members) == [*FAMILIES, "mine"]
    assert members["svm"] == {"search.trials": 30, "search.batch": 4}
