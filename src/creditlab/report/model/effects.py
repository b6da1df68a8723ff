"""Which features matter to a model and how they move its prediction, as a table in words and as charts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...display.blocks import Block, Table, Text
from ...display.charts import Axis, Figure, Series, Style
from ...display.formats import metric_name, number_text, share_text
from ...validation.inspection.partial_dependence import ROWS, Effect
from ...validation.summary import SearchSummary
from .words import class_words

_FLAT = 0.01  # a change of less than this share of a probability is ignored
_SLIGHT_TURN = 0.2  # of the whole change; a smaller step against the trend is not mentioned
_MOST_BARS = 15


@dataclass(frozen=True)
class Output:
    """One of the predictions of an `Effect`, as people read it."""

    key: str
    name: str

    @classmethod
    def moved_most(cls, effect: Effect, summary: SearchSummary) -> "Output":
        """Return the prediction that the feature changes most."""
        key = str((effect.means.max() - effect.means.min()).fillna(0).idxmax())
        return cls.named(key, summary)

    @classmethod
    def named(cls, key: str, summary: SearchSummary) -> "Output":
        """Return the prediction that has this column name in a model's output."""
        if key == "probability":
            return cls(key, class_words(summary.task).probability)
        if key.startswith("probability_"):
            return cls(key, f"probability of '{key.removeprefix('probability_')}'")
        return cls(key, "risk score" if key == "risk" else f"predicted {summary.profile['target']}")

    @property
    def is_share(self) -> bool:
        return self.key.startswith("probability")

    def text(self, value: float) -> str:
        return share_text(value) if self.is_share else number_text(value)


def importance_figure(summary: SearchSummary) -> Figure | None:
    """Return the chart of permutation importance, or None if no feature has any."""
    losses = [(name, loss) for name, loss in summary.importance.items() if loss][:_MOST_BARS]
    if not losses:
        return None
    names, values = zip(*losses, strict=True)
    return Figure(
        "Feature importance",
        Axis("Feature", "text"),
        Axis(f"How much worse the {metric_name(summary.task.headline)} is when the feature is shuffled"),
        [Series("", names, values, "bars")],
        note="On the test set. Correlated features share their importance, and a value near 0 may be due to chance.",
        sideways=True,
        wide=True,
    )


def direction_blocks(effects: Sequence[Effect], summary: SearchSummary) -> Iterator[Block]:
    """Yield a table of how each feature moves the prediction, and how it was measured."""
    if not effects:
        yield Text("No feature changes this model's performance on the test set, so no effects are shown.", "note")
        return
    yield Table(pd.DataFrame(_direction_row(effect, summary) for effect in effects), "The effect of each feature")
    said = (
        f"Each figure is the average prediction for {ROWS} rows of the test set, from the lowest to the highest score, "
        "when only that feature is changed. It describes the model, and does not show cause and effect."
    )
    unchanged = effects[0].as_they_are
    if len(unchanged) == 1:
        output = Output.named(str(unchanged.index[0]), summary)
        said += (
            f" A missing value is compared with the average of the unchanged rows, {output.text(unchanged.iloc[0])}."
        )
    yield Text(said, "note")


def _direction_row(effect: Effect, summary: SearchSummary) -> dict[str, str]:
    output = Output.moved_most(effect, summary)
    direction = _direction_text(effect, output)
    cells = (
        {"changes most": output.name, "effect": direction} if effect.means.shape[1] > 1 else {output.name: direction}
    )
    return {"feature": effect.column, **cells, "if the value is missing": _missing_text(effect, output)}


def _direction_text(effect: Effect, output: Output) -> str:
    means = effect.means[output.key].to_numpy()
    if len(means) < 2:
        return "unknown: the test set has too few values"

    def at(position: np.integer | int) -> str:
        word = "for" if isinstance(effect.values[position], str) else "at"
        return f"{output.text(means[position])} {word} {_value_names(effect)[position]}"

    change = np.ptp(means)
    if change <= _least_change(effect, output):
        return "almost no change over the usual values"
    if not effect.ordered:
        return f"highest, {at(means.argmax())}; lowest, {at(means.argmin())}"
    deepest_fall = (np.maximum.accumulate(means) - means).max()
    steepest_rise = (means - np.minimum.accumulate(means)).max()
    if deepest_fall <= _SLIGHT_TURN * change:
        return f"↑ rises from {at(0)} to {at(-1)}"
    if steepest_rise <= _SLIGHT_TURN * change:
        return f"↓ falls from {at(0)} to {at(-1)}"
    return f"↕ rises and falls: highest, {at(means.argmax())}; lowest, {at(means.argmin())}"


def _value_names(effect: Effect) -> list[str]:
    """Write the values that were tried, with four significant digits or as many as tell them apart."""
    for digits in range(4, 16):
        names = [value if isinstance(value, str) else number_text(value, digits) for value in effect.values]
        if len(set(names)) == len(names):
            break
    return names


def _missing_text(effect: Effect, output: Output) -> str:
    blank = effect.if_blank[output.key]
    gap = blank - effect.as_they_are[output.key]
    side = "↑ higher" if gap > 0 else "↓ lower"
    if abs(gap) <= _least_change(effect, output):
        side = "no change"
    how_many = f"{effect.blank_share:.1%} are missing" if effect.blank_share else "none are missing"
    return f"{side}, {output.text(blank)} ({how_many})"


def _least_change(effect: Effect, output: Output) -> float:
    """Return the largest change that is ignored. An amount or a risk score has no natural zero to measure it from."""
    share = _FLAT if output.is_share else 1e-9
    return share * abs(effect.as_they_are[output.key])


def effect_figure(
    first: Effect, by_model: Mapping[str, Effect | None], shown: Sequence[str], summary: SearchSummary
) -> Figure:
    """Return the chart of the feature of `first` under several models. A model that does not use it has None."""
    output = Output.moved_most(first, summary)
    has_blanks = first.blank_share > 0
    # The axis is one of names, so that the missing value can stand apart after a gap.
    names = _value_names(first)
    style: Style = "marked" if first.ordered else "dots"
    series = []
    for label, effect in by_model.items():
        if effect is None or effect.values != first.values:
            series.append(Series(label, [], [], style, shown=label in shown))
            continue
        x, y = names, list(effect.means[output.key])
        if has_blanks:
            x, y = [*x, "", "(missing)"], [*y, np.nan, effect.if_blank[output.key]]
        series.append(Series(label, x, y, style, shown=label in shown))
    y_axis = Axis(f"Average {output.name}", "share", (0, None)) if output.is_share else Axis(f"Average {output.name}")
    return Figure(first.column, Axis("Value", "text"), y_axis, series, sideways=not first.ordered)
