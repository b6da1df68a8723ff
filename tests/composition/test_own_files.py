"""A user's own configuration files."""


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
