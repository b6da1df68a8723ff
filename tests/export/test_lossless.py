"""The user's own columns come out as they went in, or the command refuses."""

import datetime
import os
import subprocess
import sys
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from creditlab.errors import UserError
from creditlab.export.files import TABLE_WRITERS, atomic_write, check_destination
from creditlab.export.parts import clear_abandoned
from helpers import loans
from models_in_memory import RIDGE, model_of, predict

LONG = 1_234_567_890_123_456_789
MOMENT = datetime.datetime(2024, 3, 1, 12, 30)
OWN = {
    "id": pa.array([None, LONG, LONG + 1]),
    "small": pa.array([1, None, 3], pa.int16()),
    "price": pa.array([Decimal("1.10"), None, Decimal("12345678901234567.89")]),
    "ratio": pa.array([0.1 + 0.2, None, 1e300]),
    "raw": pa.array([b"\xff\x00", None, b"a"]),
    "history": pa.array([[LONG, None], None, []]),
    "address": pa.array([{"town": "Åre"}, None, {"town": None}]),
    "paid": pa.array([True, None, False]),
    "day": pa.array([MOMENT.date(), None, datetime.date(1899, 1, 1)]),
    "moment": pa.array([MOMENT, None, MOMENT]),
    "zoned": pa.array([MOMENT, None, MOMENT], pa.timestamp("us", "+02:00")),
    "note": pa.array(["<r>&</r>", None, "=1+1"]),
    "grade": pa.array(["A", None, "B"]).dictionary_encode(),
}


@pytest.fixture(scope="module")
def model():
    return model_of(loans(), *RIDGE)[0]


@pytest.fixture
def source(tmp_path):
    pq.write_table(pa.table({**loans(3).to_dict("list"), **OWN}), tmp_path / "new.parquet")
    return tmp_path / "new.parquet"


@pytest.mark.parametrize("cells_at_once", [1, 1_000])
def test_parquet_keeps_every_type(model, source, tmp_path, monkeypatch, cells_at_once):
    monkeypatch.setattr("creditlab.data.files.parquet.CHUNK_CELLS", cells_at_once)
    predict(model, source, tmp_path / "out.parquet")
    before, after = pq.read_table(source), pq.read_table(tmp_path / "out.parquet")
    for name in OWN:
        assert after[name].to_pylist() == before[name].to_pylist()
        assert after[name].type == before[name].type or name == "grade"
    assert pd.read_parquet(tmp_path / "out.parquet")["id"][2] == LONG + 1


def test_a_workbook_keeps_every_digit(model, source, tmp_path):
    predict(model, source, tmp_path / "out.xlsx")
    names, *rows = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    cells = dict(zip(names, zip(*rows, strict=True), strict=True))
    assert cells["id"] == ("", str(LONG), str(LONG + 1))
    assert cells["small"] == (1, "", 3)
    assert cells["price"] == (1.1, "", "12345678901234567.89")
    assert cells["ratio"] == (0.1 + 0.2, "", 1e300)
    assert cells["raw"] == ("\\xff00", "", "\\x61")
    assert cells["history"] == (f"[{LONG}, null]", "", "[]")
    assert cells["day"] == (MOMENT.date(), "", "1899-01-01")
    assert cells["moment"][0] == MOMENT
    assert cells["zoned"][0] == "2024-03-01 14:30:00+02:00"
    assert cells["note"] == ("<r>&</r>", "", "=1+1")
    assert all(0 < probability < 1 for probability in cells["probability"])


def test_csv_keeps_every_digit(model, source, tmp_path):
    predict(model, source, tmp_path / "out.csv")
    cells = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False).to_dict("list")
    assert cells["id"] == ["", str(LONG), str(LONG + 1)]
    assert cells["price"] == ["1.10", "", "12345678901234567.89"]
    assert cells["history"] == [f"[{LONG}, null]", "", "[]"]
    assert cells["address"][0] == '{"town": "Åre"}'
    assert cells["raw"][0] == "\\xff00"


