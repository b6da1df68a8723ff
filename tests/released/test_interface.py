"""What 0.1.0 and 0.2.0 promised their users. A later release may add to these lists, but never remove or rename."""

import inspect
import re
import signal
from pathlib import Path
from types import NoneType

import pandas as pd
import pytest
import yaml

import creditlab
import creditlab.estimators
from helpers import Folder, loans
from released.make_store import search_command

FLAGS = {
    "example": "",
    "run": "--config-dir -cd --multirun -m --repeat --cfg -c --package -p --resolve --info -i",
    "check": "--config-dir -cd",
    "compare": "--by --split --against --models --output -o",
    "bins": "--output -o --model --force",
    "cutoff": "--model --approve --against --output -o --propose-grades --grade-count",
    "promote": """--config-dir -cd --model --run --by --split --threshold --approve --points --grades --reason-texts
        --force --reason""",
    "recalibrate": "--rate --slope --reason",
    "rollback": "--reason",
    "history": "",
    "predict": "--output -o --model --strict --reasons --explain --times",
    "monitor": "--config-dir -cd --by --output -o",
    "serve": "--host --port --version --workers --log --max-body-mb",
    "export": "--output -o --reasons --dialect --table --keep --verify",
    "document": "--output -o --notes --model --run --version",
    "ui": "--host --port",
}
INFO_TOPICS = "all config defaults defaults-tree plugins searchpath"

KEYS = {
    "": "objective threshold label seed folds test_size workers space",
    "data": """name builtin path sheet separator decimal encoding day_first missing not_missing target task positive
        negative merge_classes drop_classes event_time times base_rate id group time drop nominal numeric accept
        url query header ordinal protected test time_gap weight benchmark exposure loss_rate margin""",
    "data.costs": "false_negative false_positive",
    "model": "name estimator params space members",
    "search": """sampler trials batch sample validation_sample final_sample trial_timeout memory_mb fresh budget prune
        time_limit total_trials""",
    "selection": "enabled columns at objective patience inner_folds",
    "prepare": "impute missing_level missing_indicator transform clip copies min_level_rows max_levels",
    "balance": "method neighbours",
    "executor": "kind address",
    "tracking": "models",
}
GATE_LIMITS = """gates.alpha=0.01 gates.max_calibration_error=0.03 gates.champion_alpha=0.05 gates.min_shared_rows=30
    gates.max_reload_difference=1e-9 gates.min_positives=20 gates.benchmark_alpha=0.05 gates.max_odds_ratio=1.25
    gates.max_relative_calibration_error=0.2 gates.min_impact_ratio=0.8"""
MONITOR_LIMITS = """monitor.alpha=0.02 monitor.max_psi=0.1 monitor.max_missing_change=0.05 monitor.max_unseen_share=0.05
    monitor.max_performance_drop=0.03 monitor.max_rate_gap=0.02 monitor.max_out_of_range_share=0.05
    monitor.max_odds_ratio=1.25 monitor.max_relative_rate_gap=0.5 monitor.min_rows=100"""
READING_KEYS = "data.header=true data.separator=comma data.encoding=utf-8 data.decimal=."

OPTIONS = {
    "model": """additive all ann baseline boosting cox elastic_net ensemble forest knn linear logistic naive_bayes rules
        scorecard svm tree""",
    "space": """additive ann ann_australian ann_bank ann_german boosting boosting_wide cox elastic_net ensemble forest
        knn knn_australian knn_bank knn_german logistic logistic_australian logistic_bank logistic_german
        naive_bayes naive_bayes_australian naive_bayes_bank naive_bayes_german rules rules_titanic
        rules_titanic_nearest scorecard svm svm_australian svm_bank svm_german svm_screen
        tree tree_australian tree_bank tree_german""",
    "data": "australian bank file german sql titanic",
    "search": "genetic grid random tpe",
    "balance": "none oversample smote undersample weights",
    "executor": "dask local serial",
    "experiments": "australian_study bank_study german_study titanic_rules",
}

