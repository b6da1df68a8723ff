"""An object on each line."""

import pytest

from creditlab.data.files import Request, read_file
from creditlab.errors import UserError


def test_keys_may_come_and_go_and_the_last_line_may_be_unfinished(tmp_path):
    path = tmp_path / "log"
    path.write_text('{"age": 30, "home": "007"}\n\n{"home": null, "debt": 1.125}\n{"age": 4')
    request = Request(["age"])
    assert read_file(path, request).to_dict("list") == {"age": [30, None], "home": ["007", None], "debt": [None, 1.125]}
    assert request.notes == ["Skipped the last line (4), which is incomplete."]


def test_a_broken_line_is_named(tmp_path):
    (tmp_path / "log").write_text('{"age": 30}\n{"age": 4{"age": 50}\n')
    with pytest.raises(UserError, match="Line 2 is not a JSON object"):
        read_file(tmp_path / "log", Request(["age"]))


def test_spellings_of_a_key_are_one_column_unless_a_line_has_two(tmp_path):
    (tmp_path / "log").write_text('{"age": 30, "id": 1, "ID": 2}\n{" AGE": 40, "id ": 3}\n')
    assert read_file(tmp_path / "log", Request(["age"])).to_dict("list") == {
        "age": [30, 40],
        "id": [1, 3],
        "ID": [2, None],
    }


def test_half_a_character_in_an_earlier_log_is_replaced(tmp_path):
    (tmp_path / "log").write_text(r'{"\ud800": "a\uDC00", "face": "\ud83d\ude00"}' + "\n")
    assert read_file(tmp_path / "log", Request([])).to_dict("list") == {"\ufffd": ["a\ufffd"], "face": ["\U0001f600"]}


def test_a_long_line_of_other_json_is_still_named_as_such(tmp_path):
    (tmp_path / "rows").write_text('{"rows": [' + "1, " * 10**5 + "1]}")
    with pytest.raises(UserError, match="is JSON"):
        read_file(tmp_path / "rows", Request([]))
