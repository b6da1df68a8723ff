"""A sample brings its keys, its waterfall and its recipe into a search."""

import pytest

import creditlab
from creditlab.errors import UserError
from helpers import config_of
from recipes import RECIPE, awkward_tables, write_recipe


@pytest.fixture
def sample(tmp_path):
    return creditlab.sample(write_recipe(tmp_path, awkward_tables(600)), tmp_path / "sample.csv")


def data_of(sample, *words):
    return config_of("data=file", f"data.path={sample.path}", *words).data


def test_the_keys_are_set_unless_the_user_sets_them(sample):
    data = data_of(sample)
    assert (data.target, data.positive, data.negative) == ("outcome", ["bad"], ["good"])
    assert (data.id, data.group, data.time, data.time_gap) == ("loan_id", "customer_id", "applied", "0")
    assert data_of(sample, "data.time_gap=6months").time_gap == "6months"
    for words in (["data.time=null"], ["data.fold=region"]):
        assert (data_of(sample, *words).time, data_of(sample, *words).time_gap) == (None, None)
    assert data_of(sample, "data.target=Outcome", "data.positive=bad").negative == ["good"]
    assert data_of(sample, "data.positive=[bad,indeterminate]").negative == []
    assert data_of(sample, "data.target=region").positive == []


def test_the_waterfall_goes_on_from_the_recipes(sample):
    report = creditlab.check(sample.path, settings={"data.exclude.poor": "income < 1000", "folds": 3})
    steps = report.waterfall
    assert steps["step"].tolist() == [
        *sample.waterfall["step"],
        "poor: income < 1000",
        "no outcome, or one in neither class",
    ]
    assert (steps["rows"].diff() == -steps["left_out"]).iloc[1:].all()
    assert report.as_text().startswith(f"sample: {steps['rows'].iloc[-1]} rows")


def test_an_edited_sample_keeps_its_keys_but_not_its_waterfall(sample):
    sample.path.write_text("".join(sample.path.read_text().splitlines(keepends=True)[:-20]))
    report = creditlab.check(sample.path, settings={"folds": 3})
    assert any("has changed since" in note for note in report.notes)
    assert report.waterfall["rows"].iloc[0] == sample.rows - 20


@pytest.mark.parametrize(("content", "says"), [("{", "cannot be read"), ('{"format_version": 9}', "Upgrade creditlab")])
def test_a_record_that_cannot_be_used_is_refused(sample, content, says):
    sample.path.with_name("sample.csv.recipe.json").write_text(content)
    with pytest.raises(UserError, match=says):
        creditlab.check(sample.path)


@pytest.mark.slow
def test_the_document_has_the_recipe_and_new_decisions_are_scored(folder):
    tables = awkward_tables(900)
    write_recipe(folder.path, tables | {"today": tables["applications"].tail(5)}, RECIPE)
    folder.call("sample", "recipe.yaml", "-o", "book.csv")
    folder.call(
        "run", "model=scorecard", "data=file", "data.path=book.csv", "folds=3", "search.trials=1", "executor=serial"
    )
    folder.call("promote", "book", "--force", "--reason", "the features are noise")
    folder.call("sample", "recipe.yaml", "--table", "today.csv", "--no-outcome", "-o", "input.csv")
    folder.call("predict", "book", "input.csv", "-o", "scored.csv")
    assert sorted(folder.csv("scored.csv")["loan_id"]) == tables["applications"]["loan_id"].tail(5).tolist()
    (folder.path / "book.csv.recipe.json").unlink()
    folder.call("document", "book", "-o", "document.html")
    page = (folder.path / "document.html").read_text("utf-8")
    assert "known_at: closed" in page and "vanished without closing" in page
    assert "No notes say when a loan counts" not in page
