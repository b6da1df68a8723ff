"""A few seeds of `python -m benchmarks safeguards`. Each bound is one that the stated rate passes 98 times in 100."""

import pandas as pd
import pytest
from benchmarks.safeguards.books import SHAPES
from benchmarks.safeguards.drills import noise_promoted, sound_book, worse_challenger


@pytest.mark.parametrize(
    ("rate", "rows"), [(0.3, 2_000), pytest.param(0.01, 10_000, marks=pytest.mark.slow)], ids=["30%", "1%"]
)
def test_sound_books_pass_and_planted_faults_are_caught(rate, rows):
    results = pd.DataFrame(sound_book(rate, rows, seed) for seed in range(6)).sum()
    alarms = results[["false alarm", "sound refused"]]
    assert alarms.max() <= 2
    assert results.drop(alarms.index).min() >= 4
    assert {*SHAPES, "monitor, half", "monitor, double", "interval holds"} <= set(results.index)


@pytest.mark.slow
@pytest.mark.parametrize("banded", [False, True])
def test_a_worse_challenger_is_refused(banded):
    assert sum(worse_challenger(0.3, banded, seed)["refused"] for seed in range(4)) >= 2


@pytest.mark.slow
@pytest.mark.parametrize("positives", [6, 25])
def test_noise_is_not_promoted(positives):
    assert sum(noise_promoted(positives, seed)["promoted"] for seed in range(20)) <= 2
