"""New rows that are unlike the training rows are flagged, explained, and refused under --strict."""

import numpy as np
import pandas as pd
import pytest

from creditlab.data.schema.ranges import describe
from creditlab.errors import UserError
from helpers import loans
from models_in_memory import RIDGE, model_of, predict

NEW = loans(60, seed=5).drop(columns="default")


@pytest.fixture(scope="module")
def model():
    frame = loans()
    return model_of(frame.assign(income=frame["income"].round(), debt=frame["debt"] * 100), *RIDGE)[0]


@pytest.fixture
def new():
    return NEW.assign(income=NEW["income"].round().astype(int), debt=NEW["debt"] * 100)


@pytest.mark.parametrize(
    ("change", "flag", "says"),
    [
        ({"income": None}, "income: unexpected blank", "'income' is blank in 60 of 60 rows, but was never blank"),
        ({"income": -99_999_999}, "income: out of range", "'income' is mostly -99999999.*code for missing"),
        ({"income": NEW["income"] * 1000}, "income: out of range", "'income' is typically .* times larger.*thousands"),
        ({"income": NEW["income"] / 1000}, "income: out of range", "'income' is typically .* times smaller"),
        ({"debt": NEW["debt"]}, None, "'debt' is typically .* times smaller.*percentages.*fractions"),
        ({"age": None}, None, "'age' is blank in 60 of 60 rows, against"),
        ({"home": "H1"}, "home: unseen level", "'home' has a category not seen in training in 60 of 60"),
    ],
)
def test_a_spoilt_column(model, new, tmp_path, change, flag, says):
    counts = predict(model, new.assign(**change), tmp_path / "out.csv")
    assert [text for text, _ in counts.flags()] == ([flag] if flag else [])
    assert pd.Series(counts.mismatches()).str.match(says).tolist() == [True]
    with pytest.raises(UserError, match=says):
        predict(model, new.assign(**change), tmp_path / "strict.csv", strict=True)
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]


def test_a_fresh_sample_passes(model, tmp_path):
    fresh = loans(5_000, seed=9)
    counts = predict(model, fresh.assign(debt=fresh["debt"] * 100), tmp_path / "out.csv", strict=True)
    assert (counts.rows, counts.flagged_rows) == (5_000, 0)


POPULATIONS = {
    "normal": lambda rng, n: rng.normal(50, 15, n),
    "uniform": lambda rng, n: rng.uniform(0, 1, n).round(2),
    "lognormal": lambda rng, n: rng.lognormal(10, 0.5, n),
    "wide lognormal": lambda rng, n: rng.lognormal(5, 2, n),
    "pareto": lambda rng, n: 1_000 * (1 + rng.pareto(1, n)),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "exponential": lambda rng, n: rng.exponential(300, n),
    "rare count": lambda rng, n: rng.poisson(0.05, n) * 1.0,
    "mostly zero": lambda rng, n: (rng.random(n) < 0.03) * rng.lognormal(7, 1.2, n),
}


@pytest.mark.parametrize("name", POPULATIONS)
def test_ten_times_as_many_new_values_are_seldom_out_of_range(name):
    rng, draw = np.random.default_rng(0), POPULATIONS[name]
    alarms = [describe(draw(rng, 500), nominal=False).out_of_range(draw(rng, 5_000)).any() for _ in range(200)]
    assert np.mean(alarms) <= 0.03


@pytest.mark.parametrize(
    ("column", "texts"),
    [("income", lambda cells: cells.map("{:,}".format).str.replace(",", ".")), ("debt", lambda cells: "5,998")],
)
def test_the_other_decimal_mark_is_refused_until_it_is_named(model, new, tmp_path, column, texts):
    whole = new.round().astype({"age": "Int64", "debt": int})
    whole.assign(**{column: texts(whole[column])}).to_csv(tmp_path / "new.csv", sep=";", index=False)
    with pytest.raises(UserError, match=rf"In '{column}'.*data\.decimal=,"):
        predict(model, tmp_path / "new.csv", tmp_path / "out.csv")
    predict(model, tmp_path / "new.csv", tmp_path / "out.csv", strict=True, decimal=",")
    meant = whole.assign(debt=5.998) if column == "debt" else whole
    assert pd.read_csv(tmp_path / "out.csv")["probability"].tolist() == pytest.approx(
        model.predict(meant)["probability"]
    )


def test_a_model_remembers_how_its_file_was_read(tmp_path):
    frame = loans().replace({"own": "öğrenci"})
    frame.to_csv(tmp_path / "loans.csv", header=False, index=False, sep="^", encoding="cp1254")
    keys = "data.header=false", "data.separator=^", "data.encoding=cp1254", "data.target=6"
    model, _ = model_of(None, *RIDGE, f"data.path={tmp_path / 'loans.csv'}", *keys)
    assert "öğrenci" in model.columns[3].levels
    assert predict(model, tmp_path / "loans.csv", tmp_path / "out.csv", strict=True).rows == len(frame)

    frame.set_axis(list("123456"), axis=1).to_csv(tmp_path / "other.csv", index=False)
    predict(model, tmp_path / "other.csv", tmp_path / "again.csv", strict=True, header=True, encoding="utf-8")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "out.csv").read_bytes()