SIGNATURES = {
    "example": "(folder='.')",
    "check": "(frame, target, *, name=None, test=None, settings=None)",
    "run": "(frame, target, *, name, model='all', test=None, settings=None, progress=None)",
    "compare": "(name, *, by=None, split=None, against=None, models=())",
    "load_search": "(name, *, model=None, run=None, split=None)",
    "bins": "(name, path, *, model=None, force=False)",
    "repeat": "(run, frame=None, *, test=None, settings=None, progress=None)",
    "cutoff": "(name, rows=None, *, model=None, against=None, approve=None, grade_count=None, settings=None)",
    "promote": """(name, *, model=None, run=None, threshold=None, force=False, reason='', approve=None, points=None,
        grades=None, reason_texts=None, by=None, split=None, settings=None)""",
    "recalibrate": "(name, rows=None, *, rate=None, slope=False, reason='', settings=None)",
    "rollback": "(name, *, reason='')",
    "history": "(name)",
    "document": "(name, path=None, *, notes=None, model=None, run=None, version=None)",
    "predict": "(name, rows=None, *, model=None, reasons=0, explain=False, times=(), strict=False, settings=None)",
    "load_champion": "(name)",
    "export_model": "(name, path, *, dialect=None, table=None, keep=(), reasons=None, verify=None, settings=None)",
    "monitor": "(name, rows=None, *, by=None, settings=None)",
    "serve": "(name, *, host='127.0.0.1', port=5001, version=None, workers=1, log=None, max_body_mb=16)",
    "ui": "(name=None, *, host='127.0.0.1', port=5000)",
}
ESTIMATORS = {
    "Scorecard": """(*, penalty=0.003, max_bins=6, min_bin_share=0.05, max_columns=None, special_codes=None, bins=None,
        base_score=600, base_odds=50, points_to_double=20)""",
    "AdditiveModel": """(*, pairs=40, monotone=None, special_codes=None, max_bins=64, learning_rate=0.1, trees=2000,
        min_leaf=None, l2=1.0, bags=5, random_state=0)""",
    "StepwiseLogistic": "(selection='aic', alpha=0.05, max_vif=5.0, max_cooks_distance=1.0, copies=True)",
    "NominalTree": "(leaves=10, impurity='entropy', min_node=10, min_leaf=5, min_gain=0.002)",
    "MixedNaiveBayes": "(laplace=1.0)",
    "MixedNeighbours": "(k=30, votes='distance', distance='euclidean', impute=True)",
}
ESTIMATOR_METHODS = {"fit": "(X, y, sample_weight=None)", "predict": "(X)", "predict_proba": "(X)"}

# Attributes of results, by their types.
TABLE = pd.DataFrame
RANKING = {str: "verdict", TABLE: "table findings fairness", dict: "failures"}
SEARCH = {str: "label run_id", dict: "params tables", TABLE: "metrics importance findings"}
SCORING_OPTIONS = "*, reasons=0, explain=False, flags=False, times=()"

RANKING_COLUMNS = """rank label model trials run_id error cv_roc_auc cv_corrected_roc_auc cv_corrected_roc_auc_low
    cv_corrected_roc_auc_high test_roc_auc test_roc_auc_low test_roc_auc_high as_leader_roc_auc cv_difference
    test_difference p_against_leader fit_seconds predict_seconds token_budget"""
SCORE_COLUMNS = "probability prediction points grade reason_1 reason_2 reason_code_1 reason_code_2 flags"
HISTORY_COLUMNS = "when action version label previous who forced reason threshold policy run_id gates"

SEARCH_FILES = """model/MLmodel model/model.npz model/code.zip model/requirements.txt test_predictions.csv roc.png
    confusion_matrix.csv confusion_matrix.png importance.png trials.csv search/optuna.log folds.csv out_of_fold.csv
    config.yaml versions.json profile.json findings.json summary.json trial_scores.npz monitoring.json
    training_row_hashes.npz test_rows.npz"""
