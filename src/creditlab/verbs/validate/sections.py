"""The sections of a validation report."""

from collections.abc import Iterator

import pandas as pd

from ...display.blocks import Block, Charts, Details, Section, Table, Text
from ...display.charts import Axis, Figure, Kind, Series
from ...errors import listing
from ...report.intervals import with_intervals
from ...validation.scores.assessment import BOUND_CONFIDENCE, Assessment
from ...validation.scores.checks import ALPHA, GREEN, LEAST_AUC, MEAN_GAP, ODDS_FACTOR, RED, RED_PSI
from ...validation.scores.migration import Migration

MEANINGS = {
    "ranking": "does not rank well",
    "initial_auc": "ranks worse than at first",
    "pd_too_low": "is too low",
    "pd_too_high": "is too high",
    "mean_too_low": "is too low",
    "mean_too_high": "is too high",
    "stability": "has shifted since the first period",
}
_KINDS: dict[str, Kind] = {
    "rows": "count",
    "defaults": "count",
    "p": "p",
    "adjusted_p": "p",
    "jeffreys_p": "p",
    "t_test_p": "p",
}
_KINDS |= dict.fromkeys(("share", "predicted", "observed", "bound"), "share")
_HEADINGS = {
    "auc": "AUC",
    "psi": "PSI",
    "predicted": "mean PD",
    "observed": "default rate",
    "jeffreys_p": "Jeffreys p",
    "adjusted_p": "adjusted p",
    "auc_difference": "difference in AUC",
    "bound": "prudent PD",
}
_OF_FRACTIONS = {"predicted": "predicted mean", "observed": "observed mean", "t_test_p": "paired t-test p"}
_LIGHTS = (
    f"A light is amber if its test alone raises a doubt. It is red if the gap matters and stays significant at "
    f"{ALPHA:.0%} among all the tests."
)
_FRACTION_LIGHTS = (
    f"What matters is a mean that is wrong by {MEAN_GAP:.0%} of the prediction, an AUC under {LEAST_AUC}, and a PSI "
    f"over {RED_PSI}. The AUC is that of telling the outcomes above their mean from the others."
)
_PD_LIGHTS = (
    f"What matters is an AUC under {LEAST_AUC} or under the initial one, odds that "
    f"are wrong by a factor of {ODDS_FACTOR}, and a PSI over {RED_PSI}. Defaults are assumed to be independent, so a "
    "bad year for the whole economy can fail a PD that is right over the cycle."
)


def score_text(whole: pd.Series) -> str:
    """Describe one score on all rows."""
    if "defaults" not in whole:
        return f"a mean of {whole['observed']:.1%} observed, and {whole['predicted']:.1%} predicted"
    said = f"{whole['defaults']:,.0f} defaults, a rate of {whole['observed']:.2%}"
    said += "" if pd.isna(whole["predicted"]) else f" against a mean PD of {whole['predicted']:.2%}"
    return said if pd.isna(whole["auc"]) else f"{said}; AUC {whole['auc']:.3f}, Gini {2 * whole['auc'] - 1:.3f}"


def sections(found: Assessment) -> Iterator[Section]:
    checks = found.checks.rename(columns={"rows": "on"})
    noted = checks[checks["light"] != GREEN].sort_values("light", key=lambda light: light != RED, kind="stable")
    lights: list[Block] = [
        Table(noted, "Red and amber lights", _KINDS, _HEADINGS, brief_rows=12),
        Text(f"{_LIGHTS} {_FRACTION_LIGHTS if found.is_of_fractions else _PD_LIGHTS}", "note"),
    ]
    if found.concentration and (checks["check"] == "initial_auc").any():
        lights.append(Text("The AUC that is held against the initial one is that of the grades.", "note"))
    every = Details("Every test", [Table(checks, kinds=_KINDS, headings=_HEADINGS)])
    yield Section("Traffic lights", [*lights, every])
    yield Section("Discrimination, calibration and stability", _parts(found))
    bands = "Bands of the prediction" if found.is_of_fractions else "Tenths of the score"
    yield Section("Grades" if found.concentration else bands, _grades(found))
    if found.migration:
        yield Section("Migration", _migration(found.migration))


