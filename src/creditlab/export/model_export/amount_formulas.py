"""The formula of a predicted amount or fraction."""

from sqlglot import exp

from ..sql.expressions import Expression, double, joined, times
from .description import AmountDescription, Factor
from .formulas import Formulas


def amount_outputs(description: AmountDescription, formulas: Formulas) -> dict[str, Expression]:
    def value(factor: Factor) -> Expression:
        total = formulas.total("score", factor.score.intercept, formulas.terms(factor.score.terms, "score"))
        score = double(exp.column(total))
        return exp.column(formulas.logistic(score)) if factor.is_log_odds else score

    members = [times(joined(exp.Mul, map(value, factors)), weight) for weight, factors in description.members]
    return {"prediction": joined(exp.Add, members)}