def test_a_text_too_long_for_a_cell_is_refused(model, tmp_path):
    with pytest.raises(UserError, match="data row 2, 'note' has 40,000 characters"):
        predict(model, loans(3).assign(note=["", "x" * 40_000, ""]), tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("first", "second", "written"),
    [
        ([None], [Decimal("1.5")], [None, Decimal("1.5")]),
        ([Decimal("1.5")], [Decimal("100.25")], [Decimal("1.5"), Decimal("100.25")]),
        ([""], [2, ""], [None, 2, None]),
        ([1], [2.5], [1.0, 2.5]),
        ([LONG], [2.5], [str(LONG), "2.5"]),
        ([1], ["refused"], ["1", "refused"]),
        ([MOMENT.date()], [MOMENT], [datetime.datetime(2024, 3, 1), MOMENT]),
    ],
)
def test_a_later_chunk_may_widen_a_columns_type(tmp_path, first, second, written):
    chunks = [pd.DataFrame({"a": cells}, dtype=object) for cells in (first, second)]
    TABLE_WRITERS[".parquet"](tmp_path / "out.parquet", chunks)
    assert pq.read_table(tmp_path / "out.parquet")["a"].to_pylist() == written


def test_a_replaced_file_keeps_its_permissions_and_a_link_is_followed(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    real, link = tmp_path / "elsewhere" / "scores", tmp_path / "out.csv"
    link.symlink_to(real)
    with atomic_write(link) as draft:
        draft.write_text("a\n1\n")
    real.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(real, 1234, 5678)
    os.utime(real, (0, 0))
    before = real.stat()
    with atomic_write(link) as draft:
        draft.write_text("a\n2\n")
    after = real.stat()
    assert (link.readlink(), real.read_text()) == (real, "a\n2\n")
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert after.st_mtime > 0


def test_only_a_regular_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "piped.csv").symlink_to("pipe")
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    for name in ("piped.csv", "loop.csv"):
        with pytest.raises(UserError, match="not a regular file"):
            check_destination(tmp_path / name, TABLE_WRITERS)


WITH_LITTLE_ROOM = """
import gc, pathlib, resource, pandas as pd, xlsxwriter
from creditlab import CreditlabError
from creditlab.export.files import TABLE_WRITERS, atomic_write
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for name, rows in [("out.xlsx", 1), ("out.xlsx", 5000), ("out.csv", 5000), ("out.parquet", 5000)]:
    try:
        with atomic_write(pathlib.Path(name)) as draft:
            TABLE_WRITERS[draft.suffix](draft, [pd.DataFrame({"a": range(rows)})])
    except CreditlabError as error:
        print(error)
    gc.collect()
"""


@pytest.mark.slow
def test_a_disk_without_room_gets_a_message_and_keeps_the_earlier_file(tmp_path):
    (tmp_path / "out.xlsx").write_text("earlier")
    done = subprocess.run([sys.executable, "-Bc", WITH_LITTLE_ROOM], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stderr, done.stdout.count("Free some space")) == ("", 4)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.xlsx": "earlier"}


def test_an_output_that_cannot_be_written_is_named_at_once(tmp_path):
    with pytest.raises(UserError, match="cannot be written: File name too long"):
        check_destination(tmp_path / f"{'x' * 300}.csv", TABLE_WRITERS)


KILLED_WHILE_WRITING = """
import os, pathlib, signal
from creditlab.export.parts import part_folder
with part_folder(pathlib.Path("out")) as folder:
    (folder / "draft.csv").write_text("a customer")
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_killed_commands_part_is_cleared_and_a_running_ones_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], check=False)
    assert len(list(tmp_path.rglob("draft.csv"))) == 1
    with atomic_write(tmp_path / "out" / "kept.csv") as draft:
        draft.write_text("still being written")
        clear_abandoned(tmp_path)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["kept.csv", "out"]
