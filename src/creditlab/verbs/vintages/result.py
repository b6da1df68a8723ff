"""The result of `vintages`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from ...display.blocks import Answer, Block, Charts, Heading, Section, Table, Text
from ...display.charts import Axis, Figure, Kind, Reference, Series
from ...display.formats import counted
from ...display.result import Result
from ...metrics.significance import Estimate
from ...samples.recipe import Outcome
from ...samples.vintages import BAD, CLOSED, VintageCounts
from .conclusions import Conclusion, cure_rates

_MOST_PRINTED_MONTHS = 10


@dataclass(frozen=True, repr=False)
class Vintages(Result):
    """Vintage curves, roll rates and cure rates, and what they support."""

    FIELDS = ("curves", "roll_rates", "cure_rates", "supported_horizon", "supported_state", "path")

    _counts: VintageCounts
    _outcome: Outcome
    _horizon: Conclusion
    _definition: Conclusion
    path: Path | None = None

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The share of each cohort that was ever bad, by month on book."""
        return self._counts.curves()

    @property
    def roll_rates(self) -> pd.DataFrame:
        """For each `state`, the `count` and `share` of its rows that are in each `next` state one period later."""
        rolls = self._counts.rolls
        return rolls.assign(share=rolls["count"] / rolls.groupby("state")["count"].transform("sum"))

    @property
    def cure_rates(self) -> pd.DataFrame:
        """For each state of arrears, the share of its loans that recover within the horizon."""
        return cure_rates(self._counts.cures)

    @property
    def supported_horizon(self) -> int | None:
        """The months by which 80% of the defaults have happened, or None if the data cannot tell."""
        return None if self._horizon.value is None else int(self._horizon.value)

    @property
    def supported_state(self) -> float | None:
        """The first state from which most loans do not recover, or None if the data cannot tell."""
        return self._definition.value

    def blocks(self) -> Iterator[Block]:
        yield from self._sections(every_month=False)
        yield from self._answers()
        yield Answer("Written", str(self.path or ""))

    def page_blocks(self, title: str, every_month: bool) -> Iterator[Block]:
        yield Heading(title)
        yield from self._answers()
        yield from self._sections(every_month)

    def _answers(self) -> Iterator[Answer]:
        yield Answer("Horizon", self._horizon.text)
        yield Answer("Definition of bad", self._definition.text)

    def _sections(self, every_month: bool) -> Iterator[Section]:
        yield Section("Vintage curves", list(self._curve_blocks(every_month)))
        yield Section("Roll rates", list(self._roll_blocks()))
        yield Section("Cure rates", list(self._cure_blocks()))

    def _curve_blocks(self, every_month: bool) -> Iterator[Block]:
        curves, outcome = self.curves, self._outcome
        said = (
            f"The share of each cohort's loans that ever had {outcome.formulas['bad']}, by months on book. A cell is "
            "blank until every loan of the cohort could have reached it."
        )
        if left_out := self._counts.not_followed:
            said += f" Left out: {counted(left_out, 'row')} that cannot be followed from the start."
        yield Text(said)
        if curves.empty:
            yield Text("No cohort has completed its first month.")
            return
        series = [Series(str(name), own["month_on_book"], own["ever_bad"]) for name, own in curves.groupby("cohort")]
        horizon = [Reference("the recipe's horizon", x=outcome.horizon.months)] if outcome.horizon.months else []
        axes = Axis("months on book", "count"), Axis("ever bad", "share", (0, None))
        yield Charts([Figure("Ever bad, by cohort", *axes, series, horizon, wide=True)])
        wide = curves.pivot(index=["cohort", "loans"], columns="month_on_book", values="ever_bad")
        if not every_month:
            fitting = (step for step in (1, 3, 6, 12) if wide.shape[1] // step <= _MOST_PRINTED_MONTHS)
            wide = wide.loc[:, wide.columns % next(fitting, 24) == 0]
        yield _shares_table(wide.rename(columns=str).reset_index(), "loans")

    def _roll_blocks(self) -> Iterator[Block]:
        formula = self._outcome.formulas.get("state")
        states = f"The state is {formula}." if formula else "State 0 is up to date, 1 is indeterminate and 2 is bad."
        yield Text(f"Where each state's loans are one period later. Bad and closed are exits. {states}")
        rates = self.roll_rates
        if rates.empty:
            return
        exits = [name for name in (BAD, CLOSED) if name in set(rates["next"])]
        order = [*sorted(set(rates["next"]) - set(exits), key=float), *exits]
        wide = rates.pivot(index="state", columns="next", values="share")[order].fillna(0).add_prefix("to ")
        wide.insert(0, "rows", rates.groupby("state")["count"].sum())
        yield _shares_table(wide.rename(index="{:g}".format).reset_index(), "rows")

    def _cure_blocks(self) -> Iterator[Block]:
        yield Text(
            f"Of the loans that reach a state, the share that are up to date again, or repaid without having been bad, "
            f"within {self._outcome.horizon}. Only loans that the table follows for so long are counted. "
            "Brackets hold 95% intervals."
        )
        rates = self.cure_rates
        cured = [Estimate(*ends) for ends in zip(rates["cure_rate"], rates["low"], rates["high"], strict=True)]
        frame = pd.DataFrame({"state": rates["state"].map("{:g}".format), "loans": rates["loans"], "cured": cured})
        yield _shares_table(frame, "loans")


def _shares_table(frame: pd.DataFrame, count: str) -> Table:
    """Return a table whose first column names its rows, and whose others are one count and then shares."""
    kinds: dict[str, Kind] = {str(name): "count" if name == count else "share" for name in frame.columns[1:]}
    return Table(frame.rename_axis(columns=None), kinds=kinds)
