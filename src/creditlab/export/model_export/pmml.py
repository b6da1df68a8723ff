"""A description as PMML 4.4: a Scorecard, RegressionModel, TreeModel or MiningModel, with the policy in its outputs."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import cast
from xml.etree.ElementTree import Element, indent, tostring

from sqlglot import exp

from ... import __version__
from ...errors import UserError
from ..sql.expressions import Expression, case, compare, constant, is_blank, number, plus, ratio
from .class_formulas import ClassFormulas
from .description import BranchValue, Condition, InputSplit, LinearTerm, ModelDescription, ScoreTerm, choices, rules
from .final_decision import with_decision
from .inputs import Input, LevelInput, NumberInput, raw_inputs
from .pmml_derived import DerivedFields
from .pmml_formulas import derived_field, element, expression, field_value, predicate, typed

SCORECARD_KINDS = ("scorecard", "additive")
_NAMESPACE = "http://www.dmg.org/PMML-4_4"
_TARGET = "cl_target"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LEAST_REASON = 5e-11  # what adds less to the score is no reason
_LABEL_TYPES = {str: "string", bool: "boolean", int: "integer", float: "double"}
_AFTER_THE_MODEL = ("totals", "log_odds", "probabilities", "reasons", "reason_ranks")


@dataclass(frozen=True)
class PmmlDocument:
    text: str
    outputs: list[str]


@dataclass(frozen=True)
class _Model:
    """What differs between PMML's kinds of model."""

    body: Element  # without its schema and outputs
    results: list[Element]  # the output fields that the engine itself fills
    outputs: dict[str, Expression]


def write_document(description: ModelDescription, title: str) -> PmmlDocument:
    formulas = ClassFormulas(description)
    model = _MODELS[description.kind](description, formulas)
    columns = _columns(description.inputs)
    derived, unreadable = _derived_fields(formulas, columns)
    model = replace(model, outputs=with_decision(model.outputs, description.decision, formulas.input_names, unreadable))
    working = [
        _output_field(name, "double", expression(formula, {}), isFinalResult="false")
        for stage in _AFTER_THE_MODEL
        for name, formula in formulas.stages[stage].items()
    ]
    types = {"probability": "double", "points": "integer", "prediction": _LABEL_TYPES[type(description.labels[0])]}
    # PMML has one set of names for inputs and outputs.
    clashing = [name for name in model.outputs if name in columns]
    if clashing:
        raise UserError(f"The column '{clashing[0]}' has an output's name, which PMML forbids. Export SQL instead.")
    final = [
        _output_field(name, types.get(name, "string"), expression(formula, {}))
        for name, formula in model.outputs.items()
    ]
    model.body.insert(0, _schema(description.inputs, element("MiningField", name=_TARGET, usageType="target")))
    model.body.insert(1, element("Output", *model.results, *working, *final))
    fields = [element("DataField", name=_TARGET, **typed("double")), *map(_data_field, columns.values())]
    root = element(
        "PMML",
        element("Header", element("Application", name="creditlab", version=__version__), description=title),
        element("DataDictionary", *fields, numberOfFields=len(fields)),
        element("TransformationDictionary", *derived),
        model.body,
        xmlns=_NAMESPACE,
        version="4.4",
    )
    indent(root)
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
    if _NOT_IN_XML.search(text):
        raise UserError("A name or category has a control character, which PMML forbids. Export SQL instead.")
    return PmmlDocument(text, list(model.outputs))


def _columns(inputs: Iterable[Input]) -> dict[str, Input]:
    """Return the input for each of the user's columns. A column with both numbers and words arrives as text."""
    numbers_first = sorted(raw_inputs(inputs), key=lambda source: isinstance(source, LevelInput))
    return {source.column.input_name: source for source in numbers_first}


def _schema(inputs: Iterable[Input], *targets: Element) -> Element:
    return element("MiningSchema", *targets, *(element("MiningField", name=name) for name in _columns(inputs)))


