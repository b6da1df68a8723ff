"""Cut-offs, swap sets, grades and recalibration against hand calculations, SciPy and known populations."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit, logit

from creditlab.data.sources.policy_tables import read_grades, read_reason_texts
from creditlab.errors import UserError
from creditlab.prepare.row_metadata import NO_METADATA, RowMetadata
from creditlab.scoring.policy import Grade, PointsScale, Policy, ReasonText, Recalibration
from creditlab.validation.policy.change import CommonRows
from creditlab.validation.policy.cutoffs import approval_at, cheapest, every_cutoff, nearest_to
from creditlab.validation.policy.grades import back_test, propose_grades
from creditlab.validation.policy.recalibration import to_outcomes, to_rate
from creditlab.validation.policy.rows import ScoredRows
from creditlab.validation.policy.swap_set import swap_set

PROBABILITY = np.array([0.1, 0.2, 0.2, 0.4, 0.6, 0.9])
EXPOSURE = np.array([100, 200, 100, 300, 100, 200])
# Approved, they earn 10, 20, -50, 30, -50 and -100.
SIX = ScoredRows(
    "six rows",
    y=np.array([0, 0, 1, 0, 1, 1]),
    metadata=RowMetadata(weight=np.array([3.0, 2, 1, 2, 1, 1]), gain=0.1 * EXPOSURE, loss=0.5 * EXPOSURE),
    log_odds=logit(PROBABILITY),
    rivals={"old": np.array([1.0, 5, 2, 3, 3, 6])},
)
SCALE = Policy(grades=[Grade("A", 0.1), Grade("B", 0.3), Grade("C", 0.5), Grade("D", 1.0)])


def book(rows, seed, level=-2.0, slope=1.0):
    """The model's log-odds are right at the level -2 and the slope 1."""
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=rows)
    y = (rng.random(rows) < expit(level + slope * risk)).astype(int)
    return ScoredRows("the book", y, NO_METADATA, risk - 2, rivals={"old": risk + rng.normal(size=rows)})


def test_the_table_by_hand():
    table = every_cutoff(SIX, Policy())
    assert table["threshold"].tolist() == [0.15, 0.3, 0.5, 0.75, 0.95]
    assert_allclose(table["approval_rate"], [0.3, 0.6, 0.8, 0.9, 1])
    assert_allclose(table["bad_rate"], [0, 1 / 6, 1 / 8, 2 / 9, 0.3])
    assert_allclose(table["profit"], [3, 2, 8, 3, -7])
    assert nearest_to(table, 0.7) == 1
    assert [cheapest(table, miss_cost, 1) for miss_cost in (2, 5)] == [2, 0]
    at = approval_at(SIX, Policy(), 0.5)
    assert_allclose([at.approval_rate.value, at.bad_rate.value, at.profit.value], [0.8, 1 / 8, 8])


def test_no_cutoff_parts_two_probabilities_that_differ_by_rounding():
    noisy = replace(SIX, log_odds=SIX.log_odds + np.array([0, 0, 1e-14, 0, 0, 0]))
    assert len(set(noisy.probability(Policy()))) == 6
    assert_allclose(every_cutoff(noisy, Policy())["approval_rate"], [0.3, 0.6, 0.8, 0.9, 1])
    assert approval_at(noisy, Policy(), noisy.probability(Policy())[2]).approval_rate.value == pytest.approx(0.3)


def test_the_swap_set_by_hand_with_a_tie_split():
    # We approve the first three rows. The rival approves the first and third, and two thirds of its tied pair.
    swap = swap_set(SIX, PROBABILITY, 0.3, "new", "old")
    assert swap.cells["approved_by"].tolist() == ["both", "only new", "only old", "neither"]
    assert_allclose(swap.cells["rows"], [2, 1, 4 / 3, 5 / 3])
    assert_allclose(swap.cells["share"], [0.4, 0.2, 0.2, 0.2])
    assert_allclose(swap.cells["bad_rate"], [1 / 4, 0, 1 / 3, 2 / 3])
    assert swap.bad_rate_difference.value == pytest.approx(1 / 6 - (1 + 2 / 3) / 6)
    assert swap.profit_difference.value == pytest.approx((40 - 2 / 3 * (60 - 50)) / 10)


