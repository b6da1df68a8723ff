"""Showing what a policy does."""

from ..report.policy import back_test_sentences, cutoff_sentences
from ..tasks.binary import Binary
from ..validation.policy.grades import BackTest
from ..validation.policy.study import Cutoff
from ..validation.summary import SearchSummary
from .terminal import say, show


def show_cutoff(cutoff: Cutoff | None, title: str = "The cut-off") -> None:
    for sentence in cutoff_sentences(cutoff, title) if cutoff else ():
        say(sentence)


def show_search_cutoff(summary: SearchSummary, cutoff: Cutoff | None) -> None:
    task = summary.task
    if not isinstance(task, Binary):
        return
    show_cutoff(cutoff, f"The cut-off of {summary.label}")
    if task.threshold == "native":
        say("That is the model's own boundary, and has no business meaning. `creditlab cutoff` helps to choose one.")
        if task.base_rate:
            say("It can move along with data.base_rate, so that the probabilities change and no decision does.")


def show_back_test(test: BackTest, rows: str) -> None:
    say(f"The grades on {rows}:", "bold")
    show(test.table)
    explanation, *warnings = back_test_sentences(test)
    say(explanation)
    for warning in warnings:
        say(warning, "yellow")
