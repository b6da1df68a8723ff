"""Exported PMML, run by JPMML against `predict`. It needs Java."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from creditlab.errors import UserError
from creditlab.export.model_export.describe import describe
from creditlab.export.model_export.pmml import write_document
from exported_models import EXPORTED_MODELS, assert_same, description_of, in_jpmml, java, table_and_answers  # noqa: F401
from helpers import loans
from models_in_memory import RIDGE, model_of


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPORTED_MODELS)
def test_jpmml_gives_the_answers_of_predict(name, java, tmp_path):  # noqa: F811
    table, expected = table_and_answers(name)
    actual = in_jpmml(description_of(name), table, java, tmp_path)
    assert "errors" not in actual, actual["errors"].dropna().iloc[0]
    assert_same(actual, expected)


@pytest.mark.slow
def test_a_word_for_missing_is_missing_and_a_dressed_number_is_never_blanked(java, tmp_path):  # noqa: F811
    rows = loans()
    rows["income"] = rows["income"].astype(object).mask(rows.index % 9 == 0, "No hit")
    model, _ = model_of(rows, *RIDGE)
    table = rows.head(60).assign(income=["NA", "No hit", "NO HIT", "N/A", "null", "NaN"] * 10)
    assert_same(in_jpmml(describe(model), table, java, tmp_path), model.predict(table.assign(income=np.nan)))
    assert in_jpmml(describe(model), table.head(1).assign(income="$1,200"), java, tmp_path)["errors"].notna().all()


@pytest.mark.slow
def test_a_column_may_have_over_a_thousand_categories(java, tmp_path):  # noqa: F811
    rng = np.random.default_rng(0)
    branch = np.arange(11_000) % 1_100
    rows = pd.DataFrame({"branch": branch, "default": rng.random(len(branch)) < np.where(branch % 2, 0.1, 0.6)})
    model, _ = model_of(rows, *RIDGE, "data.nominal=[branch]", "prepare.max_levels=2000")
    table = pd.DataFrame({"branch": [f"{code}.0" for code in range(0, 1_200, 7)]})
    expected = model.predict(table)
    assert len(describe(model).inputs[0].levels) > 1_000  # deeper than Python recurses
    assert_same(in_jpmml(describe(model), table, java, tmp_path), expected)


@pytest.mark.parametrize(
    ("name", "tag"),
    [("scorecard", "Scorecard"), ("logistic", "RegressionModel"), ("tree", "TreeModel"), ("boosting", "MiningModel")],
)
def test_each_family_is_the_model_that_engines_know_it_as(name, tag):
    root = ElementTree.fromstring(write_document(description_of(name), "").text)
    assert root[-1].tag == f"{{http://www.dmg.org/PMML-4_4}}{tag}"
    assert root[-1].get("useReasonCodes") == ("true" if tag == "Scorecard" else None)


def test_what_pmml_cannot_hold_is_refused():
    with pytest.raises(UserError, match="control character"):
        write_document(replace(description_of("tree"), labels=["no", "yes\x01"]), "")
