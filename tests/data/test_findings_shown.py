"""A finding is left out where the model has dealt with it, and similar findings are shown as one."""

from dataclasses import replace

import numpy as np
import pytest

from creditlab.data.checks import findings_for_model, run_checks
from creditlab.display.text import to_text
from creditlab.report.findings import brief_findings, finding_blocks, standing_warnings
from creditlab.scoring.features import Feature
from creditlab.scoring.pipeline import Pipeline
from helpers import dataset_of, loans
from loan_books import found
from stored import stored_fit


def book():
    """The feature that matters most has two codes, one at each end."""
    frame, n = loans(800), np.arange(800)
    return frame.assign(debt=np.select([n % 10 == 0, n % 10 == 1], [-1, 9999], (100 * frame["debt"]).round()))


def codes_reported(model):
    findings = findings_for_model(run_checks(dataset_of(book(), "folds=3")), model)
    return [code for finding in findings for code in finding.special_codes]


@pytest.mark.parametrize(
    ("family", "codes", "reported"),
    [("scorecard", "null", [-1, 9999]), ("scorecard", "{debt: [-1]}", [9999]), ("additive", "[-1,9999]", [])],
)
def test_a_code_with_its_own_bin_is_not_reported(family, codes, reported):
    assert codes_reported(stored_fit(book(), family, f"model.params.special_codes={codes}")) == reported


def test_a_blend_has_dealt_with_a_code_only_if_every_member_has():
    card = stored_fit(book(), "scorecard", "model.params.special_codes=[-1,9999]")
    as_read = [Feature(column.name, j, column.name, "number") for j, column in enumerate(card.columns)]
    for other, reported in ((card, []), (stored_fit(book(), "tree"), [-1, 9999])):
        members = [{"pipeline": model.pipeline.to_dict()} for model in (card, other)]
        blend = replace(card, pipeline=Pipeline(as_read, {"kind": "blend", "members": members}))
        assert codes_reported(blend) == reported


@pytest.mark.parametrize("show", [finding_blocks, brief_findings, standing_warnings])
def test_nine_findings_on_age_are_one_paragraph_that_names_each(show):
    rng = np.random.default_rng(0)
    ages = ["age", *(f"age_band_{n}" for n in range(8))]
    frame = loans(1000).assign(**{name: rng.integers(0, 2, 1000) for name in [*ages, "married"]})
    findings = list(found(frame).values())
    on_age, on_marriage = (line for line in to_text(show(findings)).split("Warning ") if "[protected_" in line)
    assert all(f"'{name}'" in on_age for name in ages)
    assert "'married'" in on_marriage
    in_full = " ".join(to_text(show(findings), details=True).split())
    assert all(finding.message in in_full for finding in findings)
