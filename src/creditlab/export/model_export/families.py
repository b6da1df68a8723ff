"""Each exportable family's raw score, as a sum of terms."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...scoring.features import Feature, indicator_owners
from ...scoring.pipeline import Pipeline
from ...scoring.scorers import two_stage
from ...scoring.scorers.additive import AdditiveState, Pair
from ...scoring.scorers.blend import BlendState
from ...scoring.scorers.boosting import BoostingState, booster
from ...scoring.scorers.common import leaf_scores
from ...scoring.scorers.linear import LinearState
from ...scoring.scorers.scorecard import Bins, ScorecardState, bins_of
from ...scoring.scorers.tree import TreeState, is_threshold_split
from .branching import Router, branch
from .description import BranchValue, Factor, InputSplit, LinearTerm, ScoreTerm, SumOfTerms
from .inputs import Input, NumberInput

_LIGHTGBM_ZERO = float(np.float32(1e-35))  # LightGBM takes anything no larger for 0

TermFields = tuple[str, BranchValue | LinearTerm, tuple[int, ...]]  # a term's fields, but its value may be a constant


@dataclass(frozen=True)
class ExportInput:
    """The inputs and features that a family's state refers to, with methods that turn its splits into conditions."""

    inputs: Mapping[int, Input]  # by position among the model's columns; only those that can change a score
    features: Sequence[Feature]
    weight: float = 1.0  # of a blend's member

    def split(
        self, j: int, cuts: Iterable[float], route: Router, outcome_of: Callable[[int], BranchValue]
    ) -> BranchValue:
        feature = self.features[j]
        if feature.source not in self.inputs:
            return outcome_of(route(feature.compute(np.array([np.nan])))[0])
        return branch(self.inputs[feature.source], feature, cuts, route, outcome_of)

    def binned(self, j: int, bins: Bins, outcome_of: Callable[[int], BranchValue]) -> BranchValue:
        cuts = [*bins.get("edges", []), *bins["special"], *np.nextafter(bins["special"], np.inf)]
        return self.split(j, cuts, partial(bins_of, bins), outcome_of)

    def table(self, j: int, bins: Bins, values: np.ndarray) -> BranchValue:
        return self.binned(j, bins, lambda position: self.leaf(values[position]))

    def leaf(self, value: float) -> float:
        return float(self.weight * value)

    def part(self, value: BranchValue | LinearTerm, *positions: int) -> TermFields:
        features = [self.features[j] for j in positions]
        return " by ".join(one.name for one in features), value, tuple(one.source for one in features)

    def total(self, intercept: float, parts: Iterable[TermFields]) -> SumOfTerms:
        constant = self.leaf(intercept)
        terms = []
        for name, value, columns in parts:
            if isinstance(value, InputSplit | LinearTerm):
                terms.append(ScoreTerm(name, value, columns))
            else:
                constant += value
        return SumOfTerms(constant, terms)


def tables_sum(fitted: ExportInput, intercept: float, bins: Sequence[Bins], tables: Sequence[np.ndarray]) -> SumOfTerms:
    """Return one table for each feature, with a value for each of its bins."""
    parts = [fitted.part(fitted.table(j, bins[j], values), j) for j, values in enumerate(tables)]
    return fitted.total(intercept, parts)


def _scorecard(state: ScorecardState, fitted: ExportInput) -> SumOfTerms:
    tables = [part["coefficient"] * part["woe"] for part in state["parts"]]
    return tables_sum(fitted, state["intercept"], state["parts"], tables)


def _additive(state: AdditiveState, fitted: ExportInput) -> SumOfTerms:
    def pair_table(pair: Pair) -> BranchValue:
        first, second = pair["features"]
        rows, columns = pair["bins"]
        return fitted.binned(first, rows, lambda row: fitted.table(second, columns, pair["values"][row]))

    shapes = tables_sum(fitted, state["intercept"], state["shapes"], [shape["values"] for shape in state["shapes"]])
    pairs = fitted.total(0, [fitted.part(pair_table(pair), *pair["features"]) for pair in state["pairs"]])
    return SumOfTerms(shapes.intercept + pairs.intercept, shapes.terms + pairs.terms)


