"""Keys that take a list, and `data.missing`, which also takes a list for each column."""

import pytest

from creditlab.composition import Composer, make_job, parse_overrides, sweep
from creditlab.composition.overrides import LIST_KEYS
from creditlab.errors import UserError
from creditlab.verbs.common.arguments import overrides_of
from helpers import COMPOSER, Folder, config_of


@pytest.mark.parametrize("key", sorted({*LIST_KEYS, "data.times", "prepare.copies"} - {"data.missing"}))
def test_a_mapping_is_refused(key):
    for overrides in (parse_overrides([f"{key}={{a: [1]}}"]), [(key, {"a": [1]})]):
        with pytest.raises(UserError, match=rf"{key}=.* is not valid"):
            COMPOSER.config(overrides)


@pytest.mark.parametrize("text", ["drop: {a: 1}", "drop: [{a: 1}]", "missing: [{a: 1}]"])
def test_a_mapping_in_a_file_is_refused(tmp_path, text):
    Folder(tmp_path).write("data/mine.yaml", text)
    with pytest.raises(UserError, match="a list"):
        Composer(tmp_path).config([("data", "mine")])


@pytest.mark.parametrize("text", ["[{a: -1}]", "{a:-1}", "{a: {b: 1}}", "{a: [1]},{a: [2]}", "{a"])
def test_codes_in_another_shape_are_refused(text):
    with pytest.raises(UserError):
        config_of(f"data.missing={text}")


def test_codes_by_column_are_the_same_however_they_are_given(tmp_path):
    folder, text = Folder(tmp_path), "{arrears: [-1], Job title: n.d.}"
    folder.write("data/mine.yaml", f"missing: {text}")
    folder.write("experiments/mine.yaml", f"searches:\n  tree:\n    data.missing: {text}")
    composer = Composer(tmp_path)
    for overrides in (
        parse_overrides([f"data.missing={text}"]),
        parse_overrides(["data.missing.arrears=[-1]", "data.missing.Job title=n.d."]),
        overrides_of({"data": {"missing": {"arrears": [-1], "Job title": "n.d."}}}),
        [("data", "mine")],
        [("experiments", "mine")],
    ):
        assert make_job(composer, overrides).searches[0].data.missing == {"arrears": ["-1"], "Job title": ["n.d."]}


def test_a_columns_codes_add_to_those_of_every_column_and_stay_as_written():
    data = config_of("data.missing=[-9]", "data.missing.job=[no,01]").data
    assert (data.missing_in("job"), data.missing_in("age")) == (["-9", "no", "01"], ["-9"])
    assert config_of("data.missing={'*': [-9], job: [no, 01]}").data == data


def test_codes_by_column_can_be_swept():
    swept = sweep(["data.missing={a: [1,2]},{b: [3]}"], COMPOSER.options)
    assert swept == [[("data.missing", {"a": ["1", "2"]})], [("data.missing", {"b": ["3"]})]]
