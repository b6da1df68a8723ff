"""The formulas of a hazard model: its odds in each coming period, and the curves that they add up to."""

import numpy as np
from sqlglot import exp

from ..sql.expressions import Expression, case, compare, double, is_blank, joined, number, plus, ratio
from .description import HazardDescription
from .formulas import Formulas

MOST_EXPORTED_PERIODS = 120  # each takes five columns, and engines allow a thousand or so
_CERTAIN = 200  # an exponent that changes no result if it is limited to this, and that overflows in no engine


def hazard_outputs(description: HazardDescription, formulas: Formulas) -> dict[str, Expression]:
    """Return `risk`, `survival_<time>` and `default_<time>`. Sums of logarithms keep survival from underflow."""
    risks = [formulas.total("risk", one.intercept, formulas.terms(one.terms, "risk")) for one, _ in description.exits]
    age = formulas.input_names[description.age] if description.age else None
    hazards, losses, cumulative = [], [], []
    for period in range(1, int(max(description.times)) + 1):
        odds = [
            formulas.define(
                "log_odds", f"odds {period}", _odds(risk, _baseline(curve, description.first_age - period, age))
            )
            for risk, (_, curve) in zip(risks, description.exits, strict=True)
        ]
        hazard = ratio(exp.column(odds[0]), plus(exp.column(odds[0]), 1))
        hazards.append(formulas.define("probabilities", f"hazard {period}", hazard))
        loss = joined(exp.Add, [exp.Ln(this=plus(exp.column(one), 1)) for one in odds])
        losses.append(formulas.define("probabilities", f"leaving {period}", loss))
        cumulative.append(formulas.define("cumulative", f"left by {period}", joined(exp.Add, map(exp.column, losses))))

    def survival(periods: int) -> Expression:
        return exp.Exp(this=exp.Neg(this=_limited(cumulative[periods - 1]))) if periods else number(1)

    def default(periods: int) -> Expression:
        marginal = [exp.Mul(this=exp.column(hazards[k]), expression=survival(k)) for k in range(periods)]
        return joined(exp.Add, marginal or [number(0)])

    curves = {"survival": survival, "default": default}
    at_times = {f"{name}_{time:g}": curve(int(time)) for name, curve in curves.items() for time in description.times}
    return {"risk": double(exp.column(risks[0])), **at_times}


def _limited(name: str) -> Expression:
    ends = [
        (compare(kind, exp.column(name), end), number(end)) for kind, end in ((exp.LT, -_CERTAIN), (exp.GT, _CERTAIN))
    ]
    return double(case(ends, exp.column(name)))


def _odds(risk: str, baseline: Expression) -> Expression:
    return exp.Exp(this=joined(exp.Add, [_limited(risk), baseline]))


def _baseline(curve: np.ndarray, first: int, age: str | None) -> Expression:
    """Return the curve's value for each present age. `first` is the age that gets its first value."""
    if_new = float(curve[np.clip(-first, 0, len(curve) - 1)])
    if age is None:
        return number(if_new)
    whens = [(compare(exp.LT, exp.column(age), first + k + 1), number(value)) for k, value in enumerate(curve[:-1])]
    return case([(is_blank(exp.column(age)), number(if_new)), *whens], number(curve[-1]))
