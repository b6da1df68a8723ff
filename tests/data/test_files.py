"""A file as people really save it gives the table that a clean one gives."""

import csv
import gzip
import io
import zipfile
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from creditlab.data.dataset import load_dataset
from creditlab.data.files import Request, read_chunks, read_file
from creditlab.data.schema.dates import read_dates
from creditlab.data.sources import limits
from creditlab.errors import UserError
from creditlab.scoring.columns import read_columns
from helpers import config_of, dataset_of, loans, shared

CLEAN = loans(120).round(2).rename(columns={"income": "rendimento, líquido", "region": "região"})


def read(path, *words, target="default"):
    return load_dataset(config_of("data=file", f"data.path={path}", f"data.target={target}", "folds=3", *words))


@cache
def clean_dataset():
    return dataset_of(CLEAN, "folds=3")


def assert_same(dataset):
    clean = clean_dataset()
    assert [column.name for column in dataset.train.columns] == list(CLEAN.columns[:-1])
    assert_array_equal(dataset.train.coded, clean.train.coded)
    assert dataset.data_hash == clean.data_hash


@st.composite
def dressed_rows(draw, decimal):
    """`CLEAN` as rows of text."""
    thousands = draw(st.sampled_from(["", " ", "'", ".,"[decimal == "."]]))
    money, percent = draw(st.sampled_from(["{}", "${}", "{} €", "R$ {}"])), draw(st.sampled_from(["{}", "{}%", "{} %"]))
    missing, pad, shout = (
        draw(st.sampled_from(["", "NA", "n/a", "?", "NULL", "#N/A", " "])),
        draw(st.sampled_from(["", " "])),
        draw(st.booleans()),
    )

    def text(name, value, row):
        if pd.isna(value):
            return missing
        if isinstance(value, str):
            return pad + (value.upper() if shout and row % 5 == 0 else value) + pad
        number = f"{value:,.2f}".translate({ord(","): thousands, ord("."): decimal})
        return {"debt": percent, "age": f"{value:.0f}"}.get(name, money).format(number)

    rows = [[pad + name for name in CLEAN.columns]]
    rows += [[text(name, value, i) for name, value in row.items()] for i, row in CLEAN.iterrows()]
    if draw(st.booleans()):
        rows = [[str(i - 1) if i else "", *row] for i, row in enumerate(rows)]
    width = len(rows[0])
    for at in draw(st.lists(st.integers(1, 120), max_size=2)):
        rows.insert(at, draw(st.sampled_from([[], [""] * width])))
    title = ["Loan book, 2024"]
    return (
        draw(st.sampled_from([[], [title], [title + [""] * (width - 1), []], [[f"X{j}" for j in range(width)]]])) + rows
    )


@pytest.mark.slow
@settings(max_examples=120)
@given(st.data())
def test_text_in_many_forms(tmp_path_factory, data):
    def pick(*options):
        return data.draw(st.sampled_from(options))

    text, separator = io.StringIO(), pick(*",;\t| ")
    # Between spaces, only quotes can show an empty cell.
    quoting = csv.QUOTE_ALL if separator == " " else pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    writer = csv.writer(text, delimiter=separator, lineterminator=pick("\n", "\r\n", "\r"), quoting=quoting)
    writer.writerows(data.draw(dressed_rows(pick(".", ","))))
    content, path = (
        text.getvalue().encode(pick("utf-8", "utf-8-sig", "cp1252", "utf-16")),
        tmp_path_factory.mktemp("form") / pick("a.csv", "a.dat"),
    )
    if (packing := pick("none", "gzip", "zip")) == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("README.txt", "about")
            archive.writestr("export/loans.csv", content)
    else:
        path.write_bytes(gzip.compress(content) if packing == "gzip" else content)
    assert_same(read(path))


def write_workbook(path, sheets):
    if path.suffix == ".xls":
        import xlwt

        book = xlwt.Workbook()
        add, close = book.add_sheet, partial(book.save, path)
    else:
        import xlsxwriter

        book = xlsxwriter.Workbook(path)
        add, close = book.add_worksheet, book.close
    for name, rows in sheets.items():
        sheet = add(name)
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                if not pd.isna(cell):
                    sheet.write(i, j, cell)
    close()


TYPED_ROWS = [list(CLEAN.columns), *CLEAN.to_numpy().tolist()]


@pytest.mark.slow
@settings(max_examples=15)
@given(st.sampled_from(["a.xlsx", "a.xls"]), st.one_of(st.just(TYPED_ROWS), dressed_rows(".")))
def test_workbooks_whose_first_sheet_is_a_description(tmp_path_factory, name, rows):
    about = [["No.", "Column", "Meaning"], *([n, name, "text"] for n, name in enumerate(CLEAN.columns[::-1]))]
    write_workbook(path := tmp_path_factory.mktemp("book") / name, {"About": about, "Data": rows})
    assert_same(read(path))


