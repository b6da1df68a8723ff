"""The output `decision`, and the reasons of rules, as `scoring/decisions.py` gives them. SQL and PMML share them."""

import math
from collections.abc import Iterator, Mapping, Sequence

from sqlglot import exp

from ...scoring.decisions import APPROVE, DECLINE, REFER
from ...scoring.flags import TrainingRange
from ..sql.expressions import Expression, case, compare, constant, is_blank, joined
from .description import FinalDecision
from .inputs import Input


def with_decision(
    outputs: dict[str, Expression],
    decision: FinalDecision | None,
    names: Mapping[Input, str],
    unreadable: Sequence[Expression] = (),
) -> dict[str, Expression]:
    """Return the outputs with the rules' reasons first and with `decision` last.

    `names` has each input's working value. `unreadable` tests for inputs that do not stop the engine themselves.
    """
    if decision is None:
        return outputs
    holds = [compare(exp.EQ, exp.column(names[condition]), 1) for condition, _ in decision.rules]
    whens = [(test.copy(), constant(rule.then)) for test, (_, rule) in zip(holds, decision.rules, strict=True)]
    (low, high), probability = decision.band, outputs["probability"]
    whens.append((compare(exp.GTE, probability.copy(), high), constant(DECLINE)))
    referred = [compare(exp.GTE, probability.copy(), low)] if low < high else []
    for source, seen in decision.features:
        referred += _odd_values(exp.column(names[source]), seen)
    if len(decision.features) > 1:
        referred.append(_all([is_blank(exp.column(names[source])) for source, _ in decision.features]))
    referred += unreadable if decision.features else []
    whens += [(test, constant(REFER)) for test in referred]
    return _with_rule_reasons(outputs, decision, holds) | {"decision": case(whens, constant(APPROVE))}


def _odd_values(value: Expression, seen: TrainingRange) -> Iterator[Expression]:
    tests = [] if seen.blanks else [is_blank(value.copy())]
    tests += [
        compare(kind, value.copy(), end)
        for kind, end in ((exp.LT, seen.low), (exp.GT, seen.high))
        if math.isfinite(end)
    ]
    if seen.least_positive:
        tests.append(_all([compare(exp.GT, value.copy(), 0), compare(exp.LT, value.copy(), seen.least_positive)]))
    if tests:
        yield joined(exp.Or, tests)


def _all(tests: Sequence[Expression]) -> Expression:
    """Join tests with AND, in halves, since engines limit the depth of an expression."""
    if len(tests) <= 20:
        return exp.Paren(this=joined(exp.And, tests))
    return _all([_all(tests[: len(tests) // 2]), _all(tests[len(tests) // 2 :])])


def _with_rule_reasons(
    outputs: dict[str, Expression], decision: FinalDecision, holds: Sequence[Expression]
) -> dict[str, Expression]:
    count = sum(name.startswith("reason_") and "code" not in name for name in outputs)
    if not decision.rules or not count:
        return outputs
    rules = [rule for _, rule in decision.rules]
    wordings = {"reason": [rule.reason for rule in rules]}
    if "reason_code_1" in outputs or any(rule.code for rule in rules):
        wordings["reason_code"] = [rule.code for rule in rules]
    shifted = {name: formula for name, formula in outputs.items() if not name.startswith("reason_")}
    for prefix, texts in wordings.items():
        own = [outputs.get(f"{prefix}_{place}", constant("")) for place in range(1, count + 1)]
        shifted[f"{prefix}_1"] = case(
            zip([test.copy() for test in holds], map(constant, texts), strict=True), own[0].copy()
        )
        for place in range(1, count):
            is_caught = joined(exp.Or, [test.copy() for test in holds])
            shifted[f"{prefix}_{place + 1}"] = case([(is_caught, own[place - 1].copy())], own[place].copy())
    return shifted
