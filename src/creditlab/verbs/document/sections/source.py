"""The section on the data: where it came from, how it was split, and what the checks found."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ....data.checks.finding import SEVERE
from ....display.blocks import Answer, Block, Bullets, Code, Heading, Text
from ....display.formats import counted, share_text
from ....report.findings import waterfall_table
from ....report.model.data import columns_details, findings_blocks
from ....report.model.words import class_words
from ....report.numbers import joined
from ..data import DocumentData

_MOST_DATES = 3  # columns whose range is given


def source_blocks(data: DocumentData) -> Iterator[Block]:
    """Yield the facts of the data, its exclusions, and the findings of its checks."""
    summary, profile, group = data.summary, data.summary.profile, data.origin.config.data.group
    yield Text(_conclusion(data))
    yield Answer("Source", _source(data))
    yield Answer("Target", f"'{profile['target']}' ({summary.task.name}): {profile['balance']}.")
    if data.decisions:
        good, bad = summary.task.labels
        yield Answer("Default", f"The value '{bad}' counts as a default, and a prediction of '{good}' as an approval.")
    sizes = f"{profile['train_rows']:,} in the training set and {profile['test_rows']:,} in the test set"
    yield Answer("Rows", f"{profile['rows']:,}, {f'with {sizes}' if summary.has_test_set else 'all for training'}.")
    yield from _periods(data)
    yield Answer("Test set", _test_set(data))
    yield Answer("Cross-validation", _folds(data))
    if group and data.origin.config.data.time:
        yield Answer("Customers", f"Rows with the same '{group}' count as one customer in every interval.")
    elif group:
        yield Answer("Customers", f"Rows with the same '{group}' stay on the same side of every split.")
    yield Answer("Weights", _weights(data))
    yield Heading("Exclusions, and how the file was read")
    earlier = "Only the author can say what was excluded before the data reached creditlab."
    yield waterfall_table(profile["waterfall"])
    nothing = [] if len(profile["waterfall"]) > 1 else ["creditlab excluded no rows."]
    yield Bullets([*(profile["notes"] or nothing), earlier])
    if profile["recipe"]:
        yield Heading("The recipe that built the sample")
        yield Code(profile["recipe"])
    yield Heading("Findings")
    yield from findings_blocks(summary)
    yield columns_details(summary)


def _conclusion(data: DocumentData) -> str:
    findings = data.summary.findings
    counts = Counter("severe problem" if finding.severity == SEVERE else "warning" for finding in findings)
    found = joined([counted(count, noun) for noun, count in sorted(counts.items())] or ["no problem"])
    return f"The data has {data.summary.profile['rows']:,} rows. Its checks report {found} for this model."


def _periods(data: DocumentData) -> Iterator[Answer]:
    dated = [one for one in data.summary.profile["columns"] if one["kind"] in ("time", "date") and one["values"]]
    for column in sorted(dated, key=lambda one: one["kind"] != "time")[:_MOST_DATES]:
        tested = f", and from {column['test_values']} in the test set" if column.get("test_values") else ""
        yield Answer("Period", f"'{column['column']}' runs from {column['values']} in the training set{tested}.")
    if not dated:
        yield Answer("Period", "The search recorded no dates, so only the author can say which period the rows cover.")


def _source(data: DocumentData) -> str:
    source = data.origin.config.data
    if source.builtin:
        return f"The built-in data set {source.builtin}"
    if source.query:
        return f"The query: {source.query}"
    return str(data.origin.data_file or source.path or "A data frame, given in Python")


def _test_set(data: DocumentData) -> str:
    config = data.origin.config
    if not data.summary.has_test_set:
        return "None, because the search had test_size=0."
    if config.data.test:
        return f"The rows of {Path(config.data.test).name}. creditlab does not require them to be from a later period."
    if config.data.time:
        gap = f", after a gap of {config.data.time_gap}" if config.data.time_gap not in (None, "0") else ""
        return f"The latest rows by '{config.data.time}'{gap}."
    return f"A random {config.test_size:.0%} of the rows, drawn with the seed {config.seed}."


def _folds(data: DocumentData) -> str:
    config, count = data.origin.config, data.fold_count
    said = f"{count} random folds of the training set, drawn with the seed {config.seed}."
    if config.data.fold:
        said = f"{count} folds of the training set, given by '{config.data.fold}'."
    elif config.data.time:
        said = f"{count} folds in the order of '{config.data.time}', each scored by a model of earlier rows."
    if config.repeats > 1:
        said += (
            f" They were drawn {config.repeats} times, and the metrics are means over all of them. A row counts once "
            "in every interval. Calibration, cut-offs and counts of rows use the first draw."
        )
    if data.summary.performance.nested:
        said += f" For the nested score, the whole search was repeated within each of {config.outer_folds} outer folds."
    return said


def _weights(data: DocumentData) -> str:
    source = data.origin.config.data
    if source.weight:
        return f"'{source.weight}' says how many cases each row stands for. Every rate and metric is weighted by it."
    if source.base_rate:
        return f"The population's {class_words(data.summary.task).rate} was given as {share_text(source.base_rate)}."
    return "None. The rows are assumed to represent the population."
