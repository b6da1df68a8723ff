"""Scoring new rows a chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ...data.later.mismatches import FlagCounts
from ...errors import UserError
from ...export.files import TABLE_WRITERS, atomic_write
from ...scoring import StoredModel
from ...tracking.registry.champion import load_champion
from ...tracking.store.client import Store
from ..common.resolver import choose
from ..common.row_source import RowSource


@dataclass
class Scored:
    tally: FlagCounts
    renamed: dict[str, str] = field(default_factory=dict)  # the user's columns that are named like outputs


def scoring_model(store: Store, name: str, label: str | None) -> tuple[StoredModel, str]:
    """The champion's, or that of the search with this label; and which it is, in words."""
    if label is None:
        champion = load_champion(store, name)
        return champion.model, f"version {champion.version.number} ({champion.label})"
    search = choose(store, name, model=label)
    return search.model(), f"the search {search.summary.label} (run {search.run_id[:8]})"


def predict_file(model: StoredModel, source: RowSource, destination: Path, strict: bool, **options: Any) -> Scored:
    """`options` are those of `StoredModel.score_read`."""
    result = Scored(FlagCounts(model))
    with atomic_write(destination) as draft:
        TABLE_WRITERS[destination.suffix.lower()](draft, scored_chunks(model, source, result, strict, **options))
    return result


def scored_chunks(
    model: StoredModel, source: RowSource, result: Scored, strict: bool, **options: Any
) -> Iterator[pd.DataFrame]:
    """Each chunk's own columns, then the outputs. What there is to tell of them goes into `result`."""
    tally = result.tally
    for rows, read in source.read(model):
        earlier = tally.rows
        tally.add(read)
        if strict and tally.flagged_rows:
            first = int(read.flags.any(axis=1).argmax())
            _refuse(
                f"Data row {earlier + first + 1} is flagged ({model.flag_texts(read)[first]}).", *tally.mismatches()
            )
        added = model.score_read(read, flags=True, **options).set_axis(rows.index)
        result.renamed = _free_names(list(rows.columns), list(added.columns))
        yield pd.concat([rows.rename(columns=result.renamed), added], axis=1)
    if strict and tally.mismatches():
        _refuse(*tally.mismatches())


def _refuse(*sentences: str) -> None:
    raise UserError(f"{' '.join(sentences[:4])} Mend it, or leave out --strict. Nothing was written.")


def _free_names(own: list[str], outputs: list[str]) -> dict[str, str]:
    renamed = {}
    for name in (name for name in own if name in outputs):
        renamed[name] = f"{name} (input)"
        while renamed[name] in own:
            renamed[name] += " (input)"
    return renamed
