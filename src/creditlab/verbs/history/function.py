"""Listing the changes of the champion."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from ...display.blocks import Answer, Block, Details, NextStep, Table, Text
from ...display.result import FrameResult
from ...report.gates import gates_table
from ...tracking.registry.history import Entry, Move
from ...tracking.registry.proposals import Proposals
from ...tracking.registry.versions import Registry
from ...tracking.store.client import open_store

_COLUMNS = [
    "when",
    "action",
    "version",
    "label",
    "previous",
    "who",
    "forced",
    "reason",
    "threshold",
    "policy",
    "proposed_by",
]
_NO_RECORD = "no record"


class History(FrameResult):
    """The changes of a champion, oldest first."""

    FIELDS = ("table",)
    _metadata = ["_data_name", "_challenger"]  # noqa: RUF012 (pandas' own hook)

    _data_name: str
    _challenger: str

    def blocks(self) -> Iterator[Block]:
        table = self.table
        if table.empty:
            yield Answer("Champion", f"none: nothing has been promoted for {self._data_name}")
            yield NextStep(["promote", self._data_name])
            return
        actions = table["action"].mask(table["forced"].eq(True), table["action"] + " (forced)")
        shown = table.assign(action=actions)[
            ["when", "action", "version", "label", "who", "proposed_by", "threshold", "policy", "reason"]
        ]
        shown = shown.replace("", None).dropna(axis="columns", how="all")
        yield Table(
            shown,
            kinds={"threshold": "share"},
            headings={"label": "model", "threshold": "cut-off", "proposed_by": "proposed by"},
        )
        if (table["action"] == _NO_RECORD).any():
            yield Text(
                f"'{_NO_RECORD}' is a change made outside creditlab and its gates, or one whose entry was deleted. "
                "Without a version, it means that the champion or its alias was deleted.",
                "warning",
            )
        yield Details("The gates of each promotion", self._gate_blocks())
        moves = table[~table["action"].isin(["propose", "refuse"])]
        last = moves.iloc[-1] if len(moves) else {"version": None, "label": None}
        yield Answer("Champion", "none" if pd.isna(last["version"]) else f"version {last['version']} ({last['label']})")
        yield Answer("Challenger", self._challenger)

    def _gate_blocks(self) -> Iterator[Block]:
        for move in self.table.itertuples():
            if isinstance(move.gates, list):
                yield gates_table(move.gates, f"Version {move.version} ({move.label}), run {move.run_id}")


def history(name: str) -> History:
    """Return a table of promotions, recalibrations, rollbacks, proposals and refusals, oldest first.

    A change that was made outside creditlab has the action "no record".

    Args:
        name: The data's name.
    """
    with open_store() as store:
        registry = Registry(store, name)
        rows = [_row(move, registry) for move in registry.history()]
        proposals = Proposals(registry)
        for entry in proposals.entries():
            later = (j for j, row in enumerate(rows) if _follows(row, entry))
            rows.insert(next(later, len(rows)), asdict(entry))
        waiting = proposals.challenger()
        if not rows:
            store.existing_experiment(name)
    table = pd.DataFrame(rows, columns=[*_COLUMNS, "run_id", "gates"])
    result = History(table.astype({"version": "Int64", "previous": "Int64"}))
    result._data_name = name
    result._challenger = f"version {waiting.number} ({waiting.label}) waits for sign-off" if waiting else ""
    return result


def _follows(row: dict[str, Any], review: Entry) -> bool:
    """Return whether a row came after a proposal or refusal. Within one second, the versions give the order."""
    when = row.get("when", "")
    if row["action"] not in ("promote", "recalibrate"):
        return bool(when > review.when)
    return bool(row["version"] == review.version or (when, row["version"]) > (review.when, review.version))


def _row(move: Move, registry: Registry) -> dict[str, Any]:
    if isinstance(move, Entry):
        return asdict(move)
    version = None if move.version is None else registry.version(move.version)
    return asdict(move) | {"action": _NO_RECORD, "label": version.label if version else None}