CARD_FILES = "points.csv information_values.csv edits.csv bins_1.png points.sql"
MONITOR_FILES = "monitoring.html columns.csv moves.csv score_shifts.csv periods.csv bands.csv grades.csv"
SEARCH_PARAMS = "data.hash search.trials search.sampler search.sample search.validation_sample search.final_sample"


@pytest.fixture
def empty(tmp_path):
    """A folder with no store in it."""
    return Folder(tmp_path)


@pytest.fixture
def lender(copy_of):
    """The working folder is a store with a champion that has a policy."""
    folder = copy_of("format_2")
    with folder.inside():
        yield folder


def assert_has(result, attributes):
    for kind, names in attributes.items():
        for name in names.split():
            assert isinstance(getattr(result, name), kind), name


def assert_lists(found, names):
    assert set(names.split()) - set(found) == set()


def assert_columns(table, names):
    assert isinstance(table, TABLE)
    assert_lists(table.columns, names)


def assert_saves(result, *files):
    assert_takes(result.save, "(path)")
    for file in files:
        result.save(file)
        assert Path(file).stat().st_size > 0


def files_of(folder, run):
    root = folder.artifact(run, "")
    return [file.relative_to(root).as_posix() for file in root.rglob("*")]


def assert_takes(function, released):
    """Every call that the `released` signature allowed still works, and means the same."""
    before = inspect.signature(eval(f"(lambda {released[1:-1]}: None)")).parameters
    now = inspect.signature(function).parameters
    positional = [name for name, one in before.items() if one.kind is one.POSITIONAL_OR_KEYWORD]
    assert [name for name, one in now.items() if one.kind is one.POSITIONAL_OR_KEYWORD][: len(positional)] == positional
    defaults = {name: one.default for name, one in before.items() if one.default is not one.empty}
    assert {name: now[name].default for name in defaults} == defaults
    inspect.signature(function).bind(**before)  # raises if a new argument is required


def test_verbs(empty):
    assert set(FLAGS) <= set(re.findall(r"^ +(\w+)", empty.call("--help").out, re.MULTILINE))
    empty.call("no_such_verb", "--help", status=2)


def test_version(empty):
    assert creditlab.__version__ in empty.call("--version").out


@pytest.mark.parametrize("verb", FLAGS)
def test_flags(empty, verb):
    # Only where an entry declares them: another entry's help may well mention a flag that is gone.
    entries = re.findall(r"^ {1,6}(-\S+(?: \S+)*)", empty.call(verb, "--help").out, re.MULTILINE)
    declared = {word.rstrip(",") for entry in entries for word in entry.split()}
    assert_lists(declared, f"--help -h --verbose -v {FLAGS[verb]}")


@pytest.mark.parametrize("topic", INFO_TOPICS.split())
def test_topics_of_info(empty, topic):
    assert empty.call("run", "--info", topic).out


def test_configuration_keys(empty):
    config = yaml.safe_load(empty.call("run", "--cfg", "job").out)
    for section, keys in KEYS.items():
        found = config
        for name in filter(None, section.split(".")):
            found = found[name]
        assert set(keys.split()) <= set(found), section


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("promote loans --model scorecard --force --reason limits", GATE_LIMITS),
        ("monitor loans loans_new.csv", MONITOR_LIMITS),
        ("monitor loans new.xlsx", "data.sheet=second"),
        ("monitor loans loans_new.csv", READING_KEYS),
        ("predict loans new.xlsx -o scored.csv", "data.sheet=second"),
        ("predict loans loans_new.csv -o scored.csv", READING_KEYS),
    ],
    ids=["gates", "monitor", "sheet to monitor", "reading to monitor", "sheet to predict", "reading to predict"],
)
def test_keys_of_the_other_verbs(lender, command, keys):
    lender.csv("loans_new.csv").to_excel("new.xlsx", sheet_name="second", index=False)
    lender.call(*command.split(), *keys.split())
    lender.call(*command.split(), keys.split()[0].replace("=", "x="), status=2)


