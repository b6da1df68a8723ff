"""`creditlab export` and `export_model`, on a store."""

import re
import sqlite3
import traceback
from contextlib import closing

import pandas as pd
import pytest
import sqlalchemy

import creditlab
from creditlab.errors import Refused, UserError
from exported_models import assert_same, in_duckdb, in_sqlite, read_checks
from helpers import loans
from servers import PASSWORD, mariadb, postgres  # noqa: F401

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
    assert (own["engine"], own["translated"]) == ("SQLite", True)
    promoted.call("predict", "loans", "loans.csv", "-o", "scored.csv", "--reasons", 2)
    scored = pd.read_csv(promoted.path / "scored.csv", keep_default_na=False)
    promoted.call("export", "loans", "-o", "model.sql", "--dialect", "sqlite", "--reasons", 2)
    text = (promoted.path / "model.sql").read_text("utf-8")
    assert_same(in_sqlite(text, loans()), scored[["probability", "prediction", "points", "reason_1", "reason_2"]])
    inputs, expected = read_checks((promoted.path / "model.sql.checks.csv").read_bytes())
    assert_same(in_sqlite(text, inputs), expected)


def test_the_query_learns_the_forms_of_the_rows_that_it_is_verified_on(promoted):
    rows = loans().assign(
        income=lambda rows: rows["income"].map("${:,.2f}".format), home=lambda rows: rows["home"] + "\t"
    )
    rows.to_csv(promoted.path / "dollars.csv", index=False)
    promoted.call("export", "loans", "-o", "dollars.sql", "--dialect", "duckdb", "--verify", "dollars.csv")
    with promoted.inside():
        expected = creditlab.load_champion("loans").predict(loans())
    assert_same(in_duckdb((promoted.path / "dollars.sql").read_text("utf-8"), rows), expected)


def verified_at(folder, address, *words):
    done = folder.call("export", "loans", "-o", "there.sql", "--verify-url", address, "--json", *words)
    assert PASSWORD not in done.out + done.err + (folder.path / "there.sql").read_text("utf-8")
    return done.result


def test_the_proof_runs_in_a_duckdb_file_and_leaves_it_unchanged(promoted):
    import duckdb

    path = promoted.path / "book.duckdb"
    with duckdb.connect(path) as database:
        database.from_df(loans(70, seed=4)).create("applicants")
        database.from_df(loans(70).drop(columns="debt")).create("short")
    before = path.read_bytes()
    proof = verified_at(promoted, f"duckdb:///{path}")["proof"]
    assert [one["source"] for one in proof] == ["the test set", "the synthetic rows", "the table applicants"]
    assert proof[-1]["rows"] == 70
    assert all(one["engine"].startswith("DuckDB") and not one["translated"] for one in proof)
    without = verified_at(promoted, f"duckdb:///{path}", "--table", "absent", "--keep", "id")
    assert len(without["proof"]) == 2
    assert "not run on the table absent" in without["notes"][0]
    with promoted.inside(), pytest.raises(Refused, match=r"stops on the table short in DuckDB.*debt"):
        creditlab.export_model("loans", "short.sql", table="short", verify_url=f"duckdb:///{path}")
    assert path.read_bytes() == before


def test_the_proof_runs_on_the_table_of_an_sqlite_file(promoted):
    with closing(sqlite3.connect(promoted.path / "book.db")) as database:
        loans(70).to_sql("applicants", database)
    last = verified_at(promoted, "sqlite:///book.db")["proof"][-1]
    assert (last["source"], last["rows"], last["translated"]) == ("the table applicants", 70, False)


READERS = {
    "postgres": (
        f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'",
        "REVOKE ALL ON DATABASE postgres FROM PUBLIC",
        "REVOKE CREATE ON SCHEMA public FROM PUBLIC",
        "GRANT CONNECT ON DATABASE postgres TO reader",
        "GRANT SELECT ON applicants TO reader",
    ),
    "mariadb": (f"GRANT SELECT ON applicants TO reader@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'",),
}


@pytest.mark.team
@pytest.mark.parametrize(("server", "engine"), [("postgres", "PostgreSQL"), ("mariadb", "MariaDB")])
def test_the_proof_runs_in_a_server_under_a_role_that_can_only_read(promoted, server, engine, request):
    owner = request.getfixturevalue(server)
    with sqlalchemy.create_engine(owner, poolclass=sqlalchemy.NullPool).begin() as connection:
        loans(70, seed=4).to_sql("applicants", connection, index_label="id", dtype={"debt": sqlalchemy.Numeric(8, 4)})
        for statement in READERS[server]:
            connection.exec_driver_sql(statement)
    address = re.sub(r"\+\w+://team", "://reader", owner)
    awkward = loans(30).assign(home="it's 100% \\ :new İ'); --", income="$1,200")
    awkward.to_csv(promoted.path / "awkward.csv", index=False)
    result = verified_at(promoted, address, "--verify", "awkward.csv", "--keep", "id", "--reasons", 2)
    assert [one["rows"] for one in result["proof"][2:]] == [30, 70]
    assert all(one["engine"].startswith(engine) and not one["translated"] for one in result["proof"])
    assert result["notes"] == []
    with promoted.inside(), pytest.raises(UserError, match="cannot be opened") as refusal:
        creditlab.export_model("loans", "no.sql", verify_url=address.replace(PASSWORD, f"{PASSWORD}-old"))
    assert PASSWORD not in "".join(traceback.format_exception(refusal.value, limit=0))


def test_a_champion_that_cannot_be_exported_names_the_best_that_can(folder):
    folder.run("model=naive_bayes", "search.trials=1", "selection.enabled=false")
    folder.call("promote", "loans", "--force", "--reason", "few rows")
    assert "Run model=boosting" in folder.call("export", "loans", "-o", "model.sql", status=2).err
    folder.run("model=tree", "search.trials=1", "model.params.leaves=2")
    folder.run("model=elastic_net", "search.trials=1")
    said = folder.call("export", "loans", "-o", "model.pmml", status=2).err
    assert "The best model that can be exported is elastic_net" in said
    aucs = {run.info.run_name: run.data.metrics["cv_roc_auc"] for run in folder.runs("search")}
    stated = float(re.search(r"champion's by (\S+)", said)[1])
    assert stated == pytest.approx(aucs["elastic_net"] - aucs["naive_bayes"], abs=0.0006)
    folder.call(*said.split("To use it: creditlab")[1].split(), "--force", "--reason", "few rows")
    assert folder.json("export", "loans", "-o", "model.pmml")["result"]["label"] == "elastic_net"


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
    loans().assign(debt="see notes").to_csv(promoted.path / "notes.csv", index=False)
    (promoted.path / "kept.sql").write_text("earlier")
    done = promoted.call("export", "loans", "-o", "kept.sql", "--verify", "notes.csv", status=3)
    assert "cannot read a number in debt: see notes" in " ".join(done.err.split())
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
        (["-o", "no.sql", "--verify-url", "warehouse"], "--verify-url is not a database address"),
        (["-o", "no.sql", "--verify-url", "duckdb:///no.duckdb"], "no database file 'no.duckdb'"),
        (["-o", "no.sql", "--verify-url", "duckdb://", "--dialect", "postgres"], "leads to DuckDB"),
    ],
)
def test_a_mistake_writes_nothing(promoted, words, message):
    assert message in promoted.call("export", "loans", *words, status=2).err
    assert not list(promoted.path.glob("no.*"))
