"""Tables as people save them give one sample, and a faulty recipe or table gets one message."""

import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import creditlab
from creditlab.data.sources import limits
from creditlab.errors import UserError
from creditlab.samples import loading
from recipes import RECIPE, SNAPSHOTS, awkward_tables, built, write_recipe

TABLES = awkward_tables(120)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return built(tmp_path_factory.mktemp("clean"), TABLES)[1]


def european(frame, path):
    text = frame.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y", na_rep="N/A", lineterminator="\r\n")
    path.write_bytes(f"Auszug für Risiko\r\n{text}".encode("cp1252"))


def respelled(frame, path):
    if path.stem != "applications":
        keys = {"loan_id": lambda key: f"00{key}.0", "customer_id": lambda key: f"{key.lower()} "}
        frame = frame.assign(**{name: frame[name].map(spell) for name, spell in keys.items() if name in frame})
    frame.rename(columns=str.upper if path.stem == "performance" else str).to_csv(path, index=False)


def workbook(frame, path):
    with path.open("wb") as stream:
        frame.to_excel(stream, index=False, engine="xlsxwriter")


def mixed(frame, path):
    frame.to_parquet(path) if path.stem in ("applications", "earlier") else respelled(frame, path)


def with_late_oddities(frame, path):
    """Past the rows that both readers are compared on."""
    header, *lines = frame.to_csv(index=False).splitlines()
    if path.stem == "performance":
        assert len(lines) > 1_100
        lines[1_050] = lines[1_050].replace(",500", ',"$500"')
        lines[1_100:1_100] = [",,,", header]
    path.write_text("\n".join([header, *lines]))


