"""A description as stages of named formulas, from the user's columns to the outputs. SQL and PMML share them."""

import re
from collections.abc import Sequence

import numpy as np
from sqlglot import exp

from ...scoring.features import LARGEST
from ..sql.expressions import (
    Expression,
    among,
    bracketed,
    case,
    compare,
    constant,
    double,
    is_blank,
    joined,
    lowered_text,
    number,
    plus,
    ratio,
    times,
)
from .description import BranchValue, Condition, Description, InputSplit, LinearTerm, ScoreTerm, rules
from .inputs import Input, LevelInput, raw_inputs

_LONGEST_NAME = 26  # leaves room for a number within Oracle's 30 characters
_MOST_TERM_COLUMNS = 100  # engines limit a query's columns, and the depth of a sum
_TERMS_A_BATCH = 50
_DEEPEST_CASE = 9  # SQL Server nests only ten, and SQLite's parser some fifteen
_CERTAIN_LOG_ODDS = 700  # beyond it, some engines stop with an overflow
_LARGEST_EXPONENT = 200  # where `yeo_johnson` stops growing


class Formulas:
    """Builds the formulas of a description.

    Each method adds the working values that its result needs to `stages`. Each refers only to earlier stages. The
    query or the PMML document itself defines the values of `input_names`, before them.
    """

    def __init__(self, description: Description) -> None:
        self.description = description
        order = ["prepared", "terms", "totals", "log_odds", "probabilities", "cumulative", "reasons", "reason_ranks"]
        self.stages: dict[str, dict[str, Expression]] = {name: {} for name in order}
        self._taken = {one.column.input_name.lower() for one in raw_inputs(description.inputs)}
        self.input_names = {one: self.reserve(f"in {one.column.name}") for one in description.inputs}

    def define(self, stage: str, words: str, formula: Expression) -> str:
        name = self.reserve(words)
        self.stages[stage][name] = formula
        return name

    def reserve(self, words: str) -> str:
        """Return a new name for a working value, which needs no quotes in any engine."""
        stem = "_".join(["cl", *re.findall("[a-z0-9]+", words.lower())])[:_LONGEST_NAME]
        name, count = stem, 1
        while name in self._taken:
            count += 1
            name = f"{stem}_{count}"
        self._taken.add(name)
        return name

    def terms(self, terms: Sequence[ScoreTerm], unit: str) -> list[str]:
        """Return the name of each term's value, or of each batch's where there are very many and no reasons."""
        values = [
            self._slope(one.value) if isinstance(one.value, LinearTerm) else self._choice(one.value) for one in terms
        ]
        if len(terms) <= _MOST_TERM_COLUMNS or self.description.reason_count:
            return [self.define("terms", f"{unit} {one.name}", value) for one, value in zip(terms, values, strict=True)]
        batches = [values[start : start + _TERMS_A_BATCH] for start in range(0, len(values), _TERMS_A_BATCH)]
        return [self.define("terms", f"{unit} part", joined(exp.Add, batch)) for batch in batches]

    def total(self, words: str, intercept: float, terms: Sequence[str]) -> str:
        return self.define("totals", words, joined(exp.Add, [number(intercept), *map(exp.column, terms)]))

    def logistic(self, log_odds: Expression) -> str:
        """Define the probability that has these log-odds, and return the name of that working value."""
        odds = self.define("log_odds", "log odds", log_odds)
        certain = [
            (compare(exp.LT, exp.column(odds), -_CERTAIN_LOG_ODDS), number(0)),
            (compare(exp.GT, exp.column(odds), _CERTAIN_LOG_ODDS), number(1)),
        ]
        logistic = ratio(number(1), joined(exp.Add, [number(1), exp.Exp(this=exp.Neg(this=exp.column(odds)))]))
        return self.define("probabilities", "probability", case(certain, logistic))

    def _choice(self, outcome: BranchValue, depth: int = 1) -> Expression:
        """Write a tree as nested CASEs. The splits of a last branch continue the same CASE, which saves a level."""
        whens = []
        while isinstance(outcome, InputSplit):
            for condition, branch in outcome.cases:
                if depth < _DEEPEST_CASE:
                    whens.append((self._condition(condition), self._choice(branch, depth + 1)))
                    continue
                for conditions, value in rules(branch):
                    path = [bracketed(self._condition(one)) for one in (condition, *conditions)]
                    whens.append((joined(exp.And, path), number(value)))
            outcome = outcome.otherwise
        return case(whens, number(outcome))

    def _condition(self, condition: Condition) -> Expression:
        name = self.input_names[condition.input]
        parts = []
        if condition.blank:
            parts.append(is_blank(exp.column(name)))
        if condition.equal is not None:
            parts.append(compare(exp.EQ, exp.column(name), condition.equal))
        if condition.below is not None:
            parts.append(compare(exp.LT, exp.column(name), condition.below))
        if condition.among:
            parts.append(among(exp.column(name), condition.among))
        return joined(exp.Or, parts)

    def _slope(self, slope: LinearTerm) -> Expression:
        feature = slope.feature
        read = self.input_names[slope.input]
        low, high = feature.low, feature.high
        if feature.power is not None:
            low, high = max(low, -_cap(2 - feature.power)), min(high, _cap(feature.power))
        whens = [
            (is_blank(exp.column(read)), number(feature.fill)),
            (compare(exp.LT, exp.column(read), low), number(low)),
            (compare(exp.GT, exp.column(read), high), number(high)),
        ]
        prepared = self.define("prepared", f"prepared {feature.name}", case(whens, exp.column(read)))
        value = exp.column(prepared) if feature.power is None else _yeo_johnson(prepared, feature.power)
        scaled = ratio(plus(value, -feature.centre), number(feature.scale))
        return times(plus(scaled, -slope.mean), slope.coefficient)


def plain_reading(source: Input, cell: Expression) -> Expression:
    """Return the formula that reads a cell as a number or a category's text, or as NULL if it is missing.

    It knows only plain numbers and listed spellings, as PMML does. A query has the formula of `CellReader` instead.
    """
    whens: list[tuple[Expression, Expression]] = []
    if source.blank_words and (isinstance(source, LevelInput) or not source.sources):
        whens.append((among(lowered_text(cell.copy()), source.blank_words), exp.Null()))
    if isinstance(source, LevelInput):
        for level, others in source.variants.items():
            whens.append((among(lowered_text(cell.copy()), others), constant(level)))
        return case(whens, lowered_text(cell))
    if source.blank_codes:
        whens.append((among(double(cell.copy()), source.blank_codes), exp.Null()))
    return case(whens, double(cell))


def _cap(power: float) -> float:
    """Return the size from which the transform no longer grows."""
    reaches_it = power * np.log1p(LARGEST) > _LARGEST_EXPONENT
    return float(np.expm1(_LARGEST_EXPONENT / power)) if reaches_it else LARGEST


def _yeo_johnson(name: str, power: float) -> Expression:
    def side(exponent: float) -> Expression:
        size = exp.Ln(this=plus(exp.Abs(this=exp.column(name)), 1))
        return ratio(plus(exp.Exp(this=times(size, exponent)), -1), number(exponent)) if exponent else size

    return case([(compare(exp.GTE, exp.column(name), 0), side(power))], times(side(2 - power), -1))
