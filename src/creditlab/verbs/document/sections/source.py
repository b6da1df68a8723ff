"""The section on the data: where it came from, how it was split, and what the checks found."""

from collections.abc import Iterator
from pathlib import Path

from ....display.blocks import Answer, Block, Bullets, Heading
from ....display.formats import share_text
from ....report.model.data import columns_details, findings_blocks
from ....report.model.words import class_words
from ..data import DocumentData


def source_blocks(data: DocumentData) -> Iterator[Block]:
    """Yield the facts of the data, its exclusions, and the findings of its checks."""
    summary, profile, group = data.summary, data.summary.profile, data.origin.config.data.group
    yield Answer("Source", _source(data))
    yield Answer("Target", f"'{profile['target']}' ({summary.task.name}): {profile['balance']}.")
    if data.decisions:
        good, bad = summary.task.labels
        yield Answer("Default", f"The value '{bad}' counts as a default, and a prediction of '{good}' as an approval.")
    sizes = f"{profile['train_rows']:,} in the training set and {profile['test_rows']:,} in the test set"
    yield Answer("Rows", f"{profile['rows']:,}, with {sizes}.")
    yield Answer("Test set", _test_set(data))
    if group:
        yield Answer("Customers", f"Rows with the same '{group}' stay on the same side of every split.")
    yield Answer("Weights", _weights(data))
    yield Heading("Exclusions, and how the file was read")
    earlier = "Only the author can say what was excluded before the data reached creditlab."
    yield Bullets([*(profile["notes"] or ["creditlab excluded no rows."]), earlier])
    yield Heading("Findings")
    yield from findings_blocks(summary)
    yield columns_details(summary)


def _source(data: DocumentData) -> str:
    source = data.origin.config.data
    if source.builtin:
        return f"The built-in data set {source.builtin}"
    if source.query:
        return f"The query: {source.query}"
    return str(data.origin.data_file or source.path or "A data frame, given in Python")


def _test_set(data: DocumentData) -> str:
    config = data.origin.config
    if config.data.test:
        return (
            f"The rows of {Path(config.data.test).name}. Only the author can say whether they are from a later period."
        )
    if config.data.time:
        gap = f", after a gap of {config.data.time_gap}" if config.data.time_gap else ""
        return f"The latest rows by '{config.data.time}'{gap}."
    return f"A random {config.test_size:.0%} of the rows, drawn with the seed {config.seed}."


def _weights(data: DocumentData) -> str:
    source = data.origin.config.data
    if source.weight:
        return f"'{source.weight}' says how many cases each row stands for. Every rate and metric is weighted by it."
    if source.base_rate:
        return f"The population's {class_words(data.summary.task).rate} was given as {share_text(source.base_rate)}."
    return "None. The rows are assumed to represent the population."
