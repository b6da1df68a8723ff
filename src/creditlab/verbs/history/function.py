"""Listing the changes of the champion."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from ...display.blocks import Answer, Block, Details, NextStep, Table, Text
from ...display.result import FrameResult
from ...report.gates import gates_table
from ...tracking.registry.history import Entry, Move
from ...tracking.registry.versions import Registry
from ...tracking.store.client import open_store

_COLUMNS = ["when", "action", "version", "label", "previous", "who", "forced", "reason", "threshold", "policy"]
_NO_RECORD = "no record"


class History(FrameResult):
    """The changes of a champion, oldest first."""

    FIELDS = ("table",)
    _metadata = ["_data_name"]  # noqa: RUF012 (pandas' own hook)

    _data_name: str

    def blocks(self) -> Iterator[Block]:
        table = self.table
        if table.empty:
            yield Answer("Champion", f"none: nothing has been promoted for {self._data_name}")
            yield NextStep(["promote", self._data_name])
            return
        actions = table["action"].mask(table["forced"].eq(True), table["action"] + " (forced)")
        shown = table.assign(action=actions)[
            ["when", "action", "version", "label", "who", "threshold", "policy", "reason"]
        ]
        shown = shown.replace("", None).dropna(axis="columns", how="all")
        yield Table(shown, kinds={"threshold": "share"}, headings={"label": "model", "threshold": "cut-off"})
        if (table["action"] == _NO_RECORD).any():
            yield Text(
                f"'{_NO_RECORD}' is a change made outside creditlab and its gates, or one whose entry was deleted. "
                "Without a version, it means that the champion or its alias was deleted.",
                "warning",
            )
        yield Details("The gates of each promotion", self._gate_blocks())
        last = table.iloc[-1]
        yield Answer("Champion", "none" if pd.isna(last["version"]) else f"version {last['version']} ({last['label']})")

    def _gate_blocks(self) -> Iterator[Block]:
        for move in self.table.itertuples():
            if isinstance(move.gates, list):
                yield gates_table(move.gates, f"Version {move.version} ({move.label}), run {move.run_id}")


def history(name: str) -> History:
    """Return a table of promotions, recalibrations and rollbacks, oldest first.

    A change that was made outside creditlab has the action "no record".

    Args:
        name: The data's name.
    """
    with open_store() as store:
        registry = Registry(store, name)
        rows = [_row(move, registry) for move in registry.history()]
        if not rows:
            store.existing_experiment(name)
    table = pd.DataFrame(rows, columns=[*_COLUMNS, "run_id", "gates"])
    result = History(table.astype({"version": "Int64", "previous": "Int64"}))
    result._data_name = name
    return result


def _row(move: Move, registry: Registry) -> dict[str, Any]:
    if isinstance(move, Entry):
        return asdict(move)
    version = None if move.version is None else registry.version(move.version)
    return asdict(move) | {"action": _NO_RECORD, "label": version.label if version else None}
