"""What 0.1.0 promised its users. A later release may add to these lists, but never remove or rename."""

import inspect
import re
import signal

import pytest
import yaml

import creditlab
import creditlab.estimators
from helpers import Folder

FLAGS = {
    "run": "--config-dir -cd --multirun -m --cfg -c --package -p --resolve --info -i",
    "check": "--config-dir -cd",
    "compare": "--by --split --output -o",
    "promote": "--config-dir -cd --model --run --by --split --threshold --force --reason",
    "rollback": "--reason",
    "history": "",
    "predict": "--output -o --strict --reasons --explain --times",
    "monitor": "--config-dir -cd --output -o",
    "serve": "--host --port",
    "ui": "--host --port",
}
INFO_TOPICS = "all config defaults defaults-tree plugins searchpath"

KEYS = {
    "": "objective threshold label seed folds test_size workers space",
    "data": """name builtin path sheet separator decimal encoding day_first missing not_missing target task positive
        negative merge_classes drop_classes event_time times base_rate id group time drop nominal numeric accept""",
    "data.costs": "false_negative false_positive",
    "model": "name estimator params space members",
    "search": "sampler trials batch sample validation_sample final_sample trial_timeout memory_mb fresh",
    "selection": "enabled columns at objective patience inner_folds",
    "prepare": "impute missing_level missing_indicator transform copies min_level_rows max_levels",
    "balance": "method neighbours",
    "executor": "kind address",
    "tracking": "models",
}
GATE_LIMITS = """gates.alpha=0.01 gates.max_calibration_error=0.03 gates.champion_alpha=0.05 gates.min_shared_rows=30
    gates.max_reload_difference=1e-9"""
MONITOR_LIMITS = """monitor.alpha=0.02 monitor.max_psi=0.1 monitor.max_missing_change=0.05 monitor.max_unseen_share=0.05
    monitor.max_performance_drop=0.03 monitor.max_rate_gap=0.02"""
READING_KEYS = "data.sheet=first data.separator=; data.encoding=utf-8 data.decimal=."

OPTIONS = {
    "model": """all ann baseline boosting cox elastic_net ensemble forest knn linear logistic naive_bayes rules
        scorecard svm tree""",
    "space": """ann ann_australian ann_bank ann_german boosting boosting_wide cox elastic_net ensemble forest
        knn knn_australian knn_bank knn_german logistic logistic_australian logistic_bank logistic_german
        naive_bayes naive_bayes_australian naive_bayes_bank naive_bayes_german rules rules_titanic
        rules_titanic_nearest scorecard svm svm_australian svm_bank svm_german svm_screen
        tree tree_australian tree_bank tree_german""",
    "data": "australian bank file german titanic",
    "search": "genetic grid random tpe",
    "balance": "none oversample smote undersample weights",
    "executor": "dask local serial",
    "experiments": "australian_study bank_study german_study titanic_rules",
}

SIGNATURES = {
    "run": "(frame, target, *, name, model='all', settings=None)",
    "compare": "(name, *, by=None, split=None)",
    "promote": "(name, *, model=None, run=None, threshold=None, force=False, reason='')",
    "load_champion": "(name)",
}
ESTIMATORS = {
    "StepwiseLogistic": "(selection='aic', alpha=0.05, max_vif=5.0, max_cooks_distance=1.0, copies=True)",
    "NominalTree": "(leaves=10, impurity='entropy', min_node=10, min_leaf=5, min_gain=0.002)",
    "MixedNaiveBayes": "(laplace=1.0)",
    "MixedNeighbours": "(k=30, votes='distance', distance='euclidean', impute=True)",
}
ESTIMATOR_METHODS = {"fit": "(X, y, sample_weight=None)", "predict": "(X)", "predict_proba": "(X)"}


@pytest.fixture
def empty(tmp_path):
    """A folder with no store in it."""
    return Folder(tmp_path)


def assert_takes(function, released):
    """Every call that the `released` signature allowed still works, and means the same."""
    before = inspect.signature(eval(f"lambda {released[1:-1]}: None")).parameters
    now = inspect.signature(function).parameters
    positional = [name for name, one in before.items() if one.kind is one.POSITIONAL_OR_KEYWORD]
    assert [name for name, one in now.items() if one.kind is one.POSITIONAL_OR_KEYWORD][: len(positional)] == positional
    assert {name: now[name].default for name in before} == {name: one.default for name, one in before.items()}
    inspect.signature(function).bind(**before)  # raises if a new argument is required


def test_verbs(empty):
    listed = re.findall(r"^ {4}(\S+)", empty.call("--help").out, re.MULTILINE)
    assert set(FLAGS) <= set(listed)