def test_parquet_and_arff(tmp_path):
    import arff

    CLEAN.to_parquet(tmp_path / "a.parquet")
    assert_same(read(tmp_path / "a.parquet"))
    attributes = [
        (name, "NUMERIC" if cells.dtype.kind == "f" else sorted(cells.dropna().unique()))
        for name, cells in CLEAN.items()
    ]
    rows = CLEAN.astype(object).where(CLEAN.notna(), None).to_numpy().tolist()
    (tmp_path / "a.arff").write_text(
        arff.dumps({"description": "loans", "relation": "r", "attributes": attributes, "data": rows}), "utf-8"
    )
    assert_same(read(tmp_path / "a.arff"))


class TestDoubtIsNeverGuessed:
    def test_a_comma_before_three_digits(self, tmp_path):
        pd.DataFrame({"a": [f"1,{200 + i}" for i in range(120)], "default": CLEAN["default"]}).to_csv(
            path := tmp_path / "a.csv", index=False
        )
        with pytest.raises(UserError, match=r"'1,2\d\d'.*data.decimal"):
            read(path)
        assert (
            read(path, "data.decimal=,", "data.numeric=a").train.coded.max()
            < 2
            < read(path, "data.decimal=.", "data.numeric=a").train.coded.min()
        )

    def test_day_or_month_first(self):
        cells = pd.Series(["01/02/2020", "02/01/2020"], name="opened")
        with pytest.raises(UserError, match=r"data\.day_first"):
            read_dates(cells, None)
        assert np.diff(read_dates(cells, True)) < 0 < np.diff(read_dates(cells, False))
        assert (np.diff(read_dates(pd.Series(["Dec-14", "Sep-2015", "2015-10-02", "3 Nov 2015"]), None)) > 0).all()

    def test_two_sheets_with_the_target(self, tmp_path):
        write_workbook(path := tmp_path / "a.xlsx", {"2023": TYPED_ROWS[:50], "2024": TYPED_ROWS})
        with pytest.raises(UserError, match=r"2023, 2024.*data\.sheet"):
            read(path)
        assert_same(read(path, "data.sheet=2024"))

    def test_few_numbers_as_the_target(self):
        with pytest.raises(UserError, match=r"data\.task=multiclass or data\.task=regression"):
            dataset_of(CLEAN.assign(default=np.arange(120) % 4))


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("1,2", "Line 31 has 2 fields"),
        ("1,2,3,4,5,6,7", "Line 31 has 7 fields"),
        ('1,2,3,"own,x,no', "Line 31 opens a quote"),
    ],
)
def test_a_broken_row_gets_its_line_number(tmp_path, line, says):
    lines = CLEAN.to_csv(index=False).splitlines()
    (path := tmp_path / "a.csv").write_text("\n".join([*lines[:30], line, *lines[30:]]), "utf-8")
    with pytest.raises(UserError, match=says):
        read(path)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"a,default\n",
        b"PAR1junk",
        b"PK\x03\x04junk",
        b"\x1f\x8bjunk",
        b"\xd0\xcf\x11\xe0junk",
        bytes(range(256)) * 9,
        b"@relation r\n@data\n1",
    ],
)
def test_what_is_no_table_gets_a_message(tmp_path, content):
    (path := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(UserError):
        read(path)


@pytest.mark.parametrize(
    ("limit", "value", "says"), [("MAX_BYTES", 3000, "bytes"), ("MAX_ROWS", 100, "rows"), ("MAX_COLUMNS", 5, "columns")]
)
def test_limits_count_what_is_unpacked(tmp_path, monkeypatch, limit, value, says):
    CLEAN.to_csv(path := tmp_path / "a.csv.gz", index=False)
    assert path.stat().st_size < 3000
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UserError, match=f"more than {value:,} {says}"):
        read(path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target", "rows", "columns", "positives"),
    [
        ("taiwan_default.xlsx", "default payment next month", 30_000, 23, 6_636),
        ("credit-g.arff", "class", 1_000, 20, 300),
        ("bankloan_pt_latin1.csv", "Incumprimento", None, 8, None),
        ("hmeq.csv", "BAD", 5_960, 12, 1_189),
        ("Telco-Customer-Churn.csv", "Churn", 7_043, 19, 1_869),
    ],
)
def test_published_files(name, target, rows, columns, positives):
    dataset = read(shared(f"as_published/{name}"), target=target)
    assert len(dataset.train.columns) == columns
    if rows:
        assert (len(dataset.table.y), dataset.table.y.sum()) == (rows, positives)
    else:
        assert read_columns(dataset.train.columns, dataset.table.frame)[0][0].tolist() == [
            41,
            3,
            18,
            7,
            176,
            10.3,
            11.36,
            5.01,
        ]
        assert dataset.train.columns[1].name == "educação"


def test_the_users_csv_field_limit_is_left_as_it_was(tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text(f"note,default\n{'x' * 5_000},yes\n")
    before = csv.field_size_limit(1_000)
    try:
        chunks = read_chunks(path, Request(["default"]))
        assert len(next(chunks)["note"][0]) == 5_000
        assert csv.field_size_limit() == 1_000

        path.write_text('note,default\na,no\n"b,yes\n')
        with pytest.raises(UserError, match="opens a quote"):
            read_file(path, Request(["default"], separator=","))
        assert csv.field_size_limit() == 1_000
    finally:
        csv.field_size_limit(before)
