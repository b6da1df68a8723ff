"""Files without a header, from statistics packages and in parts; formats that are not read; inputs past the limits."""

import datetime
import gzip
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from numpy.testing import assert_array_equal
from xlsxwriter import Workbook

from creditlab.config import Config, DataConfig
from creditlab.data.dataset import load_dataset
from creditlab.data.files import Request, read_file
from creditlab.errors import UserError
from helpers import loans, shared
from models_in_memory import RIDGE, model_of, predict

CLEAN = loans(120)


def read(path, target="default", **keys):
    return load_dataset(Config(data=DataConfig(path=path and str(path), target=target, **keys), folds=3))


def kinds(dataset):
    return {kind.name: kind.kind for kind in dataset.table.kinds}


@pytest.fixture(scope="module")
def clean_hash():
    return load_dataset(Config(data=DataConfig(target="default"), folds=3), CLEAN).data_hash


@pytest.mark.parametrize("target", ["6", "yes", "49.0", "default"])
def test_a_data_row_is_never_the_header(tmp_path, target):
    CLEAN.to_csv(tmp_path / "a.csv", index=False, header=False)
    with pytest.raises(UserError, match=r"Line 1 looks like data.*data\.header=false"):
        read(tmp_path / "a.csv", target)
    dataset = read(tmp_path / "a.csv", "6", header=False)
    assert (list(kinds(dataset)), len(dataset.table.y)) == (list("123456"), 120)


def test_a_label_is_not_taken_for_a_misspelt_target(tmp_path):
    CLEAN.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(UserError, match=r"Unknown column in data\.target 'yes'.*income"):
        read(tmp_path / "a.csv", "yes")


@pytest.mark.parametrize("names", [range(6), [2019, 2020, 2021, "home", "region", "default"]])
def test_a_header_may_hold_numbers(tmp_path, names):
    CLEAN.set_axis(names, axis=1).to_csv(tmp_path / "a.csv", index=False)
    assert len(read(tmp_path / "a.csv", str(names[-1])).table.y) == 120


def test_a_guessed_encoding_is_shown_even_with_a_refusal(tmp_path):
    CLEAN.rename(columns={"default": "是否违约"}).to_csv(tmp_path / "a.csv", index=False, encoding="gbk")
    with pytest.raises(UserError, match=r"as cp1252, which is a guess.*data\.encoding"):
        read(tmp_path / "a.csv", "是否违约")
    assert read(tmp_path / "a.csv", "是否违约", encoding="gbk").table.notes == []


HOMES = {1: "own", 2: "rent", 3: "family"}
CODED = CLEAN.assign(home=CLEAN["home"].map({label: code for code, label in HOMES.items()}))


def test_sas_transport_stata_and_spss(tmp_path, clean_hash):
    pyreadstat.write_xport(CLEAN, tmp_path / "a.xpt")
    pyreadstat.write_dta(CODED, tmp_path / "a.dta", variable_value_labels={"home": HOMES})
    pyreadstat.write_sav(CODED, tmp_path / "a.sav", variable_value_labels={"home": HOMES})
    singles = CLEAN.fillna({"region": ""}).astype({"debt": "float32"}).rename(columns={"default": "bad"})
    singles.to_stata(tmp_path / "old.dta", write_index=False)
    for name, target in (("a.dta", "default"), ("a.sav", "default"), ("old.dta", "bad")):
        assert read(tmp_path / name, target).data_hash == clean_hash, name
    assert read(tmp_path / "a.xpt").table.frame["debt"].tolist() == pytest.approx(CLEAN["debt"], rel=1e-14)


def test_missing_codes_are_no_amounts_and_codes_score_as_their_labels(tmp_path):
    n = np.arange(120)
    spss = CODED.assign(age=np.where(n % 5 == 0, 999, np.where(n % 5 == 1, 998, CODED["age"])))
    labels = {"home": HOMES, "age": {999: "refused"}}
    pyreadstat.write_sav(spss, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges={"age": [998, 999]})
    stata = CODED.assign(age=CODED["age"].astype(object).mask(n % 5 == 0, "a").mask(n % 5 == 1, "b"))
    pyreadstat.write_dta(stata, tmp_path / "a.dta", missing_user_values={"age": ["a", "b"]})
    assert read(tmp_path / "a.dta").train.columns[2].levels[1:] == [".a", ".b"]

    model, dataset = model_of(None, *RIDGE, f"data.path={tmp_path / 'a.sav'}")
    assert model.columns[2].levels[1:] == ["missing: 998", "missing: refused"]
    assert np.nanmax(dataset.train.coded[:, 1]) < 100
    predict(model, tmp_path / "a.sav", tmp_path / "out.parquet", strict=True)
    assert_array_equal(pd.read_parquet(tmp_path / "out.parquet")["probability"], model.predict(spss)["probability"])