def test_a_plain_share_has_scipys_wilson_interval():
    rows = book(300, 0)
    share = rows.share(rows.y, np.ones(300, dtype=bool))
    assert_allclose([share.low, share.high], stats.binomtest(rows.y.sum(), 300).proportion_ci(method="wilson"))


def test_intervals_hold_at_a_one_percent_rate_with_sampled_goods():
    def figures(rows):
        rows = replace(
            rows, metadata=replace(rows.metadata, gain=np.full(len(rows.y), 1.0), loss=np.full(len(rows.y), 40.0))
        )
        at, swap = approval_at(rows, Policy(), 0.25), swap_set(rows, expit(rows.log_odds), 0.25, "new", "old")
        return [at.approval_rate, at.bad_rate, at.profit, swap.bad_rate_difference, swap.profit_difference]

    def sample(seed):
        rows = book(10_000, seed, level=-5.1)
        kept = (rows.y == 1) | (np.arange(10_000) % 5 == 0)
        metadata = RowMetadata(weight=np.where(rows.y[kept] == 1, 1.0, 5.0))
        return ScoredRows("", rows.y[kept], metadata, rows.log_odds[kept], rivals={"old": rows.rivals["old"][kept]})

    truth = [one.value for one in figures(book(1_000_000, 0, level=-5.1))]
    covered = [
        [one.low <= true <= one.high for one, true in zip(figures(sample(seed)), truth, strict=True)]
        for seed in range(1, 201)
    ]
    assert np.mean(covered, axis=0).min() > 0.9  # three standard errors below 95%


@pytest.mark.parametrize("line", [None, Recalibration(0.8, 0.3, 0.0, "")])
def test_a_cut_off_in_points_lies_between_whole_points(line):
    scale = PointsScale(600, 50, 20)
    assert_allclose(np.exp(-scale.log_odds(np.array([580, 600, 620]))), [25, 50, 100])
    policy = Policy(scale, line)
    rows = replace(SIX, points=np.array([560, 549, 549, 548, 530, 500]))
    assert (rows.probability(policy) < policy.threshold_at(549)).tolist() == [True] * 3 + [False] * 3
    assert policy.lowest_approved(policy.threshold_at(549)) == 549
    assert every_cutoff(rows, policy)["points"].tolist() == [560, 549, 548, 530, 500]


def test_the_back_test_against_scipy():
    probability = np.repeat([0.1, 0.2, 0.7], [100, 60, 40])
    y = np.concatenate([np.arange(100) < 17, np.arange(60) < 12, np.arange(40) < 20]).astype(int)
    test = back_test(SCALE, y, probability, NO_METADATA)
    table = test.table.set_index("grade")
    assert table["rows"].to_dict() == {"A": 100, "B": 60, "C": 0, "D": 40, "(all)": 200}
    expected = stats.beta.cdf([0.1, 0.2, 0.7, 0.25], [17.5, 12.5, 20.5, 49.5], [83.5, 48.5, 20.5, 151.5])
    assert_allclose(table["jeffreys_p"].drop("C"), expected)
    assert test.herfindahl == pytest.approx(0.5**2 + 0.3**2 + 0.2**2)
    heavy = back_test(SCALE, y, probability, RowMetadata(weight=np.full(200, 1000.0)))
    assert_allclose(heavy.table["jeffreys_p"], test.table["jeffreys_p"])


@pytest.mark.parametrize(("bads_in_a", "flagged"), [(24, []), (45, [("A", "B")])])
def test_grades_are_out_of_order_only_significantly(bads_in_a, flagged):
    y = np.concatenate([np.arange(100) < bads_in_a, np.arange(100) < 20]).astype(int)
    assert back_test(SCALE, y, np.repeat([0.05, 0.2], 100), NO_METADATA).out_of_order == flagged