@pytest.mark.slow
@pytest.mark.parametrize("group", OPTIONS)
def test_options_of_each_group(empty, group):
    empty.call("run", "--cfg", "job", f"{group}=no_such_option", status=2)
    for option in OPTIONS[group].split():
        empty.call("run", "--cfg", "job", f"{group}={option}")


@pytest.mark.slow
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


def test_exit_status_when_the_reader_has_gone(empty):
    with empty.start("run", "--cfg", "job") as child:
        child.stdout.close()
        assert child.wait(timeout=60) == 141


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


@pytest.mark.slow
def test_what_the_functions_return(folder):
    rows = folder.csv("loans.csv")
    rows["paid"] = rows["default"] == "no"  # a leak, for which promotion is refused
    quick = {"executor": "serial", "folds": 3, "search.trials": 1}
    with folder.inside(), pytest.warns(UserWarning):
        ranking = creditlab.run(rows, "default", name="loans", model="tree", settings=quick)
        with pytest.raises(creditlab.Refused):
            creditlab.promote("loans")
        gates = creditlab.promote("loans", force=True, reason="there is no other")
        champion = creditlab.load_champion("loans")
    assert ranking.table["model"].tolist() == ["tree", "baseline"]
    assert_has(ranking, {str: "verdict", TABLE: "table findings", dict: "failures", NoneType: "fairness"})
    assert_takes(ranking.save, "(path)")
    assert {"name", "result", "figure", "limit"} <= set(gates.columns)
    assert_takes(champion.predict, "(rows, *, reasons=0, explain=False, flags=False, times=())")
    with pytest.raises(ValueError, match="paid"):
        champion.predict(rows.drop(columns="paid"))


def test_example_and_check(lender):
    files = creditlab.example("book")
    assert_columns(files, "path about")
    assert {"loans.csv", "later.csv", "recent.csv"} <= {Path(file).name for file in files["path"]}
    assert all(Path(file).exists() for file in files["path"])
    checked = creditlab.check(lender.csv("loans.csv"), "default", test=lender.csv("loans_new.csv"))
    assert_has(checked, {TABLE: "findings columns correlations moves", list: "notes", str: "data_hash"})


@pytest.mark.slow
def test_a_ranking(lender):
    ranking = creditlab.compare("lender")
    assert_has(ranking, RANKING)
    assert_columns(ranking.table, RANKING_COLUMNS)
    assert_saves(ranking, "table.csv", "table.json", "report.html")
    assert_columns(lender.csv("table.csv"), RANKING_COLUMNS)


def test_a_search(lender):
    for card in (creditlab.load_search("lender", model="edited"), creditlab.bins("lender", "written.yaml")):
        assert_has(card, SEARCH)
        assert_has(card, {TABLE: "points information_values", NoneType: "shapes pairs"})
        assert_columns(card.tables["points"], "column bin points")
        assert_columns(card.model.predict(lender.csv("lender_new.csv")), "probability prediction points")
    additive = creditlab.load_search("loans", model="additive")
    assert_has(additive, SEARCH)
    assert_has(additive, {TABLE: "shapes pairs", NoneType: "points information_values"})


@pytest.mark.slow
def test_a_repeat(lender):
    repeated = creditlab.repeat(creditlab.load_search("losses", model="linear").run_id, settings={"executor": "serial"})
    assert_has(repeated, {bool: "same same_data", int: "compared", str: "verdict", list: "notes", TABLE: "differences"})
    assert repeated.compared > 0
    assert [bool(run.data.tags["creditlab.verdict"]) for run in lender.runs("repeat")] == [True, True]


