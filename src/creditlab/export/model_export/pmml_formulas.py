"""Formulas and conditions as PMML elements."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from xml.etree.ElementTree import Element

from sqlglot import exp

from ...scoring.formulas import DIGITS
from ..sql.expressions import Expression
from .description import Condition
from .inputs import Input

_MOST_NESTED = 20
_FUNCTIONS: dict[type, str] = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.And: "and",
    exp.Or: "or",
    exp.Exp: "exp",
    exp.Ln: "ln",
    exp.Trim: "trimBlanks",
    exp.Not: "not",
}
_COMPARISONS: dict[type, str] = {
    exp.EQ: "equal",
    exp.NEQ: "notEqual",
    exp.LT: "lessThan",
    exp.LTE: "lessOrEqual",
    exp.GT: "greaterThan",
    exp.GTE: "greaterOrEqual",
    exp.In: "isIn",
}


def element(tag: str, *children: Element, **attributes: str | float) -> Element:
    made = Element(
        tag, {name: value if isinstance(value, str) else digits(value) for name, value in attributes.items()}
    )
    made.extend(children)
    return made


def digits(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _constant(text: str, data_type: str) -> Element:
    made = element("Constant", dataType=data_type)
    made.text = text
    return made


def apply(function: str, *arguments: Element, **attributes: str) -> Element:
    return element("Apply", *arguments, function=function, **attributes)


def field_value(name: str) -> Element:
    return element("FieldRef", field=name)


def typed(data_type: str) -> dict[str, str]:
    return {"optype": "continuous" if data_type == "double" else "categorical", "dataType": data_type}


def derived_field(name: str, value: Element, is_text: bool = False) -> Element:
    return element("DerivedField", value, name=name, **typed("string" if is_text else "double"))


def expression(formula: Expression, as_numbers: Mapping[str, str]) -> Element:
    """Translate a formula to PMML. `as_numbers` names the numeric field for each column that arrives as text."""

    def translate(node: Expression) -> Element:
        if type(node) in _FUNCTIONS:
            return apply(_FUNCTIONS[type(node)], *map(translate, node.iter_expressions()))
        if type(node) in _COMPARISONS:
            # As in SQL, a blank fails the test and the next one is tried.
            return apply(_COMPARISONS[type(node)], *map(translate, node.iter_expressions()), mapMissingTo="false")
        match node:
            case exp.Column():
                return field_value(node.name)
            case exp.Cast() if node.to.is_type("double") and node.this.name in as_numbers:
                return field_value(as_numbers[node.this.name])
            case exp.Cast() | exp.Paren():
                return translate(node.this)
            case exp.Literal():
                return _constant(node.this, "string" if node.is_string else "double")
            case exp.Boolean():
                return _constant(str(node.this).lower(), "boolean")
            case exp.Null():
                return element("Constant", missing="true")
            case exp.Neg() if isinstance(node.this, exp.Literal):
                return _constant(f"-{node.this.this}", "double")
            case exp.Neg():
                return apply("*", _constant("-1", "double"), translate(node.this))
            case exp.Lower() | exp.Length() | exp.Substring() | exp.Replace() | exp.DPipe() | exp.RegexpExtract():
                # PMML's text functions refuse a blank, where SQL's pass it on.
                return apply("if", apply("isNotMissing", field_value(node.find(exp.Column).name)), of_text(node))
            case exp.Abs():
                return apply("if", apply("isNotMissing", translate(node.this)), apply("abs", translate(node.this)))
            case exp.Coalesce():
                *firsts, last = node.iter_expressions()
                known = [(apply("isNotMissing", translate(one)), translate(one)) for one in firsts]
                return _first_that_holds(known, translate(last))
            case exp.Floor():
                # PMML's floor gives an integer, which engines hold in 32 bits.
                remainder = apply("modulo", translate(node.this), _constant("1", "double"))
                return apply("-", translate(node.this), remainder)
            case exp.Is():
                return apply("isMissing", translate(node.this))
            case exp.Case():
                whens = [(translate(when.this), translate(when.args["true"])) for when in node.args["ifs"]]
                return _first_that_holds(whens, translate(node.args["default"]))
        raise TypeError(f"PMML has no {type(node).__name__}")

    def of_text(node: Expression) -> Element:
        match node:
            case exp.Lower():
                return apply("lowercase", of_text(node.this))
            case exp.Length():
                return apply("stringLength", of_text(node.this))
            case exp.Substring():
                places = [_constant(node.args[key].this, "integer") for key in ("start", "length")]
                return apply("substring", of_text(node.this), *places)
            case exp.Replace():
                pattern = "".join(f"[{letter}]" for letter in node.expression.this)
                return apply(
                    "replace", of_text(node.this), _constant(pattern, "string"), translate(node.args["replacement"])
                )
            case exp.DPipe():
                return apply("concat", *map(of_text, node.flatten()))
            case exp.RegexpExtract():
                whole, group = (_constant(text, "string") for text in (rf"^[^0-9]*({DIGITS})[\s\S]*$", "$1"))
                has_digit = apply("matches", of_text(node.this), _constant("[0-9]", "string"))
                return apply("if", has_digit, apply("replace", of_text(node.this), whole, group))
        return translate(node)

    return translate(formula)


def _first_that_holds(whens: Sequence[tuple[Element, Element]], otherwise: Element) -> Element:
    """Return the value of the first test that holds. A long list is halved, since XML readers limit their depth."""
    if len(whens) > _MOST_NESTED:
        first, second = whens[: len(whens) // 2], whens[len(whens) // 2 :]
        in_first = apply("or", *(deepcopy(test) for test, _ in first))
        return apply("if", in_first, _first_that_holds(first[:-1], first[-1][1]), _first_that_holds(second, otherwise))
    for test, value in reversed(whens):
        otherwise = apply("if", test, value, otherwise)
    return otherwise


def predicate(conditions: Sequence[Condition], names: Mapping[Input, str]) -> Element:
    """Return a predicate that is true where all `conditions` hold. `names` gives each input's field."""
    if not conditions:
        return element("True")
    return _compound("and", [_compound("or", _tests(condition, names[condition.input])) for condition in conditions])


def _compound(operator: str, parts: Sequence[Element]) -> Element:
    return parts[0] if len(parts) == 1 else element("CompoundPredicate", *parts, booleanOperator=operator)


def _tests(condition: Condition, field: str) -> list[Element]:
    tests = []
    if condition.blank:
        tests.append(element("SimplePredicate", field=field, operator="isMissing"))
    if condition.equal is not None:
        tests.append(element("SimplePredicate", field=field, operator="equal", value=condition.equal))
    if condition.below is not None:
        tests.append(element("SimplePredicate", field=field, operator="lessThan", value=condition.below))
    # Not as an array, whose quoting cannot hold every text.
    return tests + [element("SimplePredicate", field=field, operator="equal", value=level) for level in condition.among]
