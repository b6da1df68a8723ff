"""`--verbose`, `--version` and the help."""

import re
import subprocess

import pytest

import creditlab
from creditlab.cli.arguments import parse
from creditlab.models.catalogue import FAMILIES
from creditlab.verbs import VERBS
from helpers import LOANS, Folder, free_port


def test_version(tmp_path):
    assert Folder(tmp_path).call("--version").out == f"creditlab {creditlab.__version__}\n"


def test_the_help_lists_every_family(tmp_path):
    lines = [line.split(maxsplit=1) for line in Folder(tmp_path).call("run", "--help").out.splitlines()]
    for entry in FAMILIES.values():
        assert [entry.name, entry.help] in lines


def test_the_help_lists_each_verb_once_under_its_job(tmp_path):
    groups = {part.splitlines()[0]: part for part in Folder(tmp_path).call("--help").out.split("\n\n")}
    for verb in VERBS:
        assert [title for title, part in groups.items() if f"\n  {verb.name} " in part] == [f"{verb.job}:"]


@pytest.mark.parametrize("verb", VERBS, ids=lambda verb: verb.name)
def test_every_verb_takes_verbose_and_every_verb_that_ends_takes_json(tmp_path, verb):
    said = Folder(tmp_path).call(verb.name, "--help").out
    assert "--verbose" in said
    assert ("--json" in said) == (verb.name not in ("serve", "ui"))


def test_keys_and_the_file_may_stand_on_either_side_of_a_flag():
    assert parse(["run", "model=svm", "--verbose", "folds=3"]).flags["settings"] == ["model=svm", "folds=3"]
    flags = parse(["predict", "loans", "-o", "out.csv", "new.csv", "data.sheet=2"]).flags
    assert (str(flags["rows"]), flags["settings"]) == ("new.csv", ["data.sheet=2"])


ADDRESS = "data.url=postgresql://ann:s3cret@127.0.0.1/book"


def test_a_key_ends_a_flags_values():
    query = "data.query=select * from book"
    flags = parse(["export", "loans", "-o", "m.sql", "--keep", "id", "age", ADDRESS, query]).flags
    assert (flags["keep"], flags["settings"]) == (["id", "age"], [ADDRESS, query])
    flags = parse(["predict", "loans", "-o", "o.csv", "--times", "12", "data.sheet=2"]).flags
    assert (flags["times"], flags["rows"], flags["settings"]) == ([12], None, ["data.sheet=2"])
    flags = parse(["run", "folds=2", "--info", "model=svm", "folds=3"]).flags
    assert (flags["info"], flags["settings"]) == ("all", ["folds=2", "model=svm", "folds=3"])
    flags = parse(["recalibrate", "loans", "gates.max_odds_shift=4", "--rate", "0.1"]).flags
    assert (flags["rows"], flags["settings"]) == (None, ["gates.max_odds_shift=4"])


def test_a_value_may_hold_an_equals_sign():
    flags = parse(["predict", "loans", "-o", "month=5/out.csv", "month=5/new.csv"]).flags
    assert (str(flags["output"]), str(flags["rows"]), flags["settings"]) == ("month=5/out.csv", "month=5/new.csv", [])
    assert parse(["promote", "loans", "--reason=gates.x=1 was agreed"]).flags["reason"] == "gates.x=1 was agreed"
    assert parse(["compare", "loans", "--models", "C=1", "--models=C=2"]).flags["models"] == ["C=1", "C=2"]


@pytest.mark.parametrize(
    "words",
    [
        f"promote loans --reason {ADDRESS}",
        f"export loans -o m.sql --table {ADDRESS}",
        f"export loans -o m.sql --keep {ADDRESS.removeprefix('data.')}",
        f"compare loans --models svm {ADDRESS}",
        f"history loans {ADDRESS}",
        f"example {ADDRESS}",
        f"run --repeat {ADDRESS}",
    ],
)
def test_a_misplaced_key_is_refused_without_its_password(tmp_path, words):
    said = Folder(tmp_path).call(*words.split(), status=2).err
    assert said.startswith("usage:")
    assert "s3cret" not in said


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("creditlab pr", {"predict", "promote"}), ("creditlab promote --rea", {"--reason", "--reason-texts"})],
)
def test_bash_completes_verbs_and_flags(tmp_path, typed, offered):
    script = Folder(tmp_path).call("--completion", "bash").out
    function = re.search(r"^complete .*-F (\w+) creditlab", script, re.MULTILINE)[1]
    press_tab = f'COMP_WORDS=({typed}); COMP_CWORD={typed.count(" ")}; {function}; echo "${{COMPREPLY[@]}}"'
    done = subprocess.run(["bash"], input=f"{script}\n{press_tab}", capture_output=True, text=True, cwd=tmp_path)
    assert set(done.stdout.split()) == offered


def test_json_reports_a_mistake_too(folder):
    printed = folder.json("compare", "loans", status=2)
    assert (printed["verb"], printed["status"], printed["result"]) == ("compare", 2, None)
    assert printed["error"] in folder.call("compare", "loans", status=2).err


@pytest.mark.slow
def test_verbose_shows_the_cause_and_no_password(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    environment = {"MLFLOW_TRACKING_URI": f"http://ann:s3cret@{address}", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
    done = Folder(tmp_path, environment | {"NO_PROXY": "127.0.0.1"}).process("history", "loans", "-v", status=1)
    assert f"DEBUG creditlab.tracking.store.client: Opening the store at http://ann:***@{address}" in done.err
    assert "Traceback" in done.err
    assert "s3cret" not in done.out + done.err


@pytest.mark.slow
@pytest.mark.parametrize("executor", ["serial", "local"])
def test_a_librarys_warning_shows_only_under_verbose(folder, executor):
    # scikit-learn warns that `penalty` is deprecated.
    estimator = "model.estimator=sklearn.linear_model.LogisticRegression", "model.params.penalty=null"
    words = "run", *LOANS, "model=baseline", *estimator, "folds=2", f"executor={executor}", "workers=1"
    assert folder.process(*words).err == ""
    assert re.search(r"sklearn.*Warning", folder.process(*words, "search.fresh=true", "--verbose").err)
