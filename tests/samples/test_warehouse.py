"""A recipe's query gives the same sample in other engines, and its formulas the same values as NumPy."""

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlalchemy
import sqlglot
from pandas.testing import assert_frame_equal

import creditlab
from creditlab.config import DataConfig
from creditlab.data.formulas.table_formulas import TableFormulas
from creditlab.errors import UserError
from creditlab.export.sql.dialects import DIALECTS
from creditlab.samples.engines import RECIPE_DIALECTS
from random_formulas import awkward_rows, random_formulas
from recipes import RECIPE, SNAPSHOTS, awkward_tables, built, write_recipe
from servers import mariadb, postgres  # noqa: F401

TABLES = awkward_tables(120)
ENGINES = [
    ("duckdb", None),
    pytest.param("postgres", "postgres", marks=pytest.mark.team),
    pytest.param("mysql", "mariadb", marks=pytest.mark.team),
]


def query_of(folder, dialect):
    return creditlab.sample(folder / "recipe.yaml", folder / "sample.sql", dialect=dialect).path.read_text("utf-8")


def run(query, tables, address):
    if address is None:
        with duckdb.connect() as database:
            for name, frame in tables.items():
                database.register(name, frame)
            return database.sql(query).df()
    with sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool).begin() as connection:
        for name, frame in tables.items():
            doubles = dict.fromkeys(frame.select_dtypes("float64"), sqlalchemy.Double)
            frame.to_sql(name, connection, index=False, if_exists="replace", dtype=doubles)
        result = connection.execution_options(no_parameters=True).exec_driver_sql(query)
        return pd.DataFrame(result.all(), columns=list(result.keys()))


@pytest.mark.parametrize(
    ("recipe", "time"), [(RECIPE, "applied"), (SNAPSHOTS, "month")], ids=["applications", "snapshots"]
)
@pytest.mark.parametrize(("dialect", "server"), ENGINES)
def test_the_query_gives_the_sample(tmp_path, dialect, server, recipe, time, request):
    expected = built(tmp_path, TABLES, recipe)[1]
    actual = run(query_of(tmp_path, dialect), TABLES, server and request.getfixturevalue(server))
    actual = actual.sort_values([time, "loan_id"], ignore_index=True)
    assert_frame_equal(actual.drop(columns=time), expected.drop(columns=time), check_dtype=False, rtol=1e-12)


def test_every_dialect_parses_and_sqlite_is_refused(tmp_path):
    write_recipe(tmp_path, TABLES)
    for dialect in RECIPE_DIALECTS:
        assert (
            sqlglot.parse_one(query_of(tmp_path, dialect), DIALECTS[dialect].sqlglot_name).named_selects[-1].lower()
            == "outcome"
        )
    with pytest.raises(UserError, match="dialect for a recipe"):
        query_of(tmp_path, "sqlite")


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
@pytest.mark.parametrize(("dialect", "server"), ENGINES)
def test_random_formulas_give_what_numpy_does(tmp_path, dialect, server, seed, request):
    rows = awkward_rows(80)
    formulas = {f"f{j}": text for j, text in enumerate(random_formulas(20, seed))}
    features = "".join(f"\n      {name}: last({text})" for name, text in formulas.items())
    history = f"history:\n  - table: h.csv\n    key: n\n    known_at: seen\n    features:{features}"
    recipe = f"table: a.csv\nid: n\nas_of: at\n{history}"
    dates = {name: pd.to_datetime(rows[name]) for name in ("opened", "closed on")}
    tables = {
        "a": pd.DataFrame({"n": rows.index + 1, "at": pd.Timestamp("2030-01-01")}),
        "h": rows.assign(n=rows.index + 1, seen=pd.Timestamp("2029-01-01"), **dates),
    }
    results = [built(tmp_path, tables, recipe)[1]]
    results.append(
        run(query_of(tmp_path, dialect), tables, server and request.getfixturevalue(server)).sort_values("n")
    )
    for column in TableFormulas(rows, DataConfig(), {}, {}).derive(formulas):
        expected = column.work_out(rows)[0]
        for actual in (result[column.name] for result in results):
            if column.nominal:
                assert actual.fillna("").tolist() == expected.fillna("").tolist(), column.formula
            else:
                np.testing.assert_allclose(actual.astype(float), expected, 1e-12, 1e-12, err_msg=column.formula)
