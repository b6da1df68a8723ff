"""The printed scorecard, and the same as an SQL query."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ...scoring import StoredModel
from ...scoring.columns import Column
from ...scoring.features import Feature
from ...scoring.scorers.common import State
from ...scoring.scorers.scorecard import bins_of, points_table
from ...scoring.values import level_key, read_number


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _bin_names(part: State, feature: Feature, column: Column) -> list[str]:
    if feature.levels:
        bins = bins_of(part, np.array(feature.recode))
        levels = [*column.levels, "(any other level)"]
        held = [[level for level, at in zip(levels, bins, strict=True) if at == b] for b in range(part["ordinary"] + 1)]
        held[-1].insert(0, "(missing)")
        return [" | ".join(names) for names in held]
    cuts = [_number(edge) for edge in part["edges"]]
    ordinary = (
        [f"< {cuts[0]}", *(f"{a} to < {b}" for a, b in pairwise(cuts)), f">= {cuts[-1]}"] if cuts else ["any value"]
    )
    return [*ordinary, *(f"special code {_number(code)}" for code in part["special"]), "(missing)"]


def points_frame(model: StoredModel) -> pd.DataFrame:
    state = model.pipeline.state
    base, table = points_table(state, model.output)
    rows = [("(base)", "every row", base, *state["parts"][0]["counts"].sum(axis=0), np.nan)]
    for part, feature, points in zip(state["parts"], model.pipeline.features, table, strict=True):
        names = _bin_names(part, feature, model.columns[feature.source])
        rows += [(feature.name, *row) for row in zip(names, points, *part["counts"].T, part["woe"], strict=True)]
    return pd.DataFrame(rows, columns=["column", "bin", "points", "negatives", "positives", "woe"])


def information_values(model: StoredModel) -> pd.DataFrame:
    rows = [
        (feature.name, part["information_value"], part["coefficient"] + 0.0)
        for feature, part in zip(model.pipeline.features, model.pipeline.state["parts"], strict=True)
    ]
    frame = pd.DataFrame(rows, columns=["column", "information_value", "coefficient"])
    return frame.sort_values("information_value", ascending=False, ignore_index=True)


def points_sql(model: StoredModel) -> str:
    state = model.pipeline.state
    base, table = points_table(state, model.output)
    terms = [str(base)]
    for part, feature, points in zip(state["parts"], model.pipeline.features, table, strict=True):
        column = model.columns[feature.source]
        name = '"' + column.name.replace('"', '""') + '"'
        cases, otherwise = (_level_cases if feature.levels else _number_cases)(name, part, feature, column)
        whens = "".join(f"\n      WHEN {condition} THEN {points[b]}" for condition, b in cases)
        terms.append(f"CASE{whens}\n      ELSE {points[otherwise]}\n    END")
    return "SELECT *,\n  " + "\n  + ".join(terms) + " AS points\nFROM applicants;\n"


def _texts(values: list[str]) -> str:
    return ", ".join("'" + value.replace("'", "''") + "'" for value in sorted(set(values)))


def _level_cases(name: str, part: State, feature: Feature, column: Column) -> tuple[list[tuple[str, int]], int]:
    # SQL folds only ASCII case, so every spelling met in training is listed as well.
    spellings = [text.strip(" ") for text in (*column.levels, *column.spellings, *column.missing)]
    spellings += [level_key(text) for text in spellings]
    bins = bins_of(part, feature.compute(column.read(pd.Series(spellings))[0]))
    trimmed = f"TRIM(CAST({name} AS VARCHAR(4000)))"
    cases = [(f"{name} IS NULL", len(part["woe"]) - 1)]
    for b in np.unique(bins):
        texts = _texts([text for text, at in zip(spellings, bins, strict=True) if at == b])
        cases.append((f"{trimmed} IN ({texts}) OR LOWER({trimmed}) IN ({texts})", b))
    return cases, bins_of(part, np.array(feature.recode[-1:]))[0]


def _number_cases(name: str, part: State, feature: Feature, column: Column) -> tuple[list[tuple[str, int]], int]:
    missing = len(part["woe"]) - 1
    value = f"CAST({name} AS DOUBLE PRECISION)"
    cases = [
        (f"{name} IS NULL OR LOWER(TRIM(CAST({name} AS VARCHAR(4000)))) IN ({_texts(['', *column.missing])})", missing)
    ]
    codes = [code for text in column.missing if not np.isnan(code := read_number(text, "."))]
    cases += [(f"{value} = {_number(code)}", missing) for code in codes]
    cases += [(f"{value} = {_number(code)}", part["ordinary"] + i) for i, code in enumerate(part["special"])]
    cases += [(f"{value} < {_number(edge)}", b) for b, edge in enumerate(part["edges"])]
    return cases, part["ordinary"] - 1
