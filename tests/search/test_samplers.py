"""Spaces, and the samplers that draw from them."""

from typing import ClassVar

import numpy as np
import pytest

from creditlab.config import SAMPLERS, SearchConfig
from creditlab.errors import UserError
from creditlab.search.samplers import Sampler, key_of, sampler_used
from creditlab.search.space import parse_space


def proposals(spec, sampler, trials):
    drawn, asking = [], Sampler(parse_space(spec, {}, []), SearchConfig(sampler, trials), 0, repr)
    for batch in asking.batches():
        drawn += batch
        asking.tell([-abs(np.log(params.get("C", 1))) for params in batch])
    return drawn


class TestSamplers:
    SPEC: ClassVar = {
        "kernel": ["radial", "polynomial"],
        "degree": {"low": 2, "high": 4, "when": {"kernel": "polynomial"}},
        "C": {"low": 0.01, "high": 100, "log": True},
    }

    @pytest.mark.parametrize("sampler", SAMPLERS)
    def test_trials_are_distinct_in_range_and_conditional(self, sampler):
        drawn = proposals(self.SPEC, sampler, 20)
        assert len(set(map(key_of, drawn))) == 20
        assert all(
            0.01 <= params["C"] <= 100 and ("degree" in params) == (params["kernel"] == "polynomial")
            for params in drawn
        )

    @pytest.mark.parametrize("sampler", SAMPLERS)
    def test_a_small_space_is_tried_once_in_full(self, sampler):
        spec = {
            "C": {"low": 1, "high": 3, "step": 0.5},
            "kind": ["a", "b"],
            "n": {"choices": [1, 2], "sweep": True, "when": {"kind": "a"}},
        }
        assert sorted(map(key_of, proposals(spec, sampler, 40))) == sorted(
            map(key_of, parse_space(spec, {}, []).grid())
        )

    @pytest.mark.parametrize("sampler", SAMPLERS)
    def test_more_trials_begin_with_the_same_ones(self, sampler):
        assert proposals(self.SPEC, sampler, 19)[:11] == proposals(self.SPEC, sampler, 11)

    @pytest.mark.parametrize("sampler", ["tpe", "genetic"])
    def test_results_steer_the_search(self, sampler):
        misses = [abs(np.log(params["C"])) for params in proposals(self.SPEC, sampler, 64)]
        assert np.median(misses[-24:]) < 0.6 * np.log(100) / 2  # at random, the median is half the range

    @pytest.mark.parametrize(
        "entry",
        [[], {"low": 2, "high": 1}, {"low": 0, "high": 1, "log": True}, {"lo": 1}, {"low": 0, "high": 1, "step": 0}],
    )
    def test_a_bad_dimension_is_named(self, entry):
        with pytest.raises(UserError, match=r"space\.C"):
            parse_space({"C": entry}, {}, [])


@pytest.mark.parametrize("sampler", ["tpe", "genetic"])
@pytest.mark.parametrize("swept", [[1], [1, 2, 3]])
def test_the_sampler_used_is_random_exactly_while_results_do_not_matter(sampler, swept):
    space = parse_space({"C": {"low": 0.01, "high": 100.0}, "k": {"choices": swept, "sweep": True}}, {}, [])

    def drawn(sign):
        found, asking = [], Sampler(space, SearchConfig(sampler, 40), 0, repr)
        for batch in asking.batches():
            found += batch
            asking.tell([sign * params["C"] for params in batch])
        return found

    up, down = drawn(1), drawn(-1)
    at_random = next(number for number in range(40) if up[number] != down[number])
    for count, expected in ((at_random, "random"), (at_random + 1, sampler)):
        trials = [(params, True) for params in up[:count]]
        assert sampler_used(space, SearchConfig(sampler, count), trials) == expected
