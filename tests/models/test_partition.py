"""The best bins over pre-bins, against trying every partition and against optbinning."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import chi2_contingency

from creditlab.models.bins.edges import roundest
from creditlab.models.scorecard.binning import prebin_edges
from creditlab.models.scorecard.evidence import class_counts
from creditlab.models.scorecard.partition import TRENDS, BinLimits, Partitions


def merged(counts, cuts):
    return np.add.reduceat(counts, [0, *cuts])


def evidence(counts):
    """Weights of evidence, and the information value."""
    shares = np.array([one if one.all() else one + 0.5 for one in counts]) / counts.sum(axis=0)
    woe = np.log(shares[:, 0] / shares[:, 1])
    return woe, (shares[:, 0] - shares[:, 1]) @ woe


def has_trend(woe, trend):
    rises = list(np.diff(woe) < 0)
    return {
        "rising": all(rises),
        "falling": not any(rises),
        "peak": rises == sorted(rises, reverse=True),
        "valley": rises == sorted(rises),
        "any": True,
    }[trend]


def may_adjoin(two, woe, limits):
    deviance = chi2_contingency(two, correction=False, lambda_="log-likelihood")[0] if two.any(axis=0).all() else 0
    fewest = two.sum(axis=1).min()
    stands_out = fewest >= 10 and deviance >= 15 and abs(woe[0] - woe[1]) >= np.log(4)
    return fewest >= limits.min_rows or stands_out


def has_a_sliver(held, limits):
    sizes = held.sum(axis=1)
    return any(size < limits.min_rows <= min(sizes[:b].sum(), sizes[b + 1 :].sum()) for b, size in enumerate(sizes))


@pytest.mark.parametrize("seed", range(8))
def test_no_partition_is_better(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(8, 90, 7)
    positives = rng.binomial(sizes, rng.choice([0, 0.1, 0.2, 0.3, 0.5, 1], 7))
    rows = np.column_stack([sizes - positives, positives])
    counts = rows * rng.uniform(0.5, 2, rows.shape)
    limits = BinLimits(max_bins=3 + seed % 3, min_rows=40)
    allowed = {}
    for cuts in (cuts for count in range(limits.max_bins) for cuts in combinations(range(1, 7), count)):
        woe, information = evidence(merged(counts, cuts))
        held = merged(rows, cuts)
        if has_a_sliver(held, limits):
            continue
        if all(may_adjoin(held[[a, b]], woe[[a, b]], limits) for a, b in pairwise(range(len(held)))):
            allowed[cuts] = woe, information
    partitions = Partitions(counts, rows, counts.sum(axis=0), limits)
    for trend in TRENDS:
        options = {cuts: information for cuts, (woe, information) in allowed.items() if has_trend(woe, trend)}
        found = partitions.best(trend)
        assert found.information_value == pytest.approx(max(options.values()))
        assert options[tuple(found.cuts)] == pytest.approx(found.information_value)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ours", "theirs"), [("rising", "ascending"), ("falling", "descending"), ("peak", "peak"), ("valley", "valley")]
)
def test_optbinning_finds_no_more_information(ours, theirs):
    from optbinning import OptimalBinning

    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 1, 6000)
    y = (rng.random(6000) < expit(np.sin(2 * np.log(x)) - 0.2 * np.log(x) - 1)) * 1
    edges = prebin_edges(x, y)
    edges = edges[(edges > np.quantile(x, 0.01)) & (edges < np.quantile(x, 0.99))]
    rows = class_counts(np.searchsorted(edges, x, side="right"), y, len(edges) + 1)
    oracle = OptimalBinning(user_splits=edges, monotonic_trend=theirs, max_n_bins=6, min_bin_size=0.05).fit(x, y)
    _, reached = evidence(class_counts(np.searchsorted(oracle.splits, x, side="right"), y, len(oracle.splits) + 1))
    found = Partitions(rows, rows, rows.sum(axis=0), BinLimits(6, 300)).best(ours)
    assert evidence(merged(rows, found.cuts))[1] >= reached - 1e-12 > 0


@pytest.mark.parametrize(
    ("low", "high", "edge"),
    [(0.34, 0.35, 0.345), (987.2, 1003.9, 1000), (-0.2, 0.7, 0), (23_417, 25_102, 25_000), (-8.4, -7.7, -8)],
)
def test_the_roundest_number_between_two(low, high, edge):
    assert roundest(low, high) == edge
