"""How an exported query reads cells that a table holds as text or as numbers, in real engines."""

from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

from creditlab.errors import Refused
from creditlab.export.model_export.describe import describe
from creditlab.export.model_export.sql import QueryForm, write_points_query, write_query
from creditlab.export.model_export.synthetic_rows import checks_file
from creditlab.export.sql.dialects import DIALECTS
from creditlab.verbs.export.verification import verify_query
from exported_models import assert_same, in_duckdb, in_server, in_sqlite, prove, read_checks
from models_in_memory import RIDGE
from servers import mariadb, postgres  # noqa: F401
from stored import stored_fit

JOBS = ["İşçi", "işçi", "ΜΙΣΘΩΤΟΣ", "São Paulo", "Sao Paulo", "Straße", "Съешь ещё этих мягких французских булок"]
# What each text means, worked out by hand.
MEANINGS = {
    "used": {"83.70%": 83.7, "-4%": -4, " 5 %": 5, "83.7": 83.7, "N/A": None, "": None, "-999%": None, "1e-05": 1e-5},
    "amount": {"$1,200": 1200, "-$1,234,567.50": -1234567.5, "($12)": -12, "1,20,000": 120000, "0,123": 0.123},
    "rent": {
        "1.234": 1234,
        "-1.234": -1234,
        "1.234,5 €": 1234.5,
        "1 234,5 €": 1234.5,
        "1,5": 1.5,
        "1234.567": 1234.567,
    },
}
UNREADABLE = ["see notes", "nan%", "12 months", "$1,2345,678", "5%5", "--5", "0x10", "1_000", "2020-01-01"]
SERVERS = {"postgres": "postgres", "mysql": "mariadb"}
ENGINES = ["sqlite", "duckdb", *(pytest.param(name, marks=pytest.mark.team) for name in SERVERS)]


@cache
def numbers():
    rng = np.random.default_rng(0)
    sizes = {"used": 100, "amount": 5000, "rent": 3000}
    return pd.DataFrame({name: rng.uniform(0, size, 600).round(2) for name, size in sizes.items()})


@cache
def as_written():
    """Numbers as a lender's file has them, and categories in several scripts."""
    rng, values = np.random.default_rng(1), numbers()
    european = str.maketrans(",.", ".,")
    frame = pd.DataFrame(
        {
            "used": values["used"].map("{:.2f}%".format),
            "amount": values["amount"].map(lambda x: f"${x:,.2f}" if x > 300 else f"(${x:,.2f})"),
            "rent": values["rent"].map(lambda x: f"{x:,.2f} €".translate(european if x < 2800 else {44: " ", 46: ","})),
            "job": rng.choice(JOBS, len(values)),
            "branch": rng.choice(["1", "2", "0.5", "00012"], len(values)),
        }
    )
    risk = (values / values.max()).sum(axis=1) + frame["job"].map(JOBS.index) / 4 + (frame["branch"] == "1")
    return frame.assign(default=(2 * risk + rng.logistic(size=len(frame)) > 5.5).astype(int))


@cache
def model(name="elastic_net"):
    words = RIDGE[1:] if name == "elastic_net" else ()
    return stored_fit(as_written(), name, *words, "data.nominal=[branch]", "data.missing=[-999]")


@cache
def description(name="elastic_net"):
    return describe(model(name), rows=as_written())


@cache
def query(dialect):
    return write_query(description(), QueryForm(dialect), "")


def rows_with(**cells):
    """Rows of the file, in which each named column goes through the given cells in turn."""
    rows = as_written().head(90)
    return rows.assign(**{name: np.resize(np.array(list(own), object), len(rows)) for name, own in cells.items()})


@pytest.fixture(params=ENGINES)
def dialect(request):
    return request.param


@pytest.fixture
def run(dialect, request):
    if dialect in SERVERS:
        return partial(in_server, request.getfixturevalue(SERVERS[dialect]))
    return {"sqlite": in_sqlite, "duckdb": in_duckdb}[dialect]


