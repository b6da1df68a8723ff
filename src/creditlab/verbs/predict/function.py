"""Scoring applicants with the champion."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from ...display.blocks import Answer, Block, Table, Text
from ...display.formats import counted
from ...display.result import Result
from ...invocation import option
from ...scoring.horizons import at_times, from_age
from ...tracking.store.client import open_store
from ..common.arguments import Rows, Settings, builtin_value
from ..common.destination import TABLE_FORMATS, Destination
from ..common.resolver import resolve_model
from ..common.row_source import RowSource, bad_input_as_user_error
from .libraries import import_lightgbm_alone
from .scoring import ChunkScorer

_MOST_SHOWN = 10


@dataclass(frozen=True, repr=False)
class ScoredFile(Result):
    """What was scored into a file, and what was unusual in the rows."""

    FIELDS = ("path", "label", "version", "rows", "flagged_rows", "flags", "mismatches", "renamed", "notes")

    path: Path
    label: str
    version: int | None  # where the model is the champion, with its policy
    rows: int
    flagged_rows: int
    flags: dict[str, int]  # the number of rows with each flag
    mismatches: list[str]  # on each column that is unlike it was in training
    renamed: dict[str, str]
    notes: list[str]  # on how the file was read
    _description: str

    def blocks(self) -> Iterator[Block]:
        yield from map(Text, self.notes)
        for name, new_name in self.renamed.items():
            yield Text(f"The file's own column '{name}' is written as '{new_name}'.")
        yield Table(pd.DataFrame(self.flags.items(), columns=["flag", "rows"]), brief_rows=_MOST_SHOWN)
        yield from (Text(sentence, "error") for sentence in self.mismatches[1:_MOST_SHOWN])
        yield Answer("Scored", f"{counted(self.rows, 'row')} into {self.path}")
        yield Answer("Model", self._description)
        if self.flagged_rows:
            flagged = (
                f"{counted(self.flagged_rows, 'row')}, in the column 'flags'. {option('strict')} refuses such rows"
            )
            yield Answer("Flagged", flagged, "warning")
        yield from (Answer("Fix first", sentence, "error") for sentence in self.mismatches[:1])


def predict(
    name: str,
    rows: Rows | None = None,
    *,
    model: str | None = None,
    version: int | None = None,
    reasons: int = 0,
    contributions: bool = False,
    explain: bool = False,
    times: Sequence[float] = (),
    age: str | None = None,
    strict: bool = False,
    output: str | Path | None = None,
    settings: Settings = None,
) -> pd.DataFrame | ScoredFile:
    """Score applicants with the champion, and return them with the model's outputs and `flags`.

    A data frame keeps its index. A column that is unlike it was in training gets a warning.

    Args:
        name: The data's name.
        rows: The applicants, as a data frame or a file's path.
        model: The label or family of a search to score with, at its own cut-off, in place of the champion.
        version: A registered version to score with, in place of the champion.
        reasons: The number of reasons to give for each decline.
        contributions: Whether to add a base and each feature's points or contribution, which add up to the score.
        explain: For a rules model, whether to give each class's nearest rule.
        times: For a survival model, the times to predict at.
        age: For a hazard model, the column of each loan's present age, from which the times count.
        strict: Whether to refuse the rows if any is flagged.
        output: A file to write, a chunk at a time: .csv, .tsv, .parquet or .xlsx. A summary is then returned.
        settings: The keys for reading the file, or `data.url` and `data.query` in its place.
    """
    source = RowSource.from_arguments(rows, settings)
    destination = None if output is None else Destination(output, TABLE_FORMATS, source.path)
    with open_store() as store, bad_input_as_user_error():
        resolved = resolve_model(store, name, model=model, version=version)
        description = resolved.description
        import_lightgbm_alone(resolved.model)
        options = {"reasons": reasons, "contributions": contributions, "explain": explain}
        scorer = ChunkScorer(at_times(from_age(resolved.model, age), builtin_value(times)), strict, **options)
    if destination is None:
        scored = pd.concat(scorer.chunks(source), ignore_index=not isinstance(rows, pd.DataFrame))
    else:
        destination.write_table(scorer.chunks(source))
    counts = scorer.counts
    for sentence in [*source.notes, *counts.mismatches()]:
        warnings.warn(sentence, stacklevel=2)
    if output is None:
        return scored
    return ScoredFile(
        path=Path(output),
        label=resolved.label,
        version=resolved.version,
        rows=counts.rows,
        flagged_rows=counts.flagged_rows,
        flags=dict(counts.flags()),
        mismatches=counts.mismatches(),
        renamed=scorer.renamed,
        notes=source.notes,
        _description=description,
    )
