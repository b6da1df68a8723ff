"""`creditlab export` and `export_model`, on a store."""

import pandas as pd
import pytest

import creditlab
from exported_models import assert_same, in_sqlite, read_checks
from helpers import loans

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def promoted(new_folder):
    folder = new_folder()
    folder.run("model=scorecard", "search.trials=1")
    folder.call("promote", "loans", "--threshold", 0.3, "--force", "--reason", "few rows")
    return folder


def test_the_query_and_its_checks_give_what_predict_gives(promoted):
    done = promoted.call("export", "loans", "-o", "model.sql", "--verify", "loans.csv", "--reasons", 2, "--json")
    test_set, synthetic, own = done.result["proof"]
    assert (test_set["rows"], own["source"], own["rows"]) == (80, "loans.csv", 400)
    assert synthetic["rows"] > 0
    promoted.call("predict", "loans", "loans.csv", "-o", "scored.csv", "--reasons", 2)
    scored = pd.read_csv(promoted.path / "scored.csv", keep_default_na=False)
    text = (promoted.path / "model.sql").read_text("utf-8")
    assert_same(in_sqlite(text, loans()), scored[["probability", "prediction", "points", "reason_1", "reason_2"]])
    inputs, expected = read_checks((promoted.path / "model.sql.checks.csv").read_bytes())
    assert_same(in_sqlite(text, inputs), expected)


def test_from_python_and_pmml_claims_no_proof(promoted):
    with promoted.inside():
        query = creditlab.export_model("loans", "oracle.sql", dialect="oracle", verify=loans(50, seed=3))
        document = creditlab.export_model("loans", "model.pmml")
    assert query.proof[-1].rows == 50
    assert "not been tested in Oracle" in query.notes[-1]
    assert document.proof == []
    assert "not run" in document.notes[0]
    assert "<Scorecard" in (promoted.path / "model.pmml").read_text("utf-8")
    assert "expected_reason_1" in pd.read_csv(promoted.path / "model.pmml.checks.csv")


def test_a_failed_proof_leaves_the_earlier_file_alone(promoted):
    loans().assign(home="rent\t").to_csv(promoted.path / "tabs.csv", index=False)
    (promoted.path / "kept.sql").write_text("earlier")
    done = promoted.call("export", "loans", "-o", "kept.sql", "--verify", "tabs.csv", status=3)
    assert "row 1 of tabs.csv" in done.err
    assert (promoted.path / "kept.sql").read_text() == "earlier"
    assert not (promoted.path / "kept.sql.checks.csv").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "no.txt"], ".sql, .pmml"),
        (["-o", "no.sql", "--dialect", "postgress"], "Did you mean 'postgres'"),
        (["-o", "no.sql", "--table", "a..b"], "not a valid table name"),
        (["-o", "no.sql", "--verify", "absent.csv"], "absent.csv"),
        (["-o", "no.pmml", "--verify", "loans.csv"], "are for SQL"),
    ],
)
def test_a_mistake_writes_nothing(promoted, words, message):
    assert message in promoted.call("export", "loans", *words, status=2).err
    assert not list(promoted.path.glob("no.*"))
