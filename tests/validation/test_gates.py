"""Each gate on the fault that it is there to catch."""

import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
from benchmarks.safeguards.books import Book, noise
from benchmarks.safeguards.untracked import RIDGE, search

from creditlab.config import Gates
from creditlab.metrics.significance import Estimate
from creditlab.validation import gates

CHAMPION = "champion"
QUICK = *RIDGE, "folds=3"
STUMP = "model=tree", "model.params.leaves=2", "search.trials=1", "folds=3"


@pytest.fixture(scope="module")
def prime():
    return search(Book(0.01).sample(15_000, 0), *QUICK)


@pytest.fixture(scope="module")
def banded():
    frame = Book(0.2, banded=True).sample(4_000, 0).assign(ref=np.arange(4_000))
    return frame, search(frame, *QUICK, "data.id=ref")


def test_a_sound_model_passes_with_its_evidence_as_numbers(prime):
    found = prime.gates()
    assert [name for name, gate in found.items() if gate.result != gates.PASSED] == [CHAMPION]
    assert not prime.refused()
    predicted = prime.candidate.held_out.predicted["probability"].sum()
    assert found["calibration"].evidence["predicted"] == pytest.approx(predicted)
    assert f"{prime.candidate.held_out.y.sum()} defaults, {predicted:.0f} predicted" in found["calibration"].figure


def test_a_gate_is_read_back_from_the_json_of_the_history(prime):
    for gate in prime.gates().values():
        stored = gates.Gate(**json.loads(json.dumps(asdict(gate))))
        assert stored == gate
        assert stored.code is gate.code


@pytest.mark.parametrize("factor", [3, 0.01])
def test_calibration_is_relative_to_a_low_rate(prime, factor):
    assert prime.with_odds_times(factor).gates()["calibration"].result == gates.FAILED


def test_probabilities_that_are_right_only_on_average_fail_by_band(banded):
    candidate = banded[1].candidate
    rows = candidate.held_out
    flat = rows.predictions | {"probability": rows.y.mean() + 1e-6 * rows.predictions["probability"]}
    gate = gates.calibrated(replace(candidate, held_out=replace(rows, predictions=flat)), Gates())
    assert (gate.result, gate.evidence["odds_ratio"]) == (gates.FAILED, pytest.approx(1, abs=1e-4))


def test_a_poor_test_score_and_a_changed_model_fail(banded):
    candidate = banded[1].candidate
    performance, model = candidate.summary.performance, candidate.model
    poor = replace(performance, test_intervals={"roc_auc": Estimate(0.55, 0.5, 0.6)})
    summary = replace(candidate.summary, performance=poor)
    assert gates.test_confirms(replace(candidate, summary=summary), performance.corrected["roc_auc"], Gates()).refuses
    assert gates.reloads(model, candidate, Gates()).result == gates.PASSED
    assert gates.reloads(banded[1].with_odds_times(1.001).candidate.model, candidate, Gates()).refuses


def test_too_few_positives_are_not_judged_and_not_promoted():
    found = search(noise(1_200, 13, 2, 0), *QUICK).gates()
    gate = found["baseline"]
    assert (gate.result, gate.refuses, gate.evidence) == (gates.NOT_JUDGED, True, {"positives": 13})
    assert {found[name].result for name in ("test_set", "calibration")} == {gates.NOT_JUDGED}


class TestAgainstTheChampion:
    def test_a_stump_is_refused_on_banded_columns(self, banded):
        frame, champion = banded
        gate = search(frame.drop(columns="ref"), *STUMP).gates(champion)[CHAMPION]
        assert (gate.result, gate.evidence["rows"]) == (gates.FAILED, 800)

    def test_with_another_seed_only_rows_in_both_test_sets_count(self, banded):
        frame, champion = banded
        other = search(frame, *QUICK, "data.id=ref", "seed=1")
        shared = set(other.candidate.identity.test_rows) & set(champion.candidate.identity.test_rows)
        assert other.gates(champion)[CHAMPION].evidence["rows"] == len(shared) < 250

    def test_in_another_file_rows_are_known_by_their_id(self, banded):
        frame, champion = banded
        later = Book(0.2, banded=True).sample(2_000, 1).assign(ref=4_000 + np.arange(2_000))
        both = pd.concat([later, frame], ignore_index=True)
        other = search(both, *STUMP, "data.id=ref")
        trained = set(frame["ref"]) - set(champion.candidate.identity.test_rows)
        gate = other.gates(champion)[CHAMPION]
        assert gate.evidence["rows"] == len(set(both["ref"][other.candidate.identity.test_rows]) - trained)
        assert gate.result == gates.FAILED

    def test_without_ids_banded_rows_cannot_be_told_apart_so_it_is_refused(self, banded):
        gate = search(Book(0.2, banded=True).sample(2_000, 1), *QUICK).gates(banded[1])[CHAMPION]
        assert (gate.result, gate.refuses) == (gates.NOT_JUDGED, True)
        assert gate.evidence == {"rows": 0}

    def test_without_ids_distinct_values_will_do(self):
        old, new = (search(Book(0.2).sample(1_000, seed), *QUICK, f"label=s{seed}") for seed in (0, 1))
        assert new.gates(old)[CHAMPION].evidence["rows"] == 200
