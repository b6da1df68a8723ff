"""Comparing two models or versions."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...data.dataset import row_hashes
from ...data.later.shadow_log import shadow_counts
from ...data.schema.metadata_columns import MetadataColumns
from ...errors import UserError
from ...export.pages import page_bytes
from ...report.difference import Difference
from ...tracking.registry.proposals import CHALLENGER, Proposals
from ...tracking.registry.versions import CHAMPION, Registry
from ...tracking.store.client import Store, open_store
from ...validation.policy.difference import PairedRows, effect_of
from ...validation.policy.final_decisions import NO_OUTCOME
from ..common.arguments import Rows, Settings
from ..common.deciding_model import decided_by
from ..common.destination import PAGE_FORMATS, Destination
from ..common.difference import are_comparable, stored_difference
from ..common.later_request import LaterRequest
from ..common.later_rows import read_later_rows
from ..common.resolver import ResolvedModel, readable_champion, resolve_model
from .result import DiffResult


def diff(
    name: str,
    before: str | int,
    after: str | int,
    rows: Rows | None = None,
    *,
    by: str | None = None,
    output: str | Path | None = None,
    settings: Settings = None,
) -> DiffResult:
    """Show what changes if one model replaces another.

    Args:
        name: The data's name.
        before: "champion", "challenger", a version's number, or the label of a search.
        after: The same, for the model that would replace it.
        rows: Applicants to compare them on, or a decision log. By default, a stored test set.
        by: "COLUMN", "COLUMN:month" or "COLUMN:quarter", to leave out the outcomes of incomplete periods.
        output: A file for the report: .html, .docx or .xlsx.
        settings: The `data.` keys that describe the file, or `data.url` and `data.query` in its place.
    """
    request = LaterRequest.if_given(rows, by, settings)
    path = request.source.path if request else None
    destination = None if output is None else Destination(output, PAGE_FORMATS, path)
    with open_store() as store:
        old, new = (_resolve(store, name, str(which)) for which in (before, after))
        difference = _on_later_rows(name, old, new, request) if request else stored_difference(old, new)
        title = f"{name}: from {old.description} to {new.description}"
    notes = list(dict.fromkeys(request.source.notes)) if request else []
    result = DiffResult(title, notes, shadow_counts(path) if path else None, difference)
    if destination:
        destination.write(page_bytes(title, result.blocks(), destination.path))
    return replace(result, _written=output)


def _resolve(store: Store, name: str, which: str) -> ResolvedModel:
    if which == CHALLENGER:
        which = str(Proposals(Registry(store, name)).pending()[0].number)
    if which.isdecimal():
        return resolve_model(store, name, version=int(which))
    return resolve_model(store, name, model=None if which == CHAMPION else which)


def _on_later_rows(name: str, old: ResolvedModel, new: ResolvedModel, request: LaterRequest) -> Difference:
    if not are_comparable(old, new):
        raise UserError("Applicants are compared only between two models of the same default. Leave out the file.")
    columns = MetadataColumns.from_dict(new.search.summary.metadata_columns).for_monitoring()
    deciding = decided_by(readable_champion(name, old), old.model)
    pair = [replace(one.search.evaluated_model(), model=one.model) for one in (old, new)]
    samples = [read_later_rows(request, evaluated, columns, {}, deciding) for evaluated in pair]
    read, sides = samples[1], []
    y = read.outcomes_among(read.usable)
    for evaluated, sample in zip(pair, samples, strict=True):
        assert sample.screening is not None
        sides.append((sample.coded, sample.screening))
        request.source.notes.extend(sample.warnings)
        identity = evaluated.identity
        if identity.values_identify:
            y[np.isin(row_hashes(sample.coded[:, identity.hashed_columns]), identity.train_values)] = NO_OUTCOME
        elif sample.are_training_rows:
            y[:] = NO_OUTCOME
    kind = "booked loans" if read.is_booked_only else "rows"
    paired = PairedRows(f"the {kind} of {request.source.name}", y, read.metadata, sides)
    return Difference(old.model, new.model, effect_of(old.model, new.model, paired))
