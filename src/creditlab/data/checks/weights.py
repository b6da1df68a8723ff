"""The check for a sampling weight that is used as a feature."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..dataset import Dataset
from .finding import SEVERE, WARNING, Finding

_WEIGHT_NAME = re.compile(r"(?i)weight|wgt|(?:^|[\W_])(?:wt|freq|peso|poids|gewicht)(?:$|[\W_])")
_SAMPLING_NAME = re.compile(r"(?i)sampl|survey|case|freq")
_UNMISTAKABLE_NAME = re.compile(r"(?i)(?:sampl(?:e|ing)|survey)[\W_]?(?:weight|wgt|wt)")
_MOST_STRATA = 20


def sampling_weight(dataset: Dataset) -> Iterator[Finding]:
    """Find positive features that are named like a weight, or are 1 for the smallest class and more for the rest."""
    if dataset.table.data.weight:
        return
    strata = dataset.structure.strata
    for column, values in zip(dataset.train.columns, dataset.train.coded.T, strict=True):
        if column.nominal or not (values > 0).all():
            continue
        few = len(np.unique(values)) <= _MOST_STRATA
        named = _WEIGHT_NAME.search(column.name) and (few or _SAMPLING_NAME.search(column.name))
        by_class = False
        if few and strata is not None:
            smallest = strata == np.bincount(strata).argmin()
            by_class = bool((values[smallest] == 1).all() and (values[~smallest] > 1).all())
        if named or by_class:
            message = (
                f"'{column.name}' looks like a sampling weight, but is used as a feature. "
                f"Set data.weight='{column.name}', or add it to data.drop if it is unknown at the time of the decision."
            )
            yield Finding(SEVERE if _UNMISTAKABLE_NAME.search(column.name) else WARNING, column.name, message)


def merge_weight_leaks(findings: list[Finding]) -> list[Finding]:
    """Replace a weight's `leak` finding with a severe `sampling_weight` finding, which names the right fix."""
    weights = {finding.column for finding in findings if finding.code == "sampling_weight"}
    leaks = {finding.column: finding for finding in findings if finding.code == "leak" and finding.column in weights}
    merged = []
    for finding in findings:
        leak = leaks.get(finding.column)
        if leak and finding.code == "sampling_weight":
            message = f"{finding.message} As a feature, it gives the outcome away."
            accepted = finding.accepted or leak.accepted
            merged.append(replace(finding, severity=leak.severity, message=message, accepted=accepted))
        elif finding is not leak:
            merged.append(finding)
    return merged