@pytest.mark.parametrize(("bads_in_a", "underestimated"), [(9, []), (10, ["A"])])
def test_a_grade_is_underestimated_at_five_percent_shared_among_the_filled_grades(bads_in_a, underestimated):
    p = stats.beta.cdf(0.05, bads_in_a + 0.5, 100 - bads_in_a + 0.5)
    assert 0.05 / 4 < p < 0.05  # so sharing among one grade, or among all four, would give another answer
    y = np.concatenate([np.arange(100) < bads_in_a, np.arange(100) < 20]).astype(int)
    assert back_test(SCALE, y, np.repeat([0.05, 0.2], 100), NO_METADATA).underestimated == underestimated


def test_a_proposed_scale_has_even_steps_and_no_empty_grade():
    probability = expit(book(5000, 0).log_odds)
    grades = propose_grades(probability, np.ones(5000), 10)
    steps = np.diff(logit([grade.upper for grade in grades[:-1]]))
    assert_allclose(steps, 2 * stats.norm.ppf(0.95) / 8, rtol=0.1)
    assert (len(grades), grades[-1].upper) == (10, 1)
    assert len(propose_grades(np.repeat([0.01, 0.2, 0.6], 50), np.ones(150), 10)) == 3


def test_recalibration_finds_a_planted_level_and_slope():
    rows = book(100_000, 0, level=-1.5, slope=0.7)
    level, both = (to_outcomes(Policy(), rows, with_slope) for with_slope in (False, True))
    assert level.recalibration.slope == 1
    assert_allclose([both.recalibration.slope, both.recalibration.shift], [0.7, -1.5 + 2 * 0.7], atol=0.05)
    assert_allclose([rows.probability(policy).mean() for policy in (level, both)], rows.y.mean())
    with pytest.raises(UserError, match="barely predict"):
        to_outcomes(Policy(), book(5000, 0, slope=-1), with_slope=True)
    with pytest.raises(UserError, match="needs 10 rows of each outcome"):
        to_outcomes(Policy(), SIX, with_slope=False)


def test_a_given_rate_is_the_weighted_mean_and_changes_decisions():
    policy = to_rate(Policy(), SIX, 0.01)
    assert np.average(SIX.probability(policy), weights=SIX.weight) == pytest.approx(0.01)
    output = {"task": "binary", "threshold": 0.3}
    change = CommonRows(SIX, SIX).change(*(SimpleNamespace(policy=one, output=output) for one in (Policy(), policy)))
    assert (change.newly_declined, change.newly_approved) == (0, 3)


def test_columns_of_one_code_are_summed_before_ranking():
    texts = [ReasonText("a", "R1", "one"), ReasonText("B", "R2", "two"), ReasonText("c", "R2", "two")]
    contributions = np.array([[3.0, 2, 2], [3, 2, -2]])
    reasons = Policy(reason_texts=texts).coded_reasons(["a", "b", "c"], contributions, 2)
    assert pd.DataFrame(reasons).to_numpy().tolist() == [["two", "one", "R2", "R1"], ["one", "", "R1", ""]]


def test_a_scale_is_read_as_people_write_it(tmp_path):
    (tmp_path / "scale.csv").write_text("Grade;Upper\n03;1\n01;0,02\nNA;10%\n")
    assert read_grades(tmp_path / "scale.csv") == [Grade("01", 0.02), Grade("NA", 0.1), Grade("03", 1.0)]


@pytest.mark.parametrize(
    ("read", "text", "said"),
    [
        (read_grades, "grade,upper\nA,0.1\nB,0.9", "ends at 0.9"),
        (read_grades, "grade,upper\nA,10\nB,100", "the upper bound '10'"),
        (read_grades, "grade,upper\nA,low\nB,1", "the upper bound 'low'"),
        (read_grades, "grade,upper\nA,0.1\nA,1", "'A' more than once"),
        (read_grades, "grade,upper\nA,1\nB,1", "same upper"),
        (read_grades, "grade,pd\nA,1", "needs the columns grade, upper"),
        (read_grades, "grade,upper\n", "no rows"),
        (read_reason_texts, "column,code,text\na,R1,one\nb,R1,two", "several texts"),
        (read_reason_texts, "column,code,text\na,R1,one\nb,R2,", "no text in data row 2"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, read, text, said):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(UserError, match=said):
        read(tmp_path / "table.csv")
