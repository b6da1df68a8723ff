"""The result of `expected-loss`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ...display.blocks import Answer, Block, Bullets, Charts, Heading, Section, Table, Text
from ...display.charts import Axis, Figure, Kind, Series
from ...display.formats import counted, share_text
from ...display.result import Result
from ...losses.scenarios import Scenario
from ...scoring.flags import LATE_TIME
from ...scoring.horizons import last_time
from .calculation import BookCalculation
from .models import UsedModel

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("loans", "exposure", "loss_12", "loss_lifetime", "expected_loss"), "count"),
    **dict.fromkeys(("weight", "pd_12", "pd_lifetime", "lgd", "coverage"), "share"),
}
_HEADINGS = {
    "pd_12": "12-month PD",
    "pd_lifetime": "lifetime PD",
    "lgd": "LGD",
    "loss_12": "12-month loss",
    "loss_lifetime": "lifetime loss",
    "expected_loss": "expected loss",
}
_BRIEF_ROWS = 12


@dataclass(frozen=True)
class Method:
    """What an expected loss was worked out from."""

    file: str
    pd: UsedModel
    lgd: UsedModel | float
    columns: Mapping[str, str]
    amortise: bool
    scenarios: Sequence[Scenario]
    segment: str | None

    @property
    def has_scenarios(self) -> bool:
        return not self.scenarios[0].cells.empty

    @property
    def versions(self) -> dict[str, str]:
        """Each model as NAME:VERSION, which gives the same result when it is passed again."""
        used = {"pd": self.pd, "lgd": self.lgd}
        return {
            role: f"{one.name}:{one.version}" if isinstance(one, UsedModel) else f"{one}" for role, one in used.items()
        }

    def parameters(self) -> dict[str, Any]:
        segment = {"segment": self.segment} if self.segment else {}
        return {"file": self.file, **self.versions, **self.columns, "amortise": self.amortise, **segment}

    def sentences(self) -> Iterator[str]:
        columns = self.columns
        lgd = f"from {self.lgd}" if isinstance(self.lgd, UsedModel) else f"{self.lgd:g} for every loan"
        yield f"The PD is from {self.pd}, whose periods are taken as months. The LGD is {lgd}."
        yield (
            f"Each loan is followed from its age ({columns['age']}) for its remaining term ({columns['term']}). Its "
            f"exposure ({columns['exposure']}) {'falls as an annuity does' if self.amortise else 'stays level'}. "
            f"Losses are discounted from the month of default at its yearly rate ({columns['rate']})."
        )
        yield (
            f"The stage is: {columns['stage']}. Stage 1 counts the defaults of 12 months, and stage 2 those of the "
            "remaining term. Stage 3 has defaulted, and loses its LGD times its exposure."
        )
        if self.has_scenarios:
            yield "Each scenario's losses are worked out alone, and then weighted. Other features stay as they are now."
        else:
            yield "There are no scenarios, so every feature stays as it is now."
        yield "The tables average the PDs and the LGD by exposure. Coverage is expected loss divided by exposure."
        yield "The stages are your own policy. These figures do not show compliance with any accounting standard."


@dataclass(frozen=True, repr=False)
class ExpectedLoss(Result):
    """The expected loss of a book. Each table has the loans, exposure, PDs, LGD, losses and coverage."""

    FIELDS = (
        *("total", "totals", "by_stage", "by_scenario", "by_segment", "versions"),
        *("flagged_loans", "flags", "notes", "run_id", "path", "page"),
    )

    totals: pd.DataFrame  # one row
    by_stage: pd.DataFrame
    by_scenario: pd.DataFrame | None
    by_segment: pd.DataFrame | None
    flagged_loans: int
    flags: dict[str, int]  # the number of loans with each flag
    notes: list[str]
    loans: pd.DataFrame | None  # each loan's figures, unless they were written to a file
    _method: Method
    run_id: str = ""
    path: Path | None = None
    page: Path | None = None

    @classmethod
    def from_calculation(
        cls, book: BookCalculation, method: Method, notes: Sequence[str], loans: pd.DataFrame | None
    ) -> Self:
        flags = {f"{role} model, {flag}": rows for role, counts in book.counts.items() for flag, rows in counts.flags()}
        return cls(
            totals=book.totals.by(None),
            by_stage=book.totals.by("stage"),
            by_scenario=book.totals.by("scenario") if method.has_scenarios else None,
            by_segment=book.totals.by("segment") if method.segment else None,
            flagged_loans=book.flagged_loans,
            flags=flags,
            notes=list(dict.fromkeys([*notes, *_assumptions(book, method)])),
            loans=loans,
            _method=method,
        )

    @property
    def total(self) -> float:
        """The expected loss of the whole book."""
        return float(self.totals["expected_loss"].iloc[0])

    @property
    def versions(self) -> dict[str, str]:
        """The models under `pd` and `lgd`, each as NAME:VERSION."""
        return self._method.versions

    @property
    def title(self) -> str:
        return f"Expected loss of {self._method.file}"

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the totals and any scenarios' paths, by the names under which the run keeps them."""
        tables = {name: getattr(self, name) for name in ("totals", "by_stage", "by_scenario", "by_segment")}
        if self._method.has_scenarios:
            tables["scenarios"] = pd.concat(
                pd.DataFrame({"scenario": one.name, "weight": one.weight, "period": one.periods}, one.cells.index).join(
                    one.cells
                )
                for one in self._method.scenarios
            )
        return {name: table for name, table in tables.items() if table is not None}

    def blocks(self) -> Iterator[Block]:
        yield from (Text(note, "warning") for note in self.notes)
        yield from self._sections(brief=True)
        yield Text(f"Logged in MLflow as run {self.run_id}.", "note")
        yield from self._answers()
        yield Answer("Written", " and ".join(str(path) for path in (self.path, self.page) if path))

    def page_blocks(self) -> Iterator[Block]:
        yield Heading(self.title)
        yield from self._answers()
        yield from (Text(note, "warning") for note in self.notes)
        yield from self._sections(brief=False)

    def _answers(self) -> Iterator[Answer]:
        book = self.totals.iloc[0]
        coverage = f", which is {share_text(book['coverage'])}" if book["exposure"] else ""
        yield Answer(
            "Expected loss",
            f"{self.total:,.0f}{coverage} of {book['exposure']:,.0f} in {counted(int(book['loans']), 'loan')}",
        )
        yield Answer("PD", str(self._method.pd))
        yield Answer("LGD", str(self._method.lgd))
        if self.flagged_loans:
            yield Answer("Flagged", f"{counted(self.flagged_loans, 'loan')}, in the column 'flags'", "warning")

    def _sections(self, brief: bool) -> Iterator[Section]:
        method = self._method
        for key, name, frame in (
            ("stage", "stage", self.by_stage),
            ("scenario", "scenario", self.by_scenario),
            ("segment", str(method.segment), self.by_segment),
        ):
            if frame is not None:
                left_out = ["loss_12", "loss_lifetime"] if brief else []
                left_out += ["loans", "exposure"] if key == "scenario" else []
                table = Table(frame.drop(columns=left_out), "", _KINDS, _HEADINGS | {key: name}, brief_rows=_BRIEF_ROWS)
                charts = [] if key == "stage" else [Charts([_bars(frame, key, name), *self._path_figures(key)])]
                yield Section(f"By {name}", [table, *charts])
        if self.flags:
            flags = pd.DataFrame(self.flags.items(), columns=["flag", "loans"])
            yield Section("Values unlike those in training", [Table(flags, kinds=_KINDS)], detail=True)
        yield Section("Method", [Bullets(list(method.sentences()))], detail=True)

    def _path_figures(self, key: str) -> Iterator[Figure]:
        scenarios = self._method.scenarios
        for feature in scenarios[0].cells.columns if key == "scenario" else ():
            series = [Series(one.name, one.periods, one.numbers(feature), "steps") for one in scenarios]
            yield Figure(f"{feature} in each scenario", Axis("months from now", "count"), Axis(feature), series)


def _bars(frame: pd.DataFrame, key: str, name: str) -> Figure:
    bars = Series("", frame[key], frame["expected_loss"], "bars")
    return Figure(f"Expected loss by {name}", Axis(name, "text"), Axis("expected loss", "count"), [bars], sideways=True)


def _assumptions(book: BookCalculation, method: Method) -> Iterator[str]:
    """Say what had to be assumed, and which columns are unlike they were in training."""
    for old, new in book.renamed.items():
        yield f"The file's own column '{old}' is written as '{new}'."
    for counts in book.counts.values():
        yield from counts.mismatches()
    if late := dict(book.counts["PD"].flags()).get(LATE_TIME):
        seen = last_time(method.pd.model.pipeline.state)
        yield f"The PD model saw no age over {seen:g} months. That age's hazards continue for {counted(late, 'loan')}."
    if book.reader.overdue:
        yield f"One more month is assumed for {counted(book.reader.overdue, 'loan')} with no term left."
    ends = [int(one.periods[-1]) for one in method.scenarios]
    if method.has_scenarios and min(ends) < book.longest_term:
        yield f"A scenario ends at month {min(ends)}, and its last values continue until month {book.longest_term}."