@pytest.mark.parametrize("verb", FLAGS)
def test_flags(empty, verb):
    # Only where an entry declares them: another entry's help may well mention a flag that is gone.
    entries = re.findall(r"^ {2}(-\S+(?: \S+)*)", empty.call(verb, "--help").out, re.MULTILINE)
    declared = {word.rstrip(",") for entry in entries for word in entry.split()}
    assert {"--help", "-h", *FLAGS[verb].split()} <= declared


def test_topics_of_info(empty):
    [topics] = set(re.findall(r"--info \[\{(.*?)\}\]", empty.call("run", "--help").out))
    assert set(INFO_TOPICS.split()) <= set(topics.split(","))


def test_configuration_keys(empty):
    config = yaml.safe_load(empty.call("run", "--cfg", "job").out)
    for section, keys in KEYS.items():
        found = config
        for name in filter(None, section.split(".")):
            found = found[name]
        assert set(keys.split()) <= set(found), section


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("promote loans", GATE_LIMITS),
        ("monitor loans new.csv", MONITOR_LIMITS),
        ("monitor loans new.csv", READING_KEYS),
        ("predict loans new.csv -o scored.csv", READING_KEYS),
    ],
    ids=["gates", "monitor", "reading to monitor", "reading to predict"],
)
def test_keys_of_the_other_verbs(empty, command, keys):
    # Keys are read before the store is opened, so to get as far as the missing store is to be accepted.
    empty.write("new.csv", "income\n1\n")
    assert "no searches" in empty.call(*command.split(), *keys.split(), status=2).err
    misspelt = keys.split()[0].replace("=", "x=")
    assert misspelt.partition("=")[0] in empty.call(*command.split(), misspelt, status=2).err


@pytest.mark.parametrize("group", OPTIONS)
def test_options_of_each_group(empty, group):
    # To compose an option takes long, so only those are tried that the refusal of an unknown one does not list.
    refusal = empty.call("run", "--cfg", "job", f"{group}=no_such_option", status=2).err
    listed = re.findall(r"(\w+)[,.]", refusal.partition("Choose from:")[2])
    for option in sorted(set(OPTIONS[group].split()) - set(listed)):
        empty.call("run", "--cfg", "job", f"{group}={option}")


def test_exit_statuses(folder):
    folder.run("model=baseline", status=0)
    folder.run("model=rules", "search.trials=1", "model.params.min_support=1.0", status=1)  # every trial fails
    folder.run("no_such_key=1", status=2)
    folder.call("promote", "loans", "--no-such-flag", status=2)
    folder.call("promote", "loans", status=3)  # the baseline cannot beat itself


@pytest.mark.slow
def test_exit_status_of_a_stopped_search(folder):
    with folder.start("run", "executor=serial", "search.trials=1000") as child:
        child.stdout.readline()  # it has begun
        child.send_signal(signal.SIGTERM)
        child.communicate(timeout=60)
    assert child.returncode == 130


@pytest.mark.parametrize("name", SIGNATURES)
def test_functions(name):
    assert name in creditlab.__all__
    assert_takes(getattr(creditlab, name), SIGNATURES[name])


def test_exceptions(empty):
    assert {"CreditlabError", "Refused", "UserError"} <= set(creditlab.__all__)
    assert issubclass(creditlab.CreditlabError, Exception)
    assert issubclass(creditlab.UserError, creditlab.CreditlabError)
    assert issubclass(creditlab.Refused, creditlab.CreditlabError)
    with empty.inside(), pytest.raises(creditlab.UserError):
        creditlab.compare("loans")


def test_what_the_functions_return(folder):
    loans = folder.csv("loans.csv")
    loans["paid"] = loans["default"] == "no"  # a leak, for which promotion is refused
    quick = {"executor": "serial", "folds": 3, "search.trials": 1}
    with folder.inside(), pytest.warns(UserWarning, match="leak"):
        ranking = creditlab.run(loans, "default", name="loans", model="tree", settings=quick)
        with pytest.raises(creditlab.Refused):
            creditlab.promote("loans")
        gates = creditlab.promote("loans", force=True, reason="there is no other")
        champion = creditlab.load_champion("loans")
    assert ranking.table["model"].tolist() == ["tree", "baseline"]
    assert isinstance(ranking.verdict, str)
    assert_takes(ranking.save, "(path)")
    assert {"name", "result", "figure", "limit"} <= set(gates.columns)
    assert_takes(champion.predict, "(rows, *, reasons=0, explain=False, flags=False, times=())")
    with pytest.raises(ValueError, match="paid"):
        champion.predict(loans.drop(columns="paid"))


@pytest.mark.parametrize("name", ESTIMATORS)
def test_estimators(name):
    assert name in creditlab.estimators.__all__
    estimator = getattr(creditlab.estimators, name)
    assert_takes(estimator, ESTIMATORS[name])
    for method, signature in ESTIMATOR_METHODS.items():
        assert_takes(getattr(estimator(), method), signature)