FORMS = {
    "european": european,
    "respelled keys": respelled,
    "workbook": workbook,
    "parquet": lambda frame, path: frame.to_parquet(path),
    "parquet of text": lambda frame, path: frame.astype("str").to_parquet(path),
    "parquet and text": mixed,
    "gzip": lambda frame, path: frame.to_csv(path, index=False, compression="gzip"),
    "utf-16": lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "sas dates": lambda frame, path: frame.to_csv(path, index=False, date_format="%d%b%Y"),
    "shuffled": lambda frame, path: frame.sample(frac=1, random_state=0).to_csv(path, index=False),
    "late oddities": with_late_oddities,
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_the_files_gives_the_same_sample(tmp_path, clean, form):
    assert_frame_equal(built(tmp_path, TABLES, write=FORMS[form])[1], clean)


def test_duckdbs_readers_are_used_for_plain_files_and_equal_our_own(tmp_path, clean, monkeypatch):
    def refuse(*_):
        raise loading._NotPlain

    for unused in ("_load_chunks", "_load_plain"):
        with monkeypatch.context() as patch:
            patch.setattr(loading, unused, refuse)
            assert_frame_equal(built(tmp_path, TABLES)[1], clean)


@pytest.mark.parametrize("form", ["european", "parquet"])
def test_the_limit_on_a_tables_rows_does_not_apply(tmp_path, clean, monkeypatch, form):
    monkeypatch.setattr(limits, "MAX_ROWS", 50)
    assert_frame_equal(built(tmp_path, TABLES, write=FORMS[form])[1], clean)


def test_a_query_is_a_table_too_and_its_password_is_not_kept(tmp_path, clean):
    with closing(sqlite3.connect(tmp_path / "bank.db")) as database:
        TABLES["performance"].to_sql("months", database, index=False)
    source = f"url: sqlite:///{tmp_path / 'bank.db'}?password=hunter2\n  query: select * from months"
    with pytest.warns(match="password"):  # SQLite takes none
        assert_frame_equal(built(tmp_path, TABLES, RECIPE.replace("table: performance.csv", source))[1], clean)
    record = json.loads((tmp_path / "sample.parquet.recipe.json").read_text())
    assert "select * from months" in record["recipe"]
    assert "hunter2" not in str(record)


def test_names_and_texts_stay_text(tmp_path):
    name = 'a "b"; DROP TABLE x --'
    tables = {
        "a": pd.DataFrame({"id": [1, 2], name: ["x", "y"], "at": "2024-03-15", "code": ["007", "=1+1"]}),
        "it's": pd.DataFrame({name: "x", "seen": "2024-01-20", "from": ["O'Brien", "other"]}),
    }
    recipe = f"""
table: a.csv
id: id
as_of: at
history:
  - table: it's.csv
    key: {name}
    known_at: seen
    features:
      select "n": sum(from = 'o''brien')
"""
    creditlab.sample(write_recipe(tmp_path, tables, recipe), tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert rows[["code", 'select "n"']].to_numpy().tolist() == [["007", "1"], ["'=1+1", ""]]


def changed(name, change):
    return TABLES | {name: change(TABLES[name].copy())}


def with_cell(name, column, value, row=7):
    return changed(
        name, lambda frame: frame.assign(**{column: frame[column].astype("str").mask(frame.index == row, value)})
    )


def doubled(name):
    return changed(name, lambda frame: pd.concat([frame, frame.head(2)]))


@pytest.mark.parametrize(
    ("tables", "recipe", "says"),
    [
        (doubled("customers"), RECIPE, "2 rows with customer_id 'C6', and 1 other.*would multiply rows"),
        (with_cell("customers", "customer_id", "c5 "), RECIPE, "would multiply rows"),
        (doubled("applications"), RECIPE, "id must name one decision"),
        (doubled("performance"), SNAPSHOTS, "one row for each loan and period"),
        (with_cell("applications", "applied", None), RECIPE, "'applied' is blank in 1 of the rows"),
        (with_cell("applications", "applied", "2023-02-30"), RECIPE, "'2023-02-30' in data row 8"),
        (with_cell("performance", "days_past_due", "CO"), RECIPE, "holds numbers, but has 'CO'"),
        (
            changed(
                "performance",
                lambda f: f.assign(balance=f["balance"].add(f.index).astype(str).mask(f.index % 9 == 0, "sold")),
            ),
            RECIPE,
            "has 'sold'",
        ),
        (
            changed("performance", lambda f: f.assign(month=f["month"].dt.strftime("01/%m/%Y"))),
            RECIPE,
            "day_first: true",
        ),
        (changed("performance", lambda f: f.assign(loan_id=f["loan_id"] + 5000)), RECIPE, "leaves no row.*120 not in"),
        (changed("performance", lambda f: f.head(0)), RECIPE, "has a header but no rows"),
        (changed("customers", lambda f: f.assign(income=1)), RECIPE, "has 'income', which the sample has already"),
        (changed("applications", lambda f: f.assign(Outcome=1)), RECIPE, "would be the column 'outcome'"),
        (TABLES, RECIPE.replace("known_at", "known"), "Unknown key in the recipe's history 1 'known'"),
        (TABLES, RECIPE.replace("known_at: closed", "known_at: kind"), "known_at needs dates"),
        (TABLES, RECIPE.replace("sum(amount)", "amount"), "Summarise it"),
        (TABLES, RECIPE.replace("sum(amount)", "sum(amonut)"), "Did you mean 'amount'"),
        (TABLES, RECIPE.replace("sum(kind", "count(kind"), "would count a false condition too"),
        (TABLES, RECIPE.replace("owed:", "cards:"), "the key 'cards' is there twice"),
        (TABLES, RECIPE.replace("6months", "6"), "Write a period such as 12months"),
        (TABLES, RECIPE.replace("earlier.csv", "nothing.csv"), "There is no file"),
        (TABLES, RECIPE + "observe_every: 3months", "replaces table, id and as_of"),
        (TABLES, "- a list", "must have keys and values"),
        (TABLES, "table: [a", "is not valid YAML"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_fault_is_refused_and_nothing_is_written(tmp_path, tables, recipe, says):
    with pytest.raises(UserError, match=says):
        built(tmp_path, tables, recipe)
    assert not list(tmp_path.glob("sample*"))


def test_the_advised_keys_settle_what_was_refused(tmp_path):
    tables = changed("performance", lambda frame: frame.assign(month=frame["month"].dt.strftime("01/%m/%Y")))
    tables["performance"]["days_past_due"] = tables["performance"]["days_past_due"].astype(str).replace("120", "CO")
    keys = "day_first: true\n  nominal: days_past_due\n  bad: days_past_due in ('90', 'CO')\n  horizon: 6months"
    result, _ = built(tmp_path, tables, RECIPE.partition("bad:")[0] + keys)
    assert result.outcomes["bad"] > 0
    assert "'closed'" in result.as_json()["warnings"][0]


def test_an_output_replaces_only_an_unedited_sample(tmp_path):
    recipe, output = write_recipe(tmp_path, TABLES), tmp_path / "out.csv"
    creditlab.sample(recipe, output)
    first = output.read_bytes()
    creditlab.sample(recipe, output)
    assert output.read_bytes() == first
    output.write_bytes(first + b"my own row\n")
    for path, says in ((output, "is not replaced"), (tmp_path / "earlier.csv", "is the input file")):
        with pytest.raises(UserError, match=says):
            creditlab.sample(recipe, path)
