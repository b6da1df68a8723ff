"""`--verbose`, `--version` and the help."""

import re

import pytest

import creditlab
from creditlab.cli.arguments import parse
from creditlab.models.catalogue import FAMILIES
from helpers import LOANS, Folder, free_port


def test_version(tmp_path):
    assert Folder(tmp_path).call("--version").out == f"creditlab {creditlab.__version__}\n"


def test_the_help_lists_every_family(tmp_path):
    lines = [line.split(maxsplit=1) for line in Folder(tmp_path).call("run", "--help").out.splitlines()]
    for entry in FAMILIES.values():
        assert [entry.name, entry.help] in lines


def test_every_verb_takes_verbose(tmp_path):
    folder = Folder(tmp_path)
    verbs = re.findall(r"^    (\w+) ", folder.call("--help").out, re.MULTILINE)
    assert {"run", "ui"} <= set(verbs)
    for verb in verbs:
        assert "--verbose" in folder.call(verb, "--help").out
    assert parse(["run", "model=svm", "--verbose", "folds=3"]).overrides == ["model=svm", "folds=3"]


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
