"""What someone who knows Hydra expects."""

import pytest

from creditlab.composition import Composer, make_job, parse_overrides, sweep
from creditlab.errors import UserError
from helpers import COMPOSER, Folder, config_of


def test_a_files_interpolations_follow_the_command_line(tmp_path):
    folder = Folder(tmp_path)
    folder.write("data/mine.yaml", "name: loans\npath: ${data.name}.csv\ntarget: default")
    folder.write("model/mine.yaml", "name: forest\nparams: {random_state: '${seed}'}")
    words = "data=mine", "model=mine", "seed=7", "data.name=cards"
    config = Composer(str(tmp_path)).config(parse_overrides(words))
    assert (config.data.path, config.model.params) == ("cards.csv", {"random_state": 7})


def test_a_key_interpolates_other_keys_and_leaves_other_text(monkeypatch):
    monkeypatch.setenv("BOOK", "cards")
    words = "label=seed ${seed}", "seed=3", "search.trials=${folds}", "data.path=${oc.env:BOOK}.csv"
    config = config_of(*words, r"data.drop=[${age},a\${b},\${seed}]")
    assert (config.label, config.search.trials, config.data.path) == ("seed 3", 10, "cards.csv")
    assert config.data.drop == ["${age}", r"a\${b}", "${seed}"]


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("space=glob(svm_*,exclude=*_bank)", ["svm_australian", "svm_german", "svm_quick", "svm_screen"]),
        ("experiments=glob(g*)", ["german_study"]),
        ("data.drop=[age,debt],[],[home]", [["age", "debt"], [], ["home"]]),
        ("data.drop=age,debt", [["age"], ["debt"]]),
        ("data.drop=['a],[b']", [["a],[b"]]),
        ("space.C=[1,2],[1e-3]", [[1, 2], [0.001]]),
        ("data.path=choice(a.csv,b.csv)", ["a.csv", "b.csv"]),
        ("seed=range(0,6,2)", [0, 2, 4]),
    ],
)
def test_sweeps(word, values):
    assert [value for [(_, value)] in sweep([word], COMPOSER.options)] == values


@pytest.mark.parametrize("word", ["model=glob(z*)", "seed=glob(*)", "test_size=interval(0.1,0.3)"])
def test_a_sweep_without_values_is_refused(word):
    with pytest.raises(UserError, match=r"matches nothing|no list of values"):
        sweep([word], COMPOSER.options)


def test_several_lists_need_multirun():
    with pytest.raises(UserError, match="Add -m"):
        parse_overrides(["data.drop=[age],[debt]"])


def test_a_study_is_read_as_meant(tmp_path):
    study = """
common: {data.positive: yes, data.negative: [no, 01, 1.50], prepare.impute: no}
searches:
  no: {model: svm, model.params.gamma: 1e-3, space.C: [1e2, 2]}
"""
    [config] = make_job(COMPOSER, [("experiments", str(Folder(tmp_path).write("study.yaml", study)))]).searches
    assert (config.label, config.data.positive, config.data.negative) == ("no", ["yes"], ["no", "01", "1.50"])
    assert (config.model.params, config.space["C"], config.prepare.impute) == ({"gamma": 0.001}, [100.0, 2], False)


def test_hydras_own_keys_get_a_warning(tmp_path):
    with pytest.warns(UserWarning, match=r"hydra.run.dir is ignored"):
        config_of("hydra.run.dir=out")
    done = Folder(tmp_path).call("run", "--cfg", "job", "hydra.run.dir=out")
    assert "hydra.run.dir is ignored" in done.err
    assert "Unknown key" in Folder(tmp_path).call("run", "--cfg", "job", "hydrate=1", status=2).err


@pytest.mark.parametrize(
    ("words", "cuts"),
    [
        (["data.protected=état civil"], {"état civil": []}),
        (["data.protected={age: [25, 60], sex: null}"], {"age": [25, 60], "sex": []}),
        (["data.protected=[sex,age]", "data.protected.age=[25]"], {"sex": [], "age": [25]}),
    ],
)
def test_protected_columns_in_each_form(words, cuts):
    assert config_of(*words).data.protected_cuts == cuts


def test_ordered_levels_are_text():
    assert config_of("data.ordinal.grade=[A+,01,no]").data.ordinal == {"grade": ["A+", "01", "no"]}
