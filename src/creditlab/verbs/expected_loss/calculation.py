"""Working out the expected loss of a book, a block of loans at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np
import pandas as pd

from ...data.later.mismatches import FlagCounts
from ...data.later.reading import request_for
from ...errors import UserError, unknown
from ...invocation import option
from ...losses.book import BookReader, Loans
from ...losses.moving_rows import MovingRows, inputs_among
from ...losses.paths import losses_given_default, marginal_pds
from ...losses.projection import Projection, project
from ...losses.scenarios import Scenario
from ...losses.totals import Totals
from ...prepare.learn import MISSING_LEVEL
from ...scoring import StoredModel
from ...scoring.columns import find_column
from ...scoring.flags import ParsedInput
from ...scoring.horizons import age_column, last_time
from ..common.output_names import free_names
from ..common.row_source import RowSource

_BLOCK_LOANS = 20_000
_FIGURES = (*Projection.__dataclass_fields__, "expected_loss")


class BookCalculation:
    """Turns a book's rows into rows with their losses, and collects its totals and what was unusual in it."""

    def __init__(
        self,
        source: RowSource,
        pd_model: StoredModel,
        lgd: StoredModel | float,
        scenarios: Sequence[Scenario],
        columns: Mapping[str, str],
        *,
        amortise: bool,
        segment: str | None,
    ) -> None:
        """`columns` has what the user gave for the exposure, age, term, rate and stage."""
        self._source, self._lgd, self._scenarios = source, lgd, scenarios
        self._columns, self._amortise, self._segment = columns, amortise, segment
        self._models = {"PD": pd_model} | ({} if isinstance(lgd, float) else {"LGD": lgd})
        self._request = request_for(pd_model, source.keys, source.notes)
        self._request.wanted += [
            *columns.values(),
            *(one.name for model in self._models.values() for one in model.inputs),
        ]
        self._request.needed = self._request.wanted
        self._weights = np.array([one.weight for one in scenarios])
        self.reader = BookReader(columns, self._request, source.keys.decimal)
        self.totals = Totals(scenarios)
        self.counts = {role: FlagCounts(model) for role, model in self._models.items()}
        self.loans = self.flagged_loans = 0
        self.longest_term = 0
        self.renamed: dict[str, str] = {}

    def chunks(self) -> Iterator[pd.DataFrame]:
        """Yield each block with its own columns, and then the outputs."""
        for chunk in self._source.chunks(self._request):
            for start in range(0, len(chunk), _BLOCK_LOANS):
                rows = chunk.iloc[start : start + _BLOCK_LOANS]
                numbered = rows.rename(columns=str).set_axis(range(self.loans, self.loans + len(rows)))
                yield self._with_losses(numbered).set_axis(rows.index)
                self.loans += len(rows)
        if not self.loans:
            raise UserError(f"'{self._source.name}' has a header but no rows. Check the file or the query.")

    def _with_losses(self, rows: pd.DataFrame) -> pd.DataFrame:
        loans = self.reader.loans(rows, self._amortise)
        self.longest_term = max(self.longest_term, int(loans.term.max()))
        projection, flags = self._project(rows, loans)

        by_scenario = [f"expected_loss_{one.name}" for one in self._scenarios] if len(self._scenarios) > 1 else []
        own_stage = ["stage"] if find_column(self._columns["stage"], rows.columns) == "stage" else []
        self.renamed = free_names(
            [one for one in rows if one not in own_stage], ["stage", *_FIGURES, *by_scenario, "flags"]
        )
        own = rows.rename(columns=self.renamed)
        pds = {name: self._weights @ getattr(projection, name) for name in ("pd_12", "pd_lifetime")}
        # A formula sees the new PDs under their own names, and any earlier ones under the names that they are given.
        earlier = {new: rows[old] for old, new in self.renamed.items()}
        stage = self.reader.values("stage", rows.assign(**earlier, **pds)).astype(int)

        figures = projection.staged(loans, stage)
        self.totals.add(figures, loans.exposure, stage, self._segments(rows))
        added = {"stage": stage} | {name: self._weights @ values for name, values in figures.items()}
        return own.assign(**added, **dict(zip(by_scenario, figures["expected_loss"], strict=False)), flags=flags)

    def _project(self, rows: pd.DataFrame, loans: Loans) -> tuple[Projection, np.ndarray]:
        """Return the loans' figures, and each loan's flags as text."""
        parsed = {role: self._parse(model, rows, loans) for role, model in self._models.items()}

        def moving(role: str, age: str = "") -> list[MovingRows]:
            return [MovingRows(self._models[role], *parsed[role], loans, one, age) for one in self._scenarios]

        lgds: Sequence[Iterator[np.ndarray]] = (
            [repeat(np.array([self._lgd]))] * len(self._scenarios)
            if isinstance(self._lgd, float)
            else [losses_given_default(one) for one in moving("LGD", self._columns["age"])]
        )
        projection = project(loans, [marginal_pds(one, loans) for one in moving("PD")], lgds)
        flags = np.full(len(rows), "", dtype=object)
        for role, (_, read) in parsed.items():
            self.counts[role].add(read)
            texts = self._models[role].flag_texts(read)
            is_new = (texts != "") & (texts != flags)
            flags[is_new] += np.where(flags[is_new] == "", "", "; ").astype(object) + texts[is_new]
        self.flagged_loans += int((flags != "").sum())
        return projection, flags

    def _parse(self, model: StoredModel, rows: pd.DataFrame, loans: Loans) -> tuple[pd.DataFrame, ParsedInput]:
        """Read the rows. The book need not have the scenarios' columns, or the PD model's own name for the age."""
        given = {one.name: model.typical_cell(one) for one in inputs_among(model, self._scenarios[0].cells.columns)}
        if age := age_column(model):
            given[age] = loans.age
        rows = rows.assign(**given)
        read = self._source.parse(model, rows)
        if model.output["task"] == "survival":
            read = replace(read, is_late=loans.age + loans.term > last_time(model.pipeline.state))
        return rows, read

    def _segments(self, rows: pd.DataFrame) -> np.ndarray:
        if self._segment is None:
            return np.full(len(rows), "")
        if (label := find_column(self._segment, rows.columns)) is None:
            raise unknown(f"column in {option('segment')}", self._segment, rows.columns)
        return rows[label].astype("str").str.strip().replace("", None).fillna(MISSING_LEVEL).to_numpy()