def _data_field(source: Input) -> Element:
    if isinstance(source, LevelInput):
        return element("DataField", name=source.column.input_name, **typed("string"))
    # PMML compares these exactly. Taking all other text for missing would also blank a number such as $1,200.
    words = [form for word in source.blank_words for form in (word, word.upper(), word.title(), word.capitalize())]
    blanks: list[str | float] = [*dict.fromkeys([*words, "NaN"]), *source.blank_codes]
    values = [element("Value", value=blank, property="missing") for blank in blanks]
    return element("DataField", *values, name=source.column.input_name, **typed("double"))


def _derived_fields(formulas: ClassFormulas, columns: dict[str, Input]) -> tuple[list[Element], list[Expression]]:
    """Return the working values that come before the model, and a test for each date that may be unreadable."""
    numbers = {one.column.input_name for one in raw_inputs(formulas.input_names) if isinstance(one, NumberInput)}
    as_numbers = {
        name: formulas.reserve(f"number {name}")
        for name, source in columns.items()
        if name in numbers and isinstance(source, LevelInput)
    }
    derived = DerivedFields(formulas, as_numbers)
    derived.fields += [derived_field(name, field_value(column)) for column, name in as_numbers.items()]
    for source, name in formulas.input_names.items():
        formula = derived.add(source) if source.sources else derived.reading(source)
        derived.fields.append(derived_field(name, expression(formula, as_numbers), isinstance(source, LevelInput)))
    terms = formulas.stages["prepared"] | formulas.stages["terms"]
    derived.fields += [derived_field(name, expression(formula, {})) for name, formula in terms.items()]
    return derived.fields, list(derived.unreadable_dates.values())


def _output_field(name: str, data_type: str, value: Element, **attributes: str) -> Element:
    return element("OutputField", value, name=name, feature="transformedValue", **typed(data_type), **attributes)


def _predicted(name: str) -> Element:
    return element("OutputField", name=name, feature="predictedValue", isFinalResult="false", **typed("double"))


def _regression(description: ModelDescription, formulas: ClassFormulas) -> _Model:
    terms = formulas.terms(description.score.terms, "score")
    score = formulas.reserve("score")
    outputs, probability = formulas.decisions(score)
    outputs |= formulas.reasons(terms, probability)
    return _Model(_regression_model(terms, description.score.intercept), [_predicted(score)], outputs)


def _regression_model(terms: Sequence[str], intercept: float) -> Element:
    predictors = [element("NumericPredictor", name=name, coefficient=1) for name in terms]
    table = element("RegressionTable", *predictors, intercept=intercept)
    return element("RegressionModel", table, functionName="regression")


def _tree(description: ModelDescription, formulas: ClassFormulas) -> _Model:
    terms = description.score.terms
    body = _tree_model(cast(InputSplit, terms[0].value) if terms else 0.0, description.score.intercept, formulas)
    score = formulas.reserve("score")
    return _Model(body, [_predicted(score)], formulas.decisions(score)[0])


def _tree_model(root: BranchValue, intercept: float, formulas: ClassFormulas) -> Element:
    def node(conditions: list[Condition], outcome: BranchValue) -> Element:
        test = predicate(conditions, formulas.input_names)
        if not isinstance(outcome, InputSplit):
            return element("Node", test, score=outcome + intercept)
        children = [node([condition], branch) for condition, branch in outcome.cases]
        return element("Node", test, *children, node([], outcome.otherwise))

    return element("TreeModel", node([], root), functionName="regression", missingValueStrategy="none")