def test_numbers_held_as_text_are_read_for_what_they_mean(dialect, run):
    rows = rows_with(**MEANINGS)
    actual = run(query(dialect).text, rows)
    for name, meanings in MEANINGS.items():
        np.testing.assert_array_equal(actual[f"cl_in_{name}"].astype(float), rows[name].map(meanings).astype(float))
    assert_same(actual, model().predict(rows))


def test_the_same_query_reads_them_held_as_numbers(dialect, run):
    rows = rows_with(
        used=[83.7, -999, 1e-5, None], amount=[1200, -12.5], rent=[1.234, -1.234, 2500], branch=[1, 0.5, 12]
    )
    rows = rows.astype(dict.fromkeys(["used", "amount", "rent", "branch"], float))
    actual = run(query(dialect).text, rows)
    assert actual["cl_in_rent"].tolist() == rows["rent"].tolist()
    assert_same(actual, model().predict(rows))


def test_categories_are_recognised_in_any_case_and_codes_with_any_zeros(dialect, run):
    jobs = [change(job) for job in JOBS for change in (str, str.upper, str.lower, str.swapcase)]
    rows = rows_with(job=[*jobs, "Sáo Paulo", None], branch=["01", "1.00", "+2", "12", "0.50", "1-2", "-999.00"])
    actual = run(query(dialect).text, rows)
    read = dict(zip(rows["job"], actual["cl_in_job"], strict=True))
    assert len({read[job] for job in JOBS}) == len(JOBS)
    assert (read["SÃO PAULO"], read["μισθωτος"], read["STRASSE"]) == (read["São Paulo"], read["ΜΙΣΘΩΤΟΣ"], "strasse")
    assert_same(actual, model().predict(rows))


def test_text_that_is_no_number_stops_the_query(dialect, run):
    for text in UNREADABLE:
        with pytest.raises(Exception, match=r"(JSON path error|out of range|Conversion|invalid input).* in amount: "):
            run(query(dialect).text, rows_with(amount=[text]).head(1))


@pytest.mark.parametrize("dialect", ENGINES[:3])
def test_a_runs_points_query_reads_the_same_way(dialect, run):
    text, card = write_points_query(description("scorecard")), model("scorecard")
    for rows in (rows_with(**MEANINGS), rows_with(rent=[1.234, -1.234, 2500]).astype({"rent": float})):
        assert run(text, rows)["points"].tolist() == card.predict(rows)["points"].tolist()
    with pytest.raises(Exception, match=r"integer overflow|Conversion Error|invalid input"):
        run(text, rows_with(amount=["see notes"]))


@pytest.mark.parametrize("name", DIALECTS)
def test_the_proof_gives_every_dialect_the_text_of_the_rows(name):
    assert prove(model(), description(), query(name), rows_with(**MEANINGS)).rows == 90
    untaught = describe(model())
    with pytest.raises(Refused, match=r"stops on the rows in SQLite: .*read a number in used: \d+\.\d\d%"):
        prove(model(), untaught, write_query(untaught, QueryForm(name), ""), as_written())


def test_text_of_the_test_set_that_would_stop_the_query_is_named():
    rows = rows_with(amount=["$1,200", "12 months", "N/A"])
    proof, notes = verify_query(model(), description(), query("sqlite"), ("the test set", rows), None, None)
    assert proof[0].rows == 90
    [note] = notes
    assert "'12 months', which the test set has in 'amount'" in note


def test_the_test_file_holds_when_every_column_is_loaded_as_text():
    content = checks_file(model(), description(), query("duckdb").outputs, [])
    inputs, expected = read_checks(content)
    assert_same(in_duckdb(query("duckdb").text, inputs.map(str, na_action="ignore")), expected)


def test_a_single_precision_number_is_the_decimal_that_it_shows():
    rows = rows_with(used=[0.35, 83.7]).astype({"used": "float32"})
    assert in_duckdb(query("duckdb").text, rows)["cl_in_used"].tolist()[:2] == [0.35, 83.7]