def _table(frame: pd.DataFrame, title: str) -> Table:
    frame = with_intervals(frame).dropna(axis="columns", how="all")
    headings = _HEADINGS | (_OF_FRACTIONS if "t_test_p" in frame else {})
    return Table(frame.drop(columns="score") if frame["score"].nunique() == 1 else frame, title, _KINDS, headings)


def _parts(found: Assessment) -> Iterator[Block]:
    for column, parts in found.parts.groupby("column", sort=False):
        yield _table(
            parts.drop(columns="column" if column else ["column", "part"]), f"By {column}" if column else "All rows"
        )
        if column:
            yield Charts([_rates_figure(parts, "part", str(column))])
    if found.parts["psi"].notna().any():
        yield Text(
            "The PSI compares each period's grades, or tenths of the score, with those of the first period.", "note"
        )
    yield Table(with_intervals(found.pairs), "The scores in pairs, on the same rows", _KINDS, _HEADINGS)


def _rates_figure(table: pd.DataFrame, names: str, label: str) -> Figure:
    first = table[table["score"] == table["score"].iloc[0]]
    what = "observed mean" if "t_test_p" in table else "default rate"
    series = [Series(what, first[names], first["observed"], "dots", first["observed_low"], first["observed_high"])]
    of_pds = table.dropna(subset="predicted").groupby("score", sort=False)
    series += [Series(f"mean of {name}", rows[names], rows["predicted"], "marked") for name, rows in of_pds]
    return Figure(f"{what.capitalize()} by {label}", Axis(label, "text"), Axis("rate", "share", (0, None)), series)


def _grades(found: Assessment) -> Iterator[Block]:
    yield _table(found.grades, "Lowest first" if found.is_of_fractions else "Safest first")
    if found.concentration:
        yield Charts([_rates_figure(found.grades, "grade", "grade")])
    else:  # each score has tenths of its own
        yield Charts(
            [
                _rates_figure(rows, "grade", f"{'band' if found.is_of_fractions else 'tenth'} of {name}")
                for name, rows in found.grades.groupby("score", sort=False)
            ]
        )
    if found.is_of_fractions:
        return
    yield Text(
        f"The prudent PD is Pluto and Tasche's upper bound at {BOUND_CONFIDENCE:.0%}, for a grade with few defaults. "
        "It pools the grade with all riskier ones, so it is far too high where those have many.",
        "note",
    )
    if found.out_of_order:
        pairs = listing((f"{safer} above {riskier}" for safer, riskier in found.out_of_order), 8)
        yield Text(f"The default rates are significantly out of order: {pairs}.", "warning")
    if found.concentration:
        variation, index = found.concentration
        yield Text(
            f"The concentration index is {index:.3f}, where 0 is equal shares and 1 is a single grade. "
            f"The shares' coefficient of variation is {variation:.3f}. It has no light."
        )


def _migration(moves: Migration) -> Iterator[Block]:
    upper, lower = ("not known" if pd.isna(one) else f"{one:.3f}" for one in moves.bandwidths)
    yield Text(
        f"From one period to the next, {moves.changed:.1%} of the customers who stayed changed grade. "
        f"The matrix weighted bandwidth is {upper} for downgrades and {lower} for upgrades, "
        "where 1 is the longest possible move."
    )
    yield Table(moves.table, "Customers by earlier and later grade", dict.fromkeys(moves.table.columns[1:], "count"))
    if moves.odd_moves:
        odd = listing((f"{before} to {after}" for before, after in moves.odd_moves), 8)
        yield Text(f"These moves are more common than the next shorter one, each at 2.5%: {odd}.")
