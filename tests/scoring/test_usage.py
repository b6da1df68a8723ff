"""A model asks only for the columns that can change its score."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from creditlab.prepare.learn import typical_values
from creditlab.scoring.columns import BadInput
from helpers import loans
from models_in_memory import model_of

WITH_NOISE = loans().join(loans(seed=1).drop(columns="default").add_prefix("other_"))


@pytest.mark.parametrize(
    "words",
    [
        ["model=scorecard"],
        ["model=logistic"],
        ["model=elastic_net", "model.params.penalty=0.05", "model.params.l1_ratio=1"],
        ["model=tree", "model.params.leaves=3"],
        ["model=boosting", "model.params.trees=2", "model.params.leaves=2"],
    ],
    ids=lambda words: words[0],
)
def test_unused_columns_are_not_asked_for_and_change_nothing(words):
    model, dataset = model_of(WITH_NOISE, *words)
    names = [column.name for column in model.inputs]
    assert "debt" in names
    assert len(names) < len(model.columns)
    in_full = model.pipeline.score(dataset.test_coded)
    assert_array_equal(model.pipeline.score(model.read(dataset.test_frame[names])), in_full)
    with pytest.raises(BadInput, match="lack the column 'debt'"):
        model.predict(dataset.test_frame.drop(columns="debt"))

    typical = typical_values(dataset.train)
    scores = model.pipeline.score(dataset.train.coded)
    for j in model.used:
        flattened = np.where(np.arange(len(typical)) == j, typical, dataset.train.coded)
        assert (model.pipeline.score(flattened) != scores).any(), model.columns[j].name
