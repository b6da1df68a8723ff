"""creditlab run"""

from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import yaml

from ..composition import Composer, make_job, parse_overrides, sweep
from ..config import Job
from ..errors import require_choice
from ..execution import make_executor
from ..search.deadline import Deadline
from ..tracking.store.location import redact_within, work_folder

if TYPE_CHECKING:
    from ..verbs.run.job import Results


def main(arguments: Namespace) -> None:
    composer = Composer(arguments.config_dir)
    words = arguments.overrides
    variants = sweep(words, composer.options) if arguments.multirun else [parse_overrides(words)]
    if arguments.info:
        composer.show_info(arguments.info, variants[0])
        return
    jobs = [make_job(composer, overrides) for overrides in variants]
    if arguments.cfg:
        _print_configs(jobs, arguments.package)
        return
    first = jobs[0].searches[0]
    deadline = Deadline(first.search.time_limit)
    # The workers start up while this process does its own slow imports.
    with make_executor(first.executor, first.workers, work_folder() / "folds") as executor:
        from ..verbs.run.job import prepare_job, run_prepared
        from .progress_bar import ProgressBar

        progress = ProgressBar()
        for done, (job, ready) in enumerate([(job, prepare_job(job)) for job in jobs]):
            if deadline.passed:
                progress.say(f"search.time_limit was reached after {done} of the {len(jobs)} jobs.")
                break
            _report(job, run_prepared(job, ready, executor, arguments.command, progress, deadline))


def _print_configs(jobs: list[Job], package: str | None) -> None:
    parts: list[Any] = [asdict(config) for job in jobs for config in job.searches]
    for name in package.split(".") if package else ():
        require_choice("--package", name, parts[0] if isinstance(parts[0], dict) else ())
        parts = [part.get(name) for part in parts]
    print(yaml.safe_dump_all(redact_within(parts), sort_keys=False, allow_unicode=True), end="")


def _report(job: Job, results: "Results") -> None:
    from ..display.formats import params_text
    from ..report.ranking.tables import beside_published, search_table
    from .card import show_card
    from .policy import show_search_cutoff
    from .terminal import say, show, show_comparison, suggest

    summary = results.summaries[0]
    say()
    if job.published:
        say("Our test scores, with the published ones in brackets. The published split differs from ours.", "bold")
        show(beside_published(results.summaries, job.published))
    if job.several:
        for comparison in results.comparisons():
            show_comparison(comparison)
            show_search_cutoff(comparison.leader, results.cutoffs[comparison.leader.run_id])
    else:
        show_card(summary)
        say(f"Winner: {summary.label} {params_text(summary.params)}", "bold")
        if summary.columns:
            say(f"Columns: {', '.join(summary.columns)}")
        threshold = "" if summary.threshold is None else f"; threshold {summary.threshold:.3f}"
        say(f"Run {summary.run_id}{threshold}")
        show(search_table(summary))
        show_search_cutoff(summary, results.cutoffs[summary.run_id])
    steps = [
        (["ui", summary.name], "every trial, with its picture and model"),
        (["compare", summary.name, "-o", "report.html"], "the ranking, and a report"),
        (["promote", summary.name], "make the leader the champion"),
    ]
    if summary.family == "scorecard" and not job.several:
        steps.append((["bins", summary.name, "-o", "bins.yaml"], "the bins, as a file to edit"))
    suggest(*steps)
