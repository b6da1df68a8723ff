"""Whole chunks through Arrow give what the line-by-line reader gives."""

import numpy as np
import pytest

from creditlab.data.files import Request, delimited, read_file
from creditlab.data.files.grid import Layout
from creditlab.data.files.regular_lines import read_regular
from creditlab.errors import UserError

ODD_LINES = [
    "",
    ",,",
    "\t,\N{NO-BREAK SPACE},",
    "id,home,note",
    " 7,own,x",
    '7, "own, outright",x',
    '7,"two\nlines",x',
    '7,own,"two\nlines"',
    '7,"said ""no""",5" wide',
    '7,"a"b"c",""',
    "7,own",
    "7,own,x,",
    "7,own,x,y",
    '7,own,"never closed',
    "\N{BYTE ORDER MARK}7,own,x",
    ",NA,null",
    "007,é\0,1e5",
]


def outcome(path):
    request = Request(["home"])
    try:
        frame = read_file(path, request)
    except UserError as error:
        return str(error)
    return frame.to_dict("list"), frame.dtypes.tolist(), request.notes


@pytest.mark.parametrize("odd", ODD_LINES)
def test_an_odd_line_is_read_alike_wherever_it_falls_in_a_chunk(odd, tmp_path, monkeypatch):
    monkeypatch.setattr("creditlab.data.files.grid.CHUNK_CELLS", 3 * 60)
    path = tmp_path / "rows.csv"
    for position, ending, encoding in [(120, "\n", "utf-8"), (150, "\r", "utf-16"), (179, "\r\n", "utf-8-sig")]:
        lines = [f'{row},"own",n{row}' for row in range(250)]
        lines.insert(position, odd)
        path.write_bytes(ending.join(["Loans", "id,home,note", *lines]).encode(encoding))
        quick = outcome(path)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "read_regular", lambda *_: None)
            assert quick == outcome(path)


def test_a_refusal_names_the_line_after_regular_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr("creditlab.data.files.grid.CHUNK_CELLS", 3 * 60)
    (tmp_path / "rows.csv").write_text("Loans\nid,home,note\n" + "1,own,x\n" * 200 + "2,own\n")
    assert outcome(tmp_path / "rows.csv").startswith("Line 203 has 2 fields")


def test_random_lines_are_read_alike_or_left_alone():
    rng = np.random.default_rng(0)
    layout = Layout(["a", "b"], ["a", "b"], [])
    taken = 0
    for _ in range(1_500):
        cells = [
            "".join(rng.choice(list('ab" \n,'), rng.integers(4), p=[0.3, 0.3, 0.25, 0.05, 0.05, 0.05]))
            for _ in range(4)
        ]
        lines = "{},{}\n{},{}\n".format(*cells).splitlines(keepends=True)
        if (frame := read_regular(lines, ",", layout)) is not None:
            taken += 1
            assert frame.to_numpy().tolist() == [row for _, row in delimited._rows(lines, ",")], lines
    assert taken > 200
