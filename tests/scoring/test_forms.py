"""Trained on a table in one form, a model gives the same scores for it in every other, alone and in batches."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from creditlab.data.later.reading import ReadingKeys
from creditlab.errors import UserError
from creditlab.verbs.common.row_source import RowSource
from models_in_memory import RIDGE, model_of, serving


def table(rng, rows):
    """`used` is a percent. Every number has at most seven digits, which single precision keeps."""
    frame = pd.DataFrame(
        {
            "income": rng.lognormal(10, 0.5, rows).round().astype(int),
            "used": rng.uniform(0.1, 99, rows).round(1),
            "rate": rng.uniform(2, 15, rows).round(3),
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 75, rows)),
            "owner": rng.random(rows) < 0.4,
            "guarantor": rng.integers(0, 2, rows),
            "cover": rng.choice(["None", "part", "full"], rows),
            "bureau": rng.choice([*map(str, range(500, 800, 10)), *["No hit"] * 4, *["Thin file"] * 4], rows),
        }
    )
    risk = frame["used"] / 30 + frame["rate"] / 5 - frame["owner"] + (frame["bureau"] == "No hit") - 3.5
    return frame.assign(default=(rng.logistic(size=rows) < risk) * 1)


def with_sign(frame):
    return frame.assign(used=frame["used"].map("{}%".format))


def respelt(frame):
    return with_sign(frame).assign(owner=frame["owner"] * 1, guarantor=frame["guarantor"] == 1)


def plain_csv(frame, folder):
    with_sign(frame).to_csv(folder / "plain.csv", index=False)
    return folder / "plain.csv"


def thousands_csv(frame, folder):
    respelt(frame).assign(income=frame["income"].map("{:,}".format)).to_csv(folder / "thousands.csv", index=False)
    return folder / "thousands.csv"


def european_csv(frame, folder):
    texts = {"income": frame["income"].map("{:,}".format).str.replace(",", ".")}
    texts["used"] = frame["used"].map("{} %".format).str.replace(".", ",")
    frame.assign(**texts).to_csv(folder / "european.csv", index=False, sep=";", decimal=",")
    return folder / "european.csv"


def workbook(frame, folder):
    from xlsxwriter import Workbook

    with Workbook(folder / "book.xlsx") as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0.0%"})
        for j, (name, cells) in enumerate(frame.items(), start=2):  # the table starts at C3
            sheet.write(2, j, name)
            for i, value in enumerate(cells.tolist(), start=3):
                if name == "used":
                    sheet.write(i, j, value / 100, percent)
                elif not pd.isna(value):
                    sheet.write(i, j, int(value) if name == "bureau" and value.isdigit() else value)
    return folder / "book.xlsx"


def single_parquet(frame, folder):
    with_sign(frame).astype({"rate": "float32", "age": "float32"}).to_parquet(folder / "single.parquet", index=False)
    return folder / "single.parquet"


def database(frame, folder):
    with closing(sqlite3.connect(folder / "loans.db")) as connection:
        with_sign(frame).to_sql("loans", connection, index=False, if_exists="replace")
    return {"url": f"sqlite:///{folder / 'loans.db'}", "query": "select * from loans"}


def data_frame(frame, folder):
    return respelt(frame).astype({"rate": "Float32", "age": "Int64", "cover": "category"})


FORMS = [plain_csv, thousands_csv, european_csv, workbook, single_parquet, database, data_frame]


def trained_on(form, frame, folder):
    saved = form(frame, folder)
    if isinstance(saved, pd.DataFrame):
        return model_of(saved, *RIDGE)[0]
    keys = saved if isinstance(saved, dict) else {"path": saved}
    return model_of(None, *RIDGE, *(f"data.{key}={value}" for key, value in keys.items()))[0]


def scores(model, saved, decimal=None):
    is_query = isinstance(saved, dict)
    source = RowSource(None, ReadingKeys(**saved)) if is_query else RowSource(saved, ReadingKeys(decimal=decimal))
    scored = pd.concat(model.score_read(read, flags=True) for _, read in source.read(model))
    assert (scored["flags"] == "").all()
    return scored["probability"].to_numpy()


def requests(frame):
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    yield {"dataframe_records": records}
    yield {"instances": records}
    yield {"inputs": records}
    yield {"inputs": {name: [record[name] for record in records] for name in frame.columns}}
    yield {"dataframe_split": {"columns": list(frame.columns), "data": [list(one.values()) for one in records]}}
    yield frame.to_csv(index=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "trained"), list(enumerate(FORMS)), ids=lambda value: getattr(value, "__name__", None)
)
def test_every_form_gets_the_same_scores_or_a_refusal_that_names_the_column(tmp_path, seed, trained):
    rng = np.random.default_rng(seed)
    frame = table(rng, 240)
    model = trained_on(trained, frame, tmp_path)
    assert len(model.used) == 9  # with the words among the bureau's scores
    expected = scores(model, trained(frame, tmp_path))
    batches = [rng.choice(len(frame), size, replace=False) for size in (1, 2, 30)]

    for form in FORMS:
        for rows in batches:
            saved = form(frame.iloc[rows], tmp_path)
            try:
                actual = scores(model, saved)
            except UserError as refusal:
                assert european_csv in (trained, form)
                assert str(refusal).startswith(("In 'income'", "In 'rate'"))
                actual = scores(model, saved, "," if form is european_csv else ".")
            assert_allclose(actual, expected[rows], rtol=1e-12, err_msg=form.__name__)

    with serving(model, tmp_path) as post:
        for rows, spelling in zip(batches, (with_sign, respelt, with_sign), strict=True):
            for request in requests(spelling(frame.iloc[rows])):
                status, reply = post(request)
                assert status == 200, reply
                assert_allclose([one["probability"] for one in reply["predictions"]], expected[rows], rtol=1e-12)
