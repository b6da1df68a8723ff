"""creditlab cutoff"""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from ..composition import parse_overrides
from ..errors import UserError
from ..export.files import TABLE_WRITERS, atomic_write, check_destination
from ..report.policy import ONLY_THE_ACCEPTED, recommendation, swap_sentences
from ..tracking.store.client import open_store
from ..validation.policy.cutoffs import thinned
from ..validation.policy.grades import scale_table
from ..verbs.cutoff.function import CutoffRequest, CutoffResult, cutoff
from .policy import show_back_test, show_cutoff
from .reading import row_source
from .terminal import say, show, suggest

_SHOWN_STEPS = 10
_USUAL_GRADES = 10


def main(arguments: Namespace) -> None:
    overrides = parse_overrides(arguments.overrides)
    source = row_source(arguments.file, overrides) if arguments.file or overrides else None
    for path in filter(None, (arguments.output, arguments.propose_grades)):
        check_destination(path, TABLE_WRITERS, arguments.file)
    request = CutoffRequest(arguments.model, arguments.against, arguments.approve, source, _grade_count(arguments))
    with open_store() as store:
        result = cutoff(store, arguments.name, request)
    for note in result.notes:
        say(note, "yellow")
    _show(result)
    if arguments.output:
        _write(result.study.table, arguments.output)
    if arguments.propose_grades:
        _write(scale_table(result.proposed), arguments.propose_grades)
    suggest((_promotion(arguments, result), "decide by this cut-off"))


def _grade_count(arguments: Namespace) -> int | None:
    if arguments.propose_grades:
        return _USUAL_GRADES if arguments.grade_count is None else arguments.grade_count
    if arguments.grade_count is not None:
        raise UserError("--grade-count needs --propose-grades FILE, which the scale is written to.")
    return None


def _show(result: CutoffResult) -> None:
    study, label = result.study, result.summary.label
    approvals = study.recommended.approvals
    which = f"version {result.version}" if result.version else f"run {result.summary.run_id}"
    say(f"The cut-offs of {label} ({which}) on {approvals[0].rows}", "bold")
    shown = thinned(study.table, _SHOWN_STEPS, study.chosen)
    marks = ["<" if row == study.chosen else "" for row in shown.index]
    show(shown.assign(threshold=shown["threshold"].map("{:.6g}".format), **{"": marks}))
    show_cutoff(study.present, "The present cut-off")
    heading, *details = recommendation(study)
    say(heading, "bold")
    for sentence in [*details, ONLY_THE_ACCEPTED]:
        say(sentence)
    for rival, swap_sets in study.swap_sets.items():
        say()
        say(f"The swap set against {rival}, at that approval rate:", "bold")
        cells = swap_sets[0].cells
        show(cells.assign(rows=cells["rows"].round().astype(int)))
        for sentence in swap_sentences(swap_sets, label, rival, result.simpler.get(rival)):
            say(sentence)
    say()
    if result.back_test:
        show_back_test(result.back_test, approvals[-1].rows)


def _write(table: pd.DataFrame, path: Path) -> None:
    with atomic_write(path) as draft:
        TABLE_WRITERS[path.suffix.lower()](draft, [table])
    say(f"Wrote {path}")


def _promotion(arguments: Namespace, result: CutoffResult) -> list[str]:
    chosen = result.study.recommended
    words = ["promote", arguments.name, "--run", result.summary.run_id[:8]]
    words += ["--threshold", str(chosen.threshold)] if chosen.points is None else ["--points", str(chosen.points)]
    return [*words, "--grades", str(arguments.propose_grades)] if arguments.propose_grades else words