def _linear(state: LinearState, fitted: ExportInput) -> SumOfTerms:
    """Describe a linear model. Each term is measured from its training mean, as reasons are."""
    owners = indicator_owners(state["sizes"], state["drop_first"])

    def term(j: int) -> BranchValue | LinearTerm:
        feature = fitted.features[j]
        source = fitted.inputs[feature.source]
        coefficients = state["coefficients"][owners == j]
        means = state["means"][owners == j]
        if isinstance(source, NumberInput) and feature.kind == "number":
            return LinearTerm(source, feature, fitted.leaf(coefficients[0]), float(means[0]))

        def effect(value: float) -> float:
            size = state["sizes"][j]
            design = value == np.arange(size - len(coefficients), size) if size else value
            return fitted.leaf((design - means) @ coefficients)

        # It takes only a few values, so each is a branch of its own.
        return fitted.split(j, [], lambda values: values, effect)

    used = np.unique(owners[state["coefficients"] != 0]).tolist()
    intercept = state["intercept"] + state["means"] @ state["coefficients"]
    return fitted.total(intercept, [fitted.part(term(j), j) for j in used])


def _tree(state: TreeState, fitted: ExportInput) -> SumOfTerms:
    scores = leaf_scores(state, state["values"])

    def subtree(node: int) -> BranchValue:
        split = state["splits"][node]
        if split is None:
            return fitted.leaf(scores[node])

        def route(values: np.ndarray) -> np.ndarray:
            if is_threshold_split(split):
                sides = [values < split["threshold"], values >= split["threshold"]]
            else:
                sides = [np.isin(values, levels) for levels in split["levels"]]
            return np.select(sides, split["children"], default=node)

        def outcome_of(reached: int) -> BranchValue:
            return fitted.leaf(scores[node]) if reached == node else subtree(reached)

        return fitted.split(
            split["feature"], [split["threshold"]] if is_threshold_split(split) else [], route, outcome_of
        )

    return fitted.total(0, [("tree", subtree(0), ())])


def _boosting(state: BoostingState, fitted: ExportInput) -> SumOfTerms:
    def subtree(node: dict[str, Any]) -> BranchValue:
        if "leaf_value" in node:
            return fitted.leaf(node["leaf_value"])
        cuts, goes_left = _lightgbm_split(node)
        return fitted.split(
            node["split_feature"], cuts, goes_left, lambda left: subtree(node["left_child" if left else "right_child"])
        )

    trees = booster(state["text"]).dump_model(num_iteration=state["trees"])["tree_info"]
    return fitted.total(0, [(f"tree {n}", subtree(tree["tree_structure"]), ()) for n, tree in enumerate(trees, 1)])


def _lightgbm_split(node: dict[str, Any]) -> tuple[list[float], Router]:
    """Return a node's cut, and which values go left."""
    if node["decision_type"] == "==":
        levels = [int(level) for level in str(node["threshold"]).split("||")]
        return [], lambda values: np.isin(values, levels)
    threshold = node["threshold"]
    cut = threshold if threshold == -_LIGHTGBM_ZERO else float(np.nextafter(threshold, np.inf))
    # Where training had no blanks, a blank counts as 0.
    blank_goes_left = node["default_left"] if node["missing_type"] == "NaN" else cut > 0
    return [cut], lambda values: np.where(np.isnan(values), blank_goes_left, values < cut)


def _blend(state: BlendState, fitted: ExportInput) -> SumOfTerms:
    intercept = 0.0
    terms = []
    for member in state["members"]:
        own = score_sum(Pipeline.from_dict(member["pipeline"]), fitted.inputs, member["weight"] * member["slope"])
        intercept += own.intercept
        terms += [replace(term, name=f"{member['label']} {term.name}") for term in own.terms]
    return SumOfTerms(intercept, terms)


DESCRIBERS: dict[str, Callable[[Any, ExportInput], SumOfTerms]] = {
    "scorecard": _scorecard,
    "additive": _additive,
    "linear": _linear,
    "tree": _tree,
    "boosting": _boosting,
    "blend": _blend,
}


def score_sum(pipeline: Pipeline, inputs: Mapping[int, Input], weight: float = 1.0) -> SumOfTerms:
    return DESCRIBERS[pipeline.state["kind"]](pipeline.state, ExportInput(inputs, pipeline.features, weight))


def amount_members(pipeline: Pipeline, inputs: Mapping[int, Input]) -> list[tuple[float, list[Factor]]]:
    """Return the `members` of an `AmountDescription`. A model that is no blend is its only member."""
    state: Any = pipeline.state
    if state["kind"] == "blend":
        return [
            (float(one["weight"] * one["slope"]), factors)
            for one in state["members"]
            for _, factors in amount_members(Pipeline.from_dict(one["pipeline"]), inputs)
        ]
    stages = two_stage.members(state) if state["kind"] == "two_stage" else [state]
    return [(1.0, [Factor(score_sum(replace(pipeline, state=one), inputs), "link" in one) for one in stages])]
