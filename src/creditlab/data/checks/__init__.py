"""Checks for problems in the data. Each is one function, whose name is its code; docs/checks.md explains them."""

from dataclasses import replace

from ...errors import require_choice
from ...scoring import StoredModel
from ...scoring.usage import used_columns
from ...scoring.values import name_key
from ..dataset import Dataset
from .benchmarks import reversed_benchmark
from .binned_codes import has_bins_for
from .codes import code_as_number
from .columns import few_positives, near_duplicate_columns, unreadable_values
from .customers import shared_customers
from .extremes import extreme_values, missing_code
from .finding import SEVERE, Finding
from .labels import positive_class
from .leaks import after_outcome, escalate_after_outcome, leak
from .periods import period_rows
from .protected import protected_attribute
from .rows import drift, duplicate_rows
from .weights import merge_weight_leaks, sampling_weight

__all__ = ["CHECKS", "SEVERE", "Finding", "findings_for_model", "run_checks"]

_FUNCTIONS = (
    period_rows,
    leak,
    sampling_weight,
    after_outcome,
    positive_class,
    duplicate_rows,
    shared_customers,
    drift,
    few_positives,
    missing_code,
    extreme_values,
    near_duplicate_columns,
    unreadable_values,
    code_as_number,
    protected_attribute,
    reversed_benchmark,
)
CHECKS = {check.__name__: check for check in _FUNCTIONS}
# These concern only the feature that they name. A leak or a weight says something about the whole file.
_ABOUT_ONE_FEATURE = {
    check.__name__
    for check in (
        after_outcome,
        missing_code,
        extreme_values,
        near_duplicate_columns,
        unreadable_values,
        code_as_number,
        protected_attribute,
    )
}


def run_checks(dataset: Dataset) -> list[Finding]:
    """Run every check, and return the findings with the severe ones first."""
    accepted = dataset.table.data.accept
    for entry in accepted:
        require_choice("check in data.accept", entry.partition(":")[0], CHECKS)
    keys = set(map(name_key, accepted))
    findings = []
    for code, check in CHECKS.items():
        for finding in check(dataset):
            is_accepted = code in keys or name_key(f"{code}:{finding.column}") in keys
            findings.append(replace(finding, code=code, accepted=is_accepted))
    return sorted(merge_weight_leaks(escalate_after_outcome(findings)), key=lambda finding: finding.severity != SEVERE)


def findings_for_model(findings: list[Finding], model: StoredModel) -> list[Finding]:
    """Leave out the findings on features that the model does not use, and on codes that have their own bins.

    Accepted ones stay, as a record.
    """
    columns = [model.columns[j] for j in used_columns(model.pipeline)]
    used = {name for column in columns for name in (column.name, column.input_name)}
    positions = {column.name: j for j, column in enumerate(model.columns)}

    def applies(finding: Finding) -> bool:
        if finding.code in _ABOUT_ONE_FEATURE and finding.column not in used:
            return False
        codes = finding.special_codes
        return not (codes and has_bins_for(model.pipeline, positions[finding.column], codes))

    return [finding for finding in findings if finding.accepted or applies(finding)]