WRITERS = {"xpt": pyreadstat.write_xport, "dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav}


def with_format(folder, extension, display_format, counts):
    path = folder / f"a.{extension}"
    WRITERS[extension](pd.DataFrame({"opened": counts, "n": 1.0}), path, variable_format={"opened": display_format})
    return path


# SAS and Stata count from 1 January 1960, so 1 January 2020 is day 60 * 365 + 15.
# SPSS counts seconds from 14 October 1582.
@pytest.mark.parametrize(
    ("extension", "display_format", "count", "expected"),
    [
        ("dta", "%tm", 722, "2020-03-01"),
        ("dta", "%tmMon_CCYY", -1, "1959-12-01"),
        ("dta", "%tq", 243, "2020-10-01"),
        ("dta", "%th", 121, "2020-07-01"),
        ("dta", "%tw", 60 * 52 + 5, "2020-02-05"),
        ("dta", "%tdDD/NN/CCYY", 21_915, "2020-01-01"),
        ("dta", "%tc", 21_915 * 86_400_000 + 1_500, "2020-01-01 00:00:01.500000"),
        ("dta", "%ty", 2020, "2020.0"),
        ("xpt", "MONYY7.", 21_915, "2020-01-01"),
        ("xpt", "YYQ6.", 21_915, "2020-01-01"),
        ("xpt", "DATE9.", 2_936_549, "9999-12-31"),
        ("xpt", "DTDATE9.", 21_915 * 86_400, "2020-01-01"),
        ("xpt", "DATETIME20.", 21_915 * 86_400 + 60, "2020-01-01 00:01:00"),
        ("xpt", "TIME8.", 3_600, "01:00:00"),
        ("xpt", "BEST12.", 21_915, "21915.0"),
        ("sav", "MOYR8", (datetime.date(2020, 1, 1) - datetime.date(1582, 10, 14)).total_seconds(), "2020-01-01"),
    ],
)
def test_a_count_with_a_date_format_is_a_date(tmp_path, extension, display_format, count, expected):
    cells = read_file(with_format(tmp_path, extension, display_format, [float(count), np.nan]), Request([]))["opened"]
    assert str(cells[0]) == expected
    assert pd.isna(cells[1])


def test_a_date_out_of_range_is_named(tmp_path):
    with pytest.raises(UserError, match="'opened' has a date format, but 99999999 in data row 2"):
        read_file(with_format(tmp_path, "xpt", "DATE9.", [1.0, 99_999_999.0]), Request([]))


def test_a_date_column_keeps_its_missing_codes(tmp_path):
    rows = pd.DataFrame({"opened": [722.0, "a"]})
    pyreadstat.write_dta(
        rows, tmp_path / "a.dta", variable_format={"opened": "%tm"}, missing_user_values={"opened": ["a"]}
    )
    assert read_file(tmp_path / "a.dta", Request([]))["opened"].tolist() == [datetime.date(2020, 3, 1), ".a"]


def test_a_model_that_reads_months_as_numbers_gets_numbers(tmp_path):
    path = with_format(tmp_path, "dta", "%tm", [722.0])
    assert read_file(path, Request(["opened"], scoring=True))["opened"].tolist() == [722]


@pytest.mark.parametrize("encoding", ["latin-1", "iso8859_15", "cp1252"])
def test_sas_takes_pythons_names_for_encodings(tmp_path, encoding):
    pyreadstat.write_xport(pd.DataFrame({"town": ["K#ln"]}), tmp_path / "a.xpt")
    (tmp_path / "a.xpt").write_bytes((tmp_path / "a.xpt").read_bytes().replace(b"K#ln", b"K\xf6ln"))
    assert read_file(tmp_path / "a.xpt", Request([], encoding=encoding))["town"].tolist() == ["Köln"]


@pytest.mark.parametrize("parts", [1, 2])
def test_a_far_date_of_spark_keeps_its_year(tmp_path, parts):
    never = datetime.datetime(9999, 12, 31)
    for part in range(parts):
        pq.write_table(
            pa.table({"closed": [never]}), tmp_path / f"{part}.parquet", use_deprecated_int96_timestamps=True
        )
    assert read_file(tmp_path, Request([]))["closed"].tolist() == [never] * parts


@pytest.mark.parametrize("named", [".", "book", "book/data"])
@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta Lake"),
        (".hoodie/hoodie.properties", "Hudi"),
        ("metadata/v1.metadata.json", "Iceberg"),
    ],
)
def test_a_table_with_a_log_of_deletions_is_refused(tmp_path, log, kind, named):
    for folder in ((tmp_path / "book" / log).parent, tmp_path / "book" / "data"):
        folder.mkdir(parents=True)
    (tmp_path / "book" / log).write_text("{}")
    CLEAN.to_parquet(tmp_path / "book" / "data" / "0.parquet")
    with pytest.raises(UserError, match=f"{kind} table, which include deleted"):
        read_file(tmp_path / named, Request([]))