def test_cutoffs(lender):
    cutoffs = creditlab.cutoff("lender", grade_count=4)
    assert_has(cutoffs, {str: "verdict", dict: "recommended swap_sets", TABLE: "table proposed_grades back_test"})
    assert_columns(cutoffs.table, "threshold points approval_rate bad_rate profit")
    assert_columns(cutoffs.proposed_grades, "grade upper")
    assert_columns(cutoffs.back_test, "rows share predicted observed jeffreys_p")
    assert isinstance(cutoffs.swap_sets["present_score"], TABLE)


def test_moves_of_the_champion(lender):
    gates = creditlab.promote("lender", model="scorecard", grades=lender.csv("scale.csv"), force=True, reason="a test")
    assert_columns(gates, "name result figure limit evidence")
    assert_has(gates, {int: "version", str: "verdict", TABLE: "back_test fairness"})
    assert all(isinstance(numbers, dict) for numbers in gates["evidence"])
    moved = creditlab.recalibrate("lender", rate=0.3)
    assert_has(moved, {int: "version decisions_changed", float: "slope shift", str: "verdict"})
    restored = creditlab.rollback("lender")
    assert_has(restored, {int: "version previous", str: "label", list: "passed_over", bool: "already"})
    assert (restored.version, restored.previous) == (gates.version, moved.version)
    history = creditlab.history("lender")
    assert_columns(history, HISTORY_COLUMNS)
    assert history["action"].tolist()[-3:] == ["promote", "recalibrate", "rollback"]

    registered = lender.client.get_registered_model("lender")
    assert int(registered.aliases["champion"]) == gates.version
    assert sum(tag.startswith("creditlab.history.") for tag in registered.tags) == len(history)


@pytest.mark.slow
def test_a_document(lender):
    document = creditlab.document("lender")
    assert_has(document, {str: "status html", list: "concerns", TABLE: "gaps"})
    assert_saves(document, "document.html")


def test_scoring(lender):
    rows = lender.csv("lender_new.csv").set_index("account")
    scored = creditlab.predict("lender", rows, reasons=2)
    assert_columns(scored, " ".join([*rows.columns, SCORE_COLUMNS]))
    assert scored.index.equals(rows.index)
    champion = creditlab.load_champion("lender")
    assert_takes(champion.predict, f"(rows, {SCORING_OPTIONS})")
    assert_takes(champion.score, f"(record, {SCORING_OPTIONS})")
    assert_columns(champion.predict(rows, reasons=2, flags=True), SCORE_COLUMNS)
    one = champion.score(rows.iloc[0].to_dict(), reasons=2, flags=True)
    assert isinstance(one, dict)
    assert_lists(one, SCORE_COLUMNS)


@pytest.mark.parametrize("file", ["model.sql", "model.pmml"])
def test_an_export(lender, file):
    exported = creditlab.export_model("lender", file)
    assert_has(exported, {int: "version", str: "label", Path: "path checks_path", TABLE: "table"})
    assert_has(exported, {list | tuple: "outputs notes proof"})
    assert exported.path.exists()
    assert exported.checks_path.exists()


def test_a_monitoring_result(lender):
    watched = creditlab.monitor("lender", lender.csv("lender_new.csv"), by="applied:month")
    assert_has(watched, {bool: "passed", str: "verdict run_id", list: "notes"})
    assert_has(watched, {TABLE: "readings periods columns moves score_shifts bands grades fairness history"})
    assert_saves(watched, "monitoring.html")
    with pytest.raises(creditlab.Refused):
        watched.raise_if_failed()
    run = lender.client.get_run(watched.run_id)
    assert run.data.tags["creditlab.role"] == "monitor"
    assert_lists(files_of(lender, run), MONITOR_FILES)


def search_again(folder, label, *keys):
    """A search of `lender` by today's code, and its trials."""
    before = {run.info.run_id for run in folder.runs()}
    folder.call(*search_command("lender", label), "search.fresh=true", *keys)
    [search] = [run for run in folder.runs("search") if run.info.run_id not in before]
    return search, [run for run in folder.runs("trial") if run.data.tags["mlflow.parentRunId"] == search.info.run_id]


