"""The drills of `python -m benchmarks safeguards`, on enough books to tell a safeguard that works from a coin toss.

Each seed gives an independent book, so the number of books on which a safeguard works is binomial. The exact
probabilities for 30 books are:

| Its documented rate | Books needed | Passes at that rate | Passes if it works half the time |
|---------------------|--------------|---------------------|----------------------------------|
| 9 in 10             | 22           | 99.8%               | 0.81%                            |
| 49 in 50            | 27           | 99.7%               | 0.0004%                          |
"""

import pandas as pd
import pytest
from benchmarks.safeguards.booked_loans import monitored_files
from benchmarks.safeguards.books import SHAPES
from benchmarks.safeguards.drills import noise_promoted, sound_book, worse_challenger
from scipy.stats import binom

BOOKS = 30
NEEDED = {0.9: 22, 0.98: 27}  # by the documented rate

ALARMS = ["false alarm", "sound refused"]
CATCHES = [*SHAPES, "monitor, half", "monitor, double", "interval holds"]
# The calibration gate is drilled on at least 100 test defaults, which a book at 1% does not have.
GATE_CATCHES = ["gate, half", "gate, double"]


@pytest.mark.parametrize(("rate", "needed"), NEEDED.items())
def test_the_bounds_tell_the_documented_rate_from_a_coin_toss(rate, needed):
    assert binom.sf(needed - 1, BOOKS, 0.5) < 0.01
    assert binom.sf(needed - 1, BOOKS, rate) > 0.997


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rate", "rows", "catches"), [(0.3, 2_000, CATCHES + GATE_CATCHES), (0.01, 10_000, CATCHES)], ids=["30%", "1%"]
)
def test_sound_books_pass_and_planted_faults_are_caught(rate, rows, catches):
    books = pd.DataFrame(sound_book(rate, rows, seed) for seed in range(BOOKS))
    # A book on which a drill could not be run counts against its safeguard.
    worked = pd.concat([books[ALARMS].eq(False).sum(), books[catches].eq(True).sum()])
    assert worked[worked < NEEDED[0.9]].to_dict() == {}


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.15, 0.01])
def test_a_sound_model_passes_on_its_booked_loans_and_a_weakened_one_is_caught(rate):
    # Five files share each model. Its 3,000 training defaults leave it little error for them to have in common.
    files = pd.DataFrame(file for seed in range(BOOKS // 5) for file in monitored_files(rate, 3_000, seed, files=5))
    assert (~files["false alarm"]).sum() >= NEEDED[0.9]
    assert files["caught, 400"].sum() >= NEEDED[0.9]


@pytest.mark.slow
@pytest.mark.parametrize("banded", [False, True])
def test_a_worse_challenger_is_refused(banded):
    assert sum(worse_challenger(0.3, banded, seed)["refused"] for seed in range(BOOKS)) >= NEEDED[0.9]


@pytest.mark.slow
@pytest.mark.parametrize("positives", [6, 25])
def test_noise_is_not_promoted(positives):
    assert sum(not noise_promoted(positives, seed)["promoted"] for seed in range(BOOKS)) >= NEEDED[0.98]
