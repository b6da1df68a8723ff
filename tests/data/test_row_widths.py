"""An extra field is dropped only where it cannot be part of a value."""

import pytest

from creditlab.data.files import Request, read_file
from creditlab.errors import UserError

HEADER = "income,home,note"


def read(folder, *lines):
    (folder / "rows.csv").write_text("\n".join(lines) + "\n")
    return read_file(folder / "rows.csv", Request(["home"]))


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, "15000,own,,", "900,rent,x,"],
        [HEADER + ",,", "15000,own,,,", "900,rent,x,,"],
        [HEADER + ",", "15000,own,", "900,rent,x"],
        ["income\thome\tnote", "15000\town\t\t\t", "900\trent\tx"],
        ['"income","home","note"', '"1",15000,"own",""', '"2",900,"rent","x"'],
        ["income home note", 'a 15000 own ""', "b 900 rent x"],
    ],
    ids=["rows end in a comma", "all lines do", "the header does", "stray tabs", "R with commas", "R with spaces"],
)
def test_harmless_extra_fields(tmp_path, lines):
    assert read(tmp_path, *lines)[HEADER.split(",")].to_numpy().tolist() == [["15000", "own", ""], ["900", "rent", "x"]]


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        (["15,000,own,x", "16,500,rent,y"], "Line 2 has 4 fields where the header has 3"),
        (["15000,own,Smith, J", "900,rent,Jones, K"], "Line 2 has 4 fields"),
        (["900,rent,x", "15,000,own,"], "Line 3 has 4 fields"),
        (["15,250,own,"], "Line 2 has 4 fields"),
        ([f"{15 + n},{17 * n:03},own," for n in range(50)], "Line 2 has 4 fields"),
        (["900,rent,x,", "15,000,own,,"], "Line 3 has 5 fields where other rows have 4"),
        ([*["900,rent,x,"] * 200, "own,x,"], "Line 202 has 3 fields where other rows have 4"),
    ],
    ids=["every amount", "every name", "blank last", "alone", "all blank last", "among commas", "short among commas"],
)
def test_a_row_whose_values_may_have_moved_is_refused(tmp_path, rows, says):
    with pytest.raises(UserError, match=says):
        read(tmp_path, HEADER, *rows)


def test_quoted_ids_before_split_amounts_are_not_taken_for_row_names(tmp_path):
    with pytest.raises(UserError, match="Line 2 has 4 fields"):
        read(tmp_path, '"id","income","home"', '"a",15,000,"own"', '"b",16,500,"rent"')


def test_an_age_beside_a_score_is_not_taken_for_one_amount(tmp_path):
    rows = read(tmp_path, "age,score,home", *(f"{20 + n},{600 + n},own," for n in range(50)))
    assert rows.iloc[0].tolist() == ["20", "600", "own"]