def test_a_folder_of_parquet_parts(tmp_path):
    CLEAN.assign(branch=np.where(np.arange(120) < 50, "007", "012")).to_parquet(
        tmp_path / "book", partition_cols=["branch"]
    )
    (tmp_path / "book" / "_SUCCESS").touch()
    frame = read_file(tmp_path / "book", Request([]))
    pd.testing.assert_frame_equal(frame[CLEAN.columns], CLEAN)
    assert frame["branch"].value_counts().to_dict() == {"007": 50, "012": 70}

    CLEAN.drop(columns="age").to_parquet(tmp_path / "book" / "branch=007" / "late.parquet")
    with pytest.raises(UserError, match="differ in the columns age"):
        read(tmp_path / "book")


def test_parquets_own_types(tmp_path, monkeypatch):
    n = np.arange(120)
    typed = {
        "tenure": pd.to_timedelta(n * 36, "h"),
        "branch": pd.Categorical(n // 40),
        "debt": np.float32(CLEAN["debt"]),
    }
    CLEAN.assign(**typed, period=pd.period_range("2015-01", periods=120, freq="M")).to_parquet(tmp_path / "a.parquet")
    monkeypatch.setattr("creditlab.data.files.parquet.CHUNK_CELLS", 300)
    dataset = read(tmp_path / "a.parquet")
    assert kinds(dataset).items() >= {"tenure": "number", "branch": "nominal", "period": "date"}.items()
    assert_array_equal(dataset.train.coded[:, 2], CLEAN["debt"].iloc[dataset.train_rows])
    assert_array_equal(dataset.train.coded[:, 5], 1.5 * dataset.train_rows)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (gzip.compress(b"X\n\x00\x00\x00\x03\x00\x04\x03\x01"), "an R data file"),
        (gzip.compress(b"RDX3\nX\n"), "an R data file"),
        (b"SQLite format 3\x00", "an SQLite database.*data=sql"),
        (pickle.dumps([1]), "a Python pickle"),
        (b'[{"a": 1, "default": 0}]', "JSON"),
        (b"$FL2 cut off", "sav file cannot be read"),
    ],
    ids=range(6),
)
def test_a_known_format_is_named(tmp_path, content, says):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(UserError, match=says):
        read(tmp_path / "a")


def repeated_text(path):
    texts = pa.DictionaryArray.from_arrays(np.zeros(400_000, np.int32), ["x" * 20_000])
    pq.write_table(pa.table({"a": texts}), path, store_schema=False)


def far_cell(path, cell):
    with Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "default"])
        sheet.write(cell, "oops")


PAST_THE_LIMITS = {
    "bytes of data": repeated_text,
    "bytes in one line": lambda path: path.write_bytes(gzip.compress(b"a," * 10**7) * 10),
    "2,000 columns, which": lambda path: path.write_bytes(b"a,default" + b",b" * 10**6 + b"\n" + b"1," * 10**6),
    "5,000,000 rows": lambda path: path.write_bytes(b"a,default\r" + b"1,0\r" * 5_000_001),
    "XFD1048576": lambda path: far_cell(path, "XFD1048576"),
    "ZZ900000": lambda path: far_cell(path, "ZZ900000"),
}
READ_UNDER_A_CAP = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))
from creditlab.data.files import Request, read_file
from creditlab.errors import UserError
for name in sys.argv[1:]:
    try:
        read_file(Path(name), Request(["default"]))
    except UserError as error:
        print(error)
"""


@pytest.mark.slow
def test_inputs_past_the_limits_are_refused_within_2_gb(tmp_path):
    paths = [tmp_path / str(n) for n in range(len(PAST_THE_LIMITS))]
    for path, write in zip(paths, PAST_THE_LIMITS.values(), strict=True):
        write(path)
    done = subprocess.run([sys.executable, "-c", READ_UNDER_A_CAP, *paths], capture_output=True, text=True, check=True)
    for says, refusal in zip(PAST_THE_LIMITS, done.stdout.splitlines(), strict=True):
        assert says in refusal


def test_germans_hash_is_that_of_the_first_release():
    assert read(None, "class", builtin="german").data_hash.startswith("e861572d")


@pytest.mark.parametrize(
    ("name", "target", "keys", "rows", "positives", "expected"),
    [
        ("accepts.sas7bdat", "bad_ind", {}, 5_845, 1_197, {"account_number": "identifier", "purpose": "nominal"}),
        ("accepts.csv", "bad", {}, 5_837, 1_196, {"app_id": "identifier", "bureau_score": "number"}),
        ("bankloan.sav", "default", {}, 700, 183, {"ed": "nominal", "income": "number"}),
        ("loanapp.dta", "reject", {}, 1_989, 244, {"msa": "constant", "loanamt": "number"}),
        ("simudata_gbk.csv", "是否按期还款", {"encoding": "gbk"}, 1_000, 333, {"收入": "number"}),
        ("australian.dat", "15", {"header": False}, 690, 306, {"1": "number", "14": "number"}),
    ],
)
def test_published_files(name, target, keys, rows, positives, expected):
    dataset = read(shared(f"as_published/{name}"), target, **keys)
    assert (len(dataset.table.y), dataset.table.y.sum()) == (rows, positives)
    assert kinds(dataset).items() >= expected.items()