@pytest.mark.slow
def test_mlflow_names_of_a_search(lender):
    search, [trial] = search_again(lender, "edited", "tracking.models=all")
    assert_lists(search.data.metrics, "cv_roc_auc cv_roc_auc_std cv_corrected_roc_auc test_roc_auc")
    assert_lists(search.data.params, SEARCH_PARAMS)
    assert_lists(files_of(lender, search), SEARCH_FILES)
    assert_lists([file.name for file in lender.artifact(search, "diagnostics").iterdir()], CARD_FILES)
    assert_columns(
        pd.read_csv(lender.artifact(search, "test_predictions.csv")), "row account actual probability prediction"
    )
    assert_lists(trial.data.metrics, "cv_roc_auc")
    assert_lists(files_of(lender, trial), "roc.png model/MLmodel")
    for run in (search, trial):
        assert run.data.tags["creditlab.version"] == creditlab.__version__
        assert run.data.tags["mlflow.source.name"]
        assert run.inputs.dataset_inputs
    logged = lender.client.search_logged_models([search.info.experiment_id])
    assert search.info.run_id in [model.source_run_id for model in logged]


@pytest.mark.slow
def test_mlflow_names_of_pruned_trials(lender):
    _, trials = search_again(lender, "pruned")
    pruned = [run for run in trials if "creditlab.pruned" in run.data.tags]
    assert pruned
    for run in pruned:
        assert "first_folds_roc_auc" in run.data.metrics
        assert "cv_roc_auc" not in run.data.metrics
        assert files_of(lender, run) == ["roc.png"]


@pytest.mark.slow
def test_mlflow_names_of_extended_blended_stopped_and_failed_searches(folder):
    def search_of(model):
        [run] = [run for run in folder.runs("search") if run.data.tags["creditlab.model"] == model]
        return run

    folder.run("model=tree", "search.trials=1", "tracking.models=best")
    first = search_of("tree").info.run_id
    folder.run("model=tree", "search.trials=24", "tracking.models=best", "search=tpe")
    assert [run.info.run_id for run in folder.runs("superseded")] == [first]
    assert_lists(
        files_of(folder, search_of("tree")),
        "search/hyperparameter_importances.csv search/hyperparameter_importances.png",
    )

    folder.run("model=elastic_net", "search.trials=1")
    folder.run("model=ensemble", "search.trials=1")
    assert search_of("tree").info.run_id in search_of("ensemble").data.tags["creditlab.members"]

    folder.run("model=rules", "search.trials=1", "model.params.min_support=1.0", status=1)
    [failed] = [run for run in folder.runs("trial") if run.info.status == "FAILED"]
    assert failed.data.tags["creditlab.error"]
    assert "traceback.txt" in files_of(folder, failed)

    folder.run("model=all", "search.total_trials=2", "search.budget=full")
    stops = [run.data.tags.get("creditlab.stopped_at") for run in folder.runs("search")]
    assert "search.total_trials=2" in stops


def test_tables_of_the_estimators():
    X = loans()
    y = X.pop("default") == "yes"
    card = creditlab.estimators.Scorecard().fit(X, y)
    assert_has(card, {TABLE: "points_ information_values_"})
    assert len(card.predict_points(X)) == len(X)
    assert_has(creditlab.estimators.AdditiveModel(bags=2, trees=40).fit(X, y), {TABLE: "shapes_ pairs_"})


@pytest.mark.parametrize("name", ESTIMATORS)
def test_estimators(name):
    assert name in creditlab.estimators.__all__
    estimator = getattr(creditlab.estimators, name)
    assert_takes(estimator, ESTIMATORS[name])
    for method, signature in ESTIMATOR_METHODS.items():
        assert_takes(getattr(estimator(), method), signature)
