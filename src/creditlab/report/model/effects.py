"""Which columns matter to a model and which way they push, as a table in words and as charts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...display.charts import Axis, Figure, Series, Style
from ...display.formats import metric_name, number_text, share_text
from ...validation.inspection.partial_dependence import Effect
from ...validation.summary import SearchSummary

_FLAT = 0.01  # a change of less than this share of the prediction's size is none
_SLIGHT_TURN = 0.2  # of the whole change; a smaller step against the trend is not worth a word
_MOST_BARS = 15


@dataclass(frozen=True)
class Output:
    """One of the predictions of an `Effect`, as people read it."""

    key: str
    name: str

    @classmethod
    def moved_most(cls, effect: Effect, summary: SearchSummary) -> "Output":
        key = str((effect.means.max() - effect.means.min()).fillna(0).idxmax())
        return cls.named(key, summary)

    @classmethod
    def named(cls, key: str, summary: SearchSummary) -> "Output":
        if key == "probability":
            return cls(key, f"probability of '{summary.task.labels[1]}'")
        if key.startswith("probability_"):
            return cls(key, f"probability of '{key.removeprefix('probability_')}'")
        return cls(key, "risk score" if key == "risk" else f"predicted {summary.profile['target']}")

    @property
    def is_share(self) -> bool:
        return self.key.startswith("probability")

    def text(self, value: float) -> str:
        return share_text(value) if self.is_share else number_text(value)


def importance_figure(summary: SearchSummary) -> Figure | None:
    losses = [(name, loss) for name, loss in summary.importance.items() if loss][:_MOST_BARS]
    if not losses:
        return None
    names, values = zip(*losses, strict=True)
    return Figure(
        "Which columns matter",
        Axis("Column", "text"),
        Axis(f"Loss of {metric_name(summary.task.headline)} when the column is shuffled"),
        [Series("", names, values, "bars")],
        note="On the test rows. Columns that say the same share their weight, and a loss near 0 may be chance.",
        sideways=True,
        wide=True,
    )


def effects_table(effects: Sequence[Effect], summary: SearchSummary) -> pd.DataFrame:
    rows = []
    for effect in effects:
        output = Output.moved_most(effect, summary)
        row = {"column": effect.column}
        if effect.means.shape[1] > 1:
            row["moves most"] = f"the {output.name}"
        heading = "which way" if effect.means.shape[1] > 1 else f"the {output.name}"
        rows.append(row | {heading: direction_text(effect, output), "if blank": blank_text(effect, output)})
    return pd.DataFrame(rows)


def direction_text(effect: Effect, output: Output) -> str:
    means = effect.means[output.key].to_numpy()
    if len(means) < 2:
        return "not known: the test rows have too few values"

    def at(position: np.integer | int) -> str:
        value = effect.values[position]
        where = f"for {value}" if isinstance(value, str) else f"at {number_text(value, digits=7)}"
        return f"{output.text(means[position])} {where}"

    change = np.ptp(means)
    if change <= _least_change(effect, output):
        return "hardly moves over its usual values"
    if not effect.ordered:
        return f"highest, {at(means.argmax())}; lowest, {at(means.argmin())}"
    deepest_fall = (np.maximum.accumulate(means) - means).max()
    steepest_rise = (means - np.minimum.accumulate(means)).max()
    if deepest_fall <= _SLIGHT_TURN * change:
        return f"↑ rises from {at(0)} to {at(-1)}"
    if steepest_rise <= _SLIGHT_TURN * change:
        return f"↓ falls from {at(0)} to {at(-1)}"
    return f"↕ goes both ways: highest, {at(means.argmax())}; lowest, {at(means.argmin())}"


def blank_text(effect: Effect, output: Output) -> str:
    blank = effect.if_blank[output.key]
    gap = blank - effect.as_they_are[output.key]
    side = "↑ higher" if gap > 0 else "↓ lower"
    if abs(gap) <= _least_change(effect, output):
        side = "as usual"
    how_many = f"{effect.blank_share:.1%} are blank" if effect.blank_share else "none is blank"
    return f"{side}, {output.text(blank)} ({how_many})"


def _least_change(effect: Effect, output: Output) -> float:
    """An amount or a risk score has no natural zero, so only rounding is ignored there."""
    share = _FLAT if output.is_share else 1e-9
    return share * abs(effect.as_they_are[output.key])


def effect_figure(
    first: Effect, by_model: Mapping[str, Effect | None], shown: Sequence[str], summary: SearchSummary
) -> Figure:
    """The column of `first` under several models. One that does not use it has None."""
    output = Output.moved_most(first, summary)
    has_blanks = first.blank_share > 0
    # A blank stands apart, after a gap, so values are placed as names are.
    names = [value if isinstance(value, str) else number_text(value, digits=7) for value in first.values]
    style: Style = "marked" if first.ordered else "dots"
    series = []
    for label, effect in by_model.items():
        if effect is None or effect.values != first.values:
            series.append(Series(label, [], [], style, shown=label in shown))
            continue
        x, y = names, list(effect.means[output.key])
        if has_blanks:
            x, y = [*x, "", "(blank)"], [*y, np.nan, effect.if_blank[output.key]]
        series.append(Series(label, x, y, style, shown=label in shown))
    y_axis = Axis(f"Mean {output.name}", "share", (0, None)) if output.is_share else Axis(f"Mean {output.name}")
    return Figure(first.column, Axis("Value", "text"), y_axis, series, sideways=not first.ordered)
