"""Pooled rare categories are counted and not named, except where an exact score needs their names."""

import re

import numpy as np
import pandas as pd
import pytest

from creditlab.export.model_export.describe import describe
from creditlab.export.model_export.pmml import write_document
from creditlab.export.model_export.sql import QueryForm, write_query
from creditlab.export.model_export.synthetic_rows import checks_file
from creditlab.models.additive.printed import PrintedModel
from creditlab.models.scorecard.bins_writer import bins_text
from creditlab.models.scorecard.card import points_frame
from creditlab.serving.follower import ServedVersion
from creditlab.serving.openapi import describe as describe_service
from creditlab.tracking.registry.versions import Version
from exported_models import assert_same, in_sqlite
from helpers import loans
from models_in_memory import RIDGE
from stored import stored_fit


@pytest.fixture(scope="module")
def frame():
    """Sixty villas have two safe applicants each. Their accents give each several spellings in SQL."""
    frame = loans(1500)
    frame.loc[frame.index[frame["default"] == "no"][:120], "home"] = [f"ÉVILLA {n % 60}" for n in range(120)]
    return frame


@pytest.fixture(scope="module")
def card(frame):
    return stored_fit(frame, "scorecard")


def villas_of(model):
    [home] = [column for column in model.columns if column.name == "home"]
    return [category for category in home.levels if "VILLA" in category]


def names_a_villa(text):
    return "villa" in str(text).lower()


def with_bins(frame, folder, text):
    (folder / "bins.yaml").write_text(text, encoding="utf-8")
    return stored_fit(frame, "scorecard", f"model.params.bins={folder / 'bins.yaml'}")


def test_a_points_table_counts_them(card):
    bins = points_frame(card).query("column == 'home'")["bin"].tolist()
    assert f"{len(villas_of(card))} rare categories" in bins
    assert not names_a_villa(bins)


def test_an_additive_models_tables_count_them(frame):
    model = stored_fit(frame, "additive", "model.params.pairs=0", "model.params.trees=30")
    bins = PrintedModel(model).shapes_frame().query("column == 'home'")["bin"].tolist()
    rare = f"{len(villas_of(model))} rare categories"
    assert bins == ["family", "own", "rent", rare, "(any other level)", "(missing)"]


def test_a_bins_file_names_none_and_gives_the_card_of_a_file_that_names_all(frame, card, tmp_path):
    text = bins_text(card)
    assert not names_a_villa(text)
    again = with_bins(frame, tmp_path, text)
    pd.testing.assert_frame_equal(points_frame(again), points_frame(card), atol=1e-6)
    assert bins_text(again) == text
    in_full = with_bins(frame, tmp_path, text.replace("[(rare)]", f"[{', '.join(villas_of(card))}]"))
    assert names_a_villa(bins_text(in_full))
    assert again.predict(frame).equals(in_full.predict(frame))


def test_a_bins_file_can_single_one_out_and_send_unseen_categories_to_the_rest(frame, card, tmp_path):
    first, second, *others = villas_of(card)
    text = f"columns: {{home: {{groups: [[rent, {first}], [own, family], [(rare)]], unseen: {{with: (rare)}}}}}}"
    model = with_bins(frame, tmp_path, text)
    assert f"{len(others) + 1} rare categories" in points_frame(model)["bin"].tolist()
    points = model.predict(frame.iloc[[0] * 4].assign(home=["rent", first, second, "tent"]))["points"].tolist()
    assert points[0] == points[1] < points[2] == points[3]
    assert "unseen: {with: (rare)}" in bins_text(with_bins(frame, tmp_path, bins_text(model)))


def test_a_real_category_may_be_called_rare(tmp_path):
    frame = loans(1500).replace({"home": {"rent": "(rare)"}})
    first = stored_fit(frame, "scorecard")
    again = with_bins(frame, tmp_path, bins_text(first))
    pd.testing.assert_frame_equal(points_frame(again), points_frame(first), atol=1e-6)


def test_an_export_names_none_that_score_like_an_unseen_category(frame):
    model = stored_fit(frame, "elastic_net", *RIDGE[1:])
    description = describe(model, rows=frame)
    query = write_query(description, QueryForm("sqlite"), "")
    for text in (query.text, write_document(description, "").text, checks_file(model, description, query.outputs, [])):
        assert not names_a_villa(text)
    assert_same(in_sqlite(query.text, frame), model.predict(frame))


def test_a_scorecards_query_names_them_since_an_unseen_category_gets_other_points(frame, card):
    text = write_query(describe(card), QueryForm("sqlite"), "").text
    assert len(set(re.findall(r"villa \d+", text))) == len(villas_of(card))
    rows = frame.assign(home=np.where(frame.index < 50, "tent", frame["home"]))
    assert_same(in_sqlite(text, rows), card.predict(rows))


def test_the_services_description_gives_only_common_categories_as_examples(card):
    schemas = describe_service("loans", ServedVersion(Version(1, "", "test"), card), guarded=False)["components"][
        "schemas"
    ]
    assert schemas["Record"]["properties"]["home"]["examples"] == ["family", "own", "rent"]
