"""Text in UTF-8, UTF-16 and Windows-1252 is read as it was written, however little of it is not ASCII."""

import pytest

from creditlab.data.files import Request, read_file
from creditlab.errors import UserError

BOM = "\N{BYTE ORDER MARK}"
FORMS = [("", "utf-8"), (BOM, "utf-8"), (BOM, "utf-16-le"), (BOM, "utf-16-be"), ("", "cp1252")]
WORDS = ["é", "€", "£100", "€5", "n°", "ÅÄÖ", "Müller", "São Paulo", "½"]


def names_in(path, **keys):
    request = Request(["default"], **keys)
    frame = read_file(path, request)
    assert list(frame.columns) == ["default", "name"]
    return frame["name"].tolist(), request.notes


def write(path, names, mark, encoding, line_end="\n"):
    lines = ["default,name", *(f"1,{name}" for name in names), ""]
    path.write_bytes((mark + line_end.join(lines)).encode(encoding))
    return path


@pytest.mark.parametrize(("mark", "encoding"), FORMS)
def test_one_unusual_character_is_enough_and_many_are_not_too_many(tmp_path, mark, encoding):
    for word in WORDS:
        for names in ([word], [word] * 300, ["Smith"] * 1_000 + [word]):
            found, notes = names_in(write(tmp_path / "a.csv", names, mark, encoding))
            assert found == names
            assert len(notes) == (encoding != "utf-8")


@pytest.mark.parametrize("line_end", ["\n", "\r"])
@pytest.mark.parametrize(("mark", "encoding"), FORMS[:4])
def test_the_sample_of_a_large_file_splits_no_character(tmp_path, monkeypatch, mark, encoding, line_end):
    path = write(tmp_path / "a.csv", ["é"] * 100, mark, encoding, line_end)
    for size in range(100, 112):
        monkeypatch.setattr("creditlab.data.files.text._SAMPLE_BYTES", size)
        assert names_in(path)[0] == ["é"] * 100


@pytest.mark.parametrize(("word", "encoding"), [("Москва", "cp1251"), ("北京", "gbk"), ("café", "utf-16-be")])
def test_any_other_encoding_can_be_named(tmp_path, word, encoding):
    assert names_in(write(tmp_path / "a.csv", [word], "", encoding), encoding=encoding) == ([word], [])


def test_bytes_that_fit_no_encoding_and_an_unknown_name_are_refused(tmp_path):
    path = write(tmp_path / "a.csv", ["Müller"], "", "cp850")  # its ü is not a character in Windows-1252
    for keys in ({}, {"encoding": "utf-8"}, {"encoding": "klingon"}):
        with pytest.raises(UserError, match=r"data\.encoding"):
            names_in(path, **keys)
