"""Reading an existing points table, in the form that `export` writes."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data.files import Request, read_file
from ...data.sources.named_columns import MissingColumns, with_columns_named
from ...errors import UserError, unknown
from ...prepare.learn import MISSING_LEVEL, UNSEEN_LEVEL
from ...scoring.columns import Column, find_column
from ...scoring.values import level_key, read_number
from ..bins.names import SPECIAL_CODE

_SCALE = {
    "base score": "base_score",
    "odds at the base score": "base_odds",
    "points to double the odds": "points_to_double",
}
_RANGE = re.compile(
    r"(?:any value|<\s*(?P<top>\S+?)|>=\s*(?P<last>\S+?)|(?P<low>\S+) to <\s*(?P<high>\S+?))(?:, except .*)?"
)
_RARE = re.compile(r"[\d,]+ rare categor(y|ies)")


@dataclass(frozen=True)
class FixedLines:
    """One feature's lines. `points` has the ordinary bins, then the special ones, and last the missing."""

    points: list[float]
    edges: list[float]
    special: list[float]
    categories: dict[str, int]  # the ordinary bin of each, by `level_key`


@dataclass(frozen=True)
class FixedCard:
    base: float
    lines: dict[str, FixedLines]  # by column
    scale: dict[str, float]  # the settings that the file has
    has_exact_points: bool


def read_card(path: Any, columns: list[Column]) -> FixedCard:
    """Read a workbook, or any table with the columns feature, bin and points, for these columns of the data."""
    if not isinstance(path, str) or not Path(path).is_file():
        raise UserError(f"model.params.card names '{path}', which is not a file. `creditlab export` writes one.")
    table, rare = _sheet(path, ["feature", "bin", "points"], usual="Scorecard"), pd.DataFrame(columns=["feature"])
    scale = {}
    if Path(path).suffix.lower() == ".xlsx":
        with suppress(MissingColumns):
            settings = _sheet(path, ["setting", "value"], usual="Scale and cut-off")
            scale = {_SCALE[name]: _number(value) for name, value in settings.to_numpy()[:, :2] if name in _SCALE}
        with suppress(MissingColumns):
            rare = _sheet(path, ["feature", "category", "bin"], usual="Rare categories")
    by_name, lines, base = {column.name: column for column in columns}, {}, 0.0
    for name, own in table.groupby("feature", sort=False):
        if own["bin"].duplicated().any():
            raise UserError(f"The card has a line of '{name}' twice. Remove one.")
        points = dict(zip(own["bin"], map(_number, own["points"]), strict=True))
        if name == "(base)":
            base = sum(points.values())
        elif (found := find_column(str(name), by_name)) is None:
            raise UserError(f"{unknown('feature in the card', name, by_name)} A derived one needs data.derive.")
        elif (column := by_name[str(found)]).nominal:
            lines[column.name] = _of_categories(column, points, rare[rare["feature"] == name])
        else:
            lines[column.name] = _of_numbers(column.name, points)
    if not lines:
        raise UserError(f"'{path}' has no line for any feature. Fill it in.")
    return FixedCard(base, lines, scale, "exact points" in table)


def _sheet(path: str, names: list[str], usual: str) -> pd.DataFrame:
    frame = read_file(Path(path), Request(names, header=True, usual_sheet=usual))
    frame = with_columns_named(frame, names, f"'{path}'").dropna(how="all")
    return frame[[*names, *frame.columns.difference(names)]].astype("str").fillna("").map(str.strip)


def _number(text: str) -> float:
    if not np.isfinite(number := read_number(text, ".")):
        raise UserError(f"The card has '{text}' where a number is needed. Fix it, with a decimal point.")
    return number


def _line(name: str, points: dict[str, float], label: str) -> float:
    found = [value for line, value in points.items() if label in line.split(" | ")]
    if len(found) != 1:
        raise UserError(f"The card needs one line '{label}' for '{name}', so that every applicant gets points. Add it.")
    return found[0]


def _of_numbers(name: str, points: dict[str, float]) -> FixedLines:
    ranges, special = [], {}
    for line, value in points.items():
        if line.startswith(SPECIAL_CODE):
            special[_number(line.removeprefix(SPECIAL_CODE))] = value
        elif match := _RANGE.fullmatch(line):
            low, high = match["low"] or match["last"], match["high"] or match["top"]
            ranges.append((_number(low) if low else -np.inf, _number(high) if high else np.inf, value))
        elif line != MISSING_LEVEL:
            raise UserError(
                f"The card's line '{line}' of '{name}' is no range. Write '< 5', '5 to < 9' or '>= 9', "
                "or name the column in data.nominal."
            )
    ranges.sort()
    lows, highs, values = ([one[part] for one in ranges] for part in range(3))
    if [*lows, np.inf] != [-np.inf, *highs]:
        raise UserError(f"The card's ranges of '{name}' have a gap or overlap. Make each start where the last ends.")
    return FixedLines([*values, *special.values(), _line(name, points, MISSING_LEVEL)], lows[1:], list(special), {})


def _of_categories(column: Column, points: dict[str, float], rare: pd.DataFrame) -> FixedLines:
    unseen, missing = (_line(column.name, points, label) for label in (UNSEEN_LEVEL, MISSING_LEVEL))
    known = set(map(level_key, column.levels))
    values: list[float] = []
    categories: dict[str, int] = {}
    for line, value in points.items():
        named = [
            one for one in line.split(" | ") if one not in (MISSING_LEVEL, UNSEEN_LEVEL) and not _RARE.fullmatch(one)
        ]
        named += rare["category"][rare["bin"] == line].tolist() if len(rare) else []
        # A model knows only the categories of its training rows, and scores any other as unseen.
        if value != unseen and (absent := [one for one in named if level_key(one) not in known]):
            raise UserError(
                f"The card gives points to '{absent[0]}' of '{column.name}', which no training row has. "
                "Give rows that have it, or remove it from the card."
            )
        if twice := [one for one in named if level_key(one) in categories]:
            raise UserError(f"The card has '{twice[0]}' of '{column.name}' in two lines. Remove it from one.")
        if own := known.intersection(map(level_key, named)):
            categories |= dict.fromkeys(own, len(values))
            values.append(value)
    return FixedLines([*values, unseen, missing], [], [], categories)
