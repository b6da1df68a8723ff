"""The result of `sample`."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ...data.recipe_record import record_path
from ...display.blocks import Answer, Block, NextStep, Text
from ...display.formats import counted, share_text
from ...display.result import Result
from ...report.findings import waterfall_table
from ...samples.building import SampleCounts


@dataclass(frozen=True, repr=False)
class SampleResult(Result):
    """The sample that was written, and what became of the rows. A query is not run, so it has no counts."""

    FIELDS = ("path", "columns", "keys", "rows", "outcomes", "waterfall", "unmatched")

    path: Path
    columns: list[str]
    keys: dict[str, Any]  # of `data`, without the prefix
    _counts: SampleCounts | None = None
    is_for_scoring: bool = False
    query_note: str = ""

    @property
    def rows(self) -> int | None:
        return self._counts.rows if self._counts else None

    @property
    def outcomes(self) -> dict[str, int]:
        """The rows that are good, bad, indeterminate and blank."""
        return self._counts.outcomes if self._counts else {}

    @property
    def waterfall(self) -> pd.DataFrame:
        """The steps from the first table to the sample."""
        return pd.DataFrame(map(asdict, self._counts.waterfall if self._counts else ()))

    @property
    def unmatched(self) -> pd.DataFrame:
        """For each join and history, the rows of the sample that found nothing in its table."""
        return pd.DataFrame(self._counts.unmatched if self._counts else [], columns=["table", "part", "rows"])

    def blocks(self) -> Iterator[Block]:
        settings = [f"data.{key}={_setting(value)}" for key, value in self.keys.items()]
        if self._counts is None:
            yield Text(self.query_note, "note")
            yield Answer("Written", str(self.path))
            yield Answer("Keys for its rows", " ".join(settings))
            return
        counts = self._counts
        yield waterfall_table(list(map(asdict, counts.waterfall)))
        yield from map(Text, counts.notes)
        yield from (Text(warning, "warning") for warning in counts.warnings)
        size = f"{counted(counts.rows, 'row')} and {counted(len(self.columns), 'column')}"
        yield Answer("Written", f"{self.path}, with {size}, and {record_path(self.path).name}")
        yield Answer("Outcomes", _outcomes_text(counts.outcomes))
        if self.is_for_scoring:
            yield NextStep(["predict", "NAME", str(self.path), "-o", "scored.csv"], "score it")
            return
        yield Answer("It sets", " ".join(settings))
        data = ["data=file", f"data.path={self.path}", *([] if "target" in self.keys else ["data.target=COLUMN"])]
        yield NextStep(["check", *data], "look for problems")
        yield NextStep(["run", "model=all", *data], "find the best model")


def _setting(value: Any) -> str:
    return ",".join(value) if isinstance(value, list) else str(value).lower() if isinstance(value, bool) else value


def _outcomes_text(outcomes: dict[str, int]) -> str:
    if not outcomes:
        return ""
    judged = outcomes["bad"] + outcomes["good"]
    rate = f" ({share_text(outcomes['bad'] / judged)})" if judged else ""
    parts = [f"{outcomes['bad']:,} bad{rate} and {outcomes['good']:,} good"]
    if outcomes["indeterminate"]:
        parts.append(f"{outcomes['indeterminate']:,} indeterminate, which a search leaves out")
    if outcomes["blank"]:
        parts.append(f"{outcomes['blank']:,} blank, whose window is not over")
    return "; ".join(parts)
