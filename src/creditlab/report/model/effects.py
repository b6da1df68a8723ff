"""Which features matter to a model and how they move its prediction, as a table in words and as charts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from ...display.blocks import Block, Table, Text
from ...display.charts import Axis, Figure, Series, Style
from ...display.formats import metric_name, number_text, share_text
from ...validation.inspection.partial_dependence import ROWS, Effect
from ...validation.summary import SearchSummary
from ..numbers import joined
from ..row_names import examples_name, importance_note
from .words import class_words

_FLAT = 0.01  # a change of less than this share of a probability is ignored
_SLIGHT_TURN = 0.25  # of the whole change, in log odds; a trend with smaller steps against it "mostly" holds
_MOST_NAMED = 3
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
        if key.startswith("default_"):
            return cls(key, f"chance of default within a time of {key.removeprefix('default_')}")
        return cls(key, f"prediction of '{summary.profile['target']}'")

    @property
    def is_share(self) -> bool:
        return self.key.startswith(("probability", "default_"))

    def text(self, value: float) -> str:
        return share_text(value) if self.is_share else number_text(round(value, 12))


def drivers_text(effects: Sequence[Effect], importance: Mapping[str, float], summary: SearchSummary) -> str:
    """Name the features that matter most, and say how the first moves the prediction."""
    leading = [effect for effect in effects[:_MOST_NAMED] if importance[effect.column] > 0]
    if not leading:
        return f"No feature improves this model's performance on {examples_name(summary)}."
    first, output = leading[0], Output.moved_most(leading[0], summary)
    names = joined([f"'{effect.column}'" for effect in leading])
    said = f"The model depends most on {names}."
    if len(first.values) < 2:
        return said
    return f"{said} With '{first.column}', the {output.name} {direction_of(first, output)[1]}."


def importance_figure(importance: Mapping[str, float], summary: SearchSummary) -> Figure | None:
    """Return the chart of permutation importance, or None if no feature has any."""
    losses = [(name, loss) for name, loss in importance.items() if loss][:_MOST_BARS]
    if not losses:
        return None
    names, values = zip(*losses, strict=True)
    return Figure(
        "Feature importance",
        Axis("Feature", "text"),
        Axis(f"How much worse the {metric_name(summary.task.headline)} is when the feature is shuffled"),
        [Series("", names, values, "bars")],
        note=f"{importance_note(summary)} Correlated features share their importance, and a value near 0 may be due "
        "to chance.",
        sideways=True,
        wide=True,
    )


def direction_blocks(effects: Sequence[Effect], summary: SearchSummary) -> Iterator[Block]:
    """Yield a table of how each feature moves the prediction, and how it was measured."""
    if not effects:
        return
    yield Table(pd.DataFrame(_direction_row(effect, summary) for effect in effects), "The effect of each feature")
    said = (
        f"Each figure is the average prediction for {ROWS} rows of {examples_name(summary)}, from the lowest to the "
        "highest score, when only that feature is changed. Numbers are tried from about their 0.5th to their 99.5th "
        "percentile. This describes the model, and does not show cause and effect."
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
    direction = " ".join(direction_of(effect, output)).strip()
    if len(effect.at_codes):
        at_codes = [f"{output.text(mean)} at {_code_name(code)}" for code, mean in effect.at_codes[output.key].items()]
        direction += f"; {joined(at_codes)}"
    cells = (
        {"changes most": output.name, "effect": direction} if effect.means.shape[1] > 1 else {output.name: direction}
    )
    return {"feature": effect.column, **cells, "if the value is missing": _missing_text(effect, output, summary)}


def direction_of(effect: Effect, output: Output) -> tuple[str, str]:
    """Return an arrow, and the words that follow the prediction's name, such as "rises from 2% at 1 to 9% at 5"."""
    means, names = effect.means[output.key].to_numpy(), _value_names(effect)
    if len(means) < 2:
        return "", "is unknown: the rows have too few values"

    def at(position: np.integer | int) -> str:
        word = "for" if isinstance(effect.values[position], str) else "at"
        return f"{output.text(means[position])} {word} {names[position]}"

    least = _least_change(effect, output)
    top, bottom = int(means.argmax()), int(means.argmin())
    if np.ptp(means) <= least:
        return "", f"hardly changes over the values tried, from {at(0)}"
    extremes = f"is highest, {at(top)}, and lowest, {at(bottom)}"
    if not effect.ordered:
        return "", extremes
    # In log odds, a steep tail does not hide a turn among the usual values.
    heights = logit(means.clip(1e-9, 1 - 1e-9)) if output.is_share else means
    slight = _SLIGHT_TURN * np.ptp(heights)
    for arrow, verb, sign, end in (("↑", "rises", 1, top), ("↓", "falls", -1, bottom)):
        if _setback(sign * means) <= least:
            return arrow, f"{verb} from {at(0)} to {at(-1)}"
        if _setback(sign * heights) <= slight:
            beyond = f", with {at(end)}" if sign * (means[end] - means[-1]) > least else ""
            return arrow, f"mostly {verb}, from {at(0)} to {at(-1)}{beyond}"
    for first, then, sign, turn in (("rises", "falls", 1, top), ("falls", "rises", -1, bottom)):
        if max(_setback(sign * heights[: turn + 1]), _setback(-sign * heights[turn:])) <= slight:
            return "↕", f"{first} from {at(0)} to {at(turn)}, then {then} to {at(-1)}"
    return "↕", f"moves both ways: it {extremes}"


def _setback(heights: np.ndarray) -> float:
    """Return the deepest fall from any earlier height."""
    return float((np.maximum.accumulate(heights) - heights).max())


def _value_names(effect: Effect) -> list[str]:
    return [value if isinstance(value, str) else number_text(value, digits=15) for value in effect.values]


def _code_name(code: float) -> str:
    return f"code {code:.15g}"


def _missing_text(effect: Effect, output: Output, summary: SearchSummary) -> str:
    blank = effect.if_blank[output.key]
    gap = blank - effect.as_they_are[output.key]
    side = "↑ higher" if gap > 0 else "↓ lower"
    if abs(gap) <= max(_least_change(effect, output), _FLAT * np.ptp(effect.means[output.key].tolist() or [0])):
        side = "about the same"
    share = next(one["missing"] for one in summary.profile["columns"] if one["column"] == effect.column)
    how_many = f"{share_text(share)} are missing" if share else "none are missing"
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
    style: Style = "marked" if first.ordered else "dots"
    series = []
    for label, effect in by_model.items():
        if effect is None or effect.values != first.values:
            series.append(Series(label, [], [], style, shown=label in shown))
            continue
        # The axis is one of names, so that a code or the missing value can stand apart after a gap.
        x, y = _value_names(first), list(effect.means[output.key])
        apart = {_code_name(code): mean for code, mean in effect.at_codes[output.key].items()}
        for name, mean in (apart | ({"(missing)": effect.if_blank[output.key]} if first.has_blanks else {})).items():
            x, y = [*x, "", name], [*y, np.nan, mean]
        series.append(Series(label, x, y, style, shown=label in shown))
    y_axis = Axis(f"Average {output.name}", "share", (0, None)) if output.is_share else Axis(f"Average {output.name}")
    return Figure(first.column, Axis("Value", "text"), y_axis, series, sideways=not first.ordered)
