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