def _sum_of_models(description: ModelDescription, formulas: ClassFormulas) -> _Model:
    """Build a MiningModel. It adds up one regression for the linear terms, and a tree for each other term."""
    terms = description.score.terms
    linear = [term for term in terms if isinstance(term.value, LinearTerm)]
    models = [_regression_model(formulas.terms(linear, "score"), description.score.intercept)]
    models[0].insert(0, _schema(cast(LinearTerm, term.value).input for term in linear))
    for root in (term.value for term in terms if isinstance(term.value, InputSplit)):
        models.append(_tree_model(root, 0, formulas))
        models[-1].insert(0, _schema(split.input for split in choices(root)))
    segments = [element("Segment", element("True"), model, id=place) for place, model in enumerate(models, start=1)]
    segmentation = element(
        "Segmentation", *segments, multipleModelMethod="sum", missingPredictionTreatment="returnMissing"
    )
    score = formulas.reserve("score")
    body = element("MiningModel", segmentation, functionName="regression")
    return _Model(body, [_predicted(score)], formulas.decisions(score)[0])


def _scorecard(description: ModelDescription, formulas: ClassFormulas) -> _Model:
    """Build a PMML Scorecard. Its partial scores are unrounded points, which give the probability and the reasons."""
    points = description.points
    unit = points.per_score if points and points.per_score else 1.0
    initial = points.whole.intercept if points else description.score.intercept
    total = formulas.reserve("unrounded points" if points else "total")
    from_terms = ratio(plus(exp.column(total), -initial), number(unit))
    score = formulas.define("totals", "score", plus(from_terms, description.score.intercept))
    outputs, probability = formulas.decisions(score)

    def characteristic(term: ScoreTerm, share: float, **attributes: str | float) -> Element:
        bins = [
            element("Attribute", predicate(conditions, formulas.input_names), partialScore=unit * share * value)
            for conditions, value in rules(cast(InputSplit, term.value))
        ]
        return element("Characteristic", *bins, name=term.name, **attributes)

    terms = description.score.terms
    if not terms:
        raise UserError("This model uses no features, and a PMML scorecard needs one. Export SQL instead.")
    characteristics = [
        characteristic(terms[j], share, reasonCode=reason.code or reason.text, baselineScore=unit * _LEAST_REASON)
        for reason in description.reasons
        for j, share in reason.shares.items()
    ]
    body = element(
        "Scorecard",
        element("Characteristics", *(characteristics or [characteristic(term, 1) for term in terms])),
        functionName="regression",
        initialScore=initial,
        useReasonCodes="true" if characteristics else "false",
        reasonCodeAlgorithm="pointsBelow" if unit < 0 else "pointsAbove",
        baselineMethod="neutral",
    )
    codes = [formulas.reserve(f"code {place}") for place in range(1, description.reason_count + 1)]
    ranked = [
        element("OutputField", name=name, feature="reasonCode", rank=place, isFinalResult="false", **typed("string"))
        for place, name in enumerate(codes, start=1)
    ]
    return _Model(body, [_predicted(total), *ranked], outputs | _worded(description, codes, probability))


def _worded(description: ModelDescription, codes: Sequence[str], probability: str) -> dict[str, Expression]:
    """Return the reason outputs. The engine ranks codes for every row, but only a positive decision shows them."""

    def shown(code: str, wording: dict[str, str]) -> Expression:
        negative = compare(exp.LT, exp.column(probability), description.threshold)
        whens = [(negative, constant("")), (is_blank(exp.column(code)), constant(""))]
        for key, text in wording.items():
            whens.append((exp.EQ(this=exp.column(code), expression=constant(key)), constant(text)))
        return case(whens, exp.column(code))

    texts = {reason.code: reason.text for reason in description.reasons if reason.code is not None}
    outputs = {f"reason_{place}": shown(code, texts) for place, code in enumerate(codes, start=1)}
    if texts:
        outputs |= {f"reason_code_{place}": shown(code, {}) for place, code in enumerate(codes, start=1)}
    return outputs


_MODELS: dict[str, Callable[[ModelDescription, ClassFormulas], _Model]] = {
    **dict.fromkeys(SCORECARD_KINDS, _scorecard),
    "linear": _regression,
    "tree": _tree,
    "boosting": _sum_of_models,
    "blend": _sum_of_models,
}
