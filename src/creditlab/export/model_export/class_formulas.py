"""The formulas of a two-class model: its probability, points, grade and reasons. SQL and PMML share them."""

from collections.abc import Sequence

from sqlglot import exp

from ..sql.expressions import (
    Expression,
    case,
    compare,
    constant,
    double,
    joined,
    number,
    plus,
    times,
)
from .description import ModelDescription
from .formulas import Formulas

_REASON_PRECISION = 1e10  # reasons that agree to ten places tie


class ClassFormulas(Formulas):
    description: ModelDescription

    def all_outputs(self) -> dict[str, Expression]:
        score = self.description.score
        terms = self.terms(score.terms, "score")
        outputs, probability = self.decisions(self.total("score", score.intercept, terms))
        return outputs | self.reasons(terms, probability)

    def points(self) -> str:
        """Define a scorecard's whole points, and return the name of that working value."""
        assert self.description.points is not None
        whole = self.description.points.whole
        return self.total("points", whole.intercept, self.terms(whole.terms, "points"))

    def decisions(self, score: str) -> tuple[dict[str, Expression], str]:
        """Return every output but the reasons, and the name of the probability's working value."""
        description = self.description
        basis = score
        extra: dict[str, Expression] = {}
        if description.points:
            points = self.points()
            extra["points"] = exp.column(points)
            basis = points if description.points.decide else score
        probability = self._probability(basis)
        if description.grades:
            *bounded, last = description.grades
            whens = [(compare(exp.LTE, exp.column(probability), one.upper), constant(one.name)) for one in bounded]
            extra["grade"] = case(whens, constant(last.name))
        negative, positive = map(constant, description.labels)
        prediction = case([(compare(exp.GTE, exp.column(probability), description.threshold), positive)], negative)
        return {"probability": exp.column(probability), "prediction": prediction, **extra}, probability

    def reasons(self, terms: Sequence[str], probability: str) -> dict[str, Expression]:
        """Return the reason outputs: for a positive decision, the reasons that add most to the score."""
        description = self.description
        sizes = []
        for reason in description.reasons:
            size = joined(exp.Add, [times(exp.column(terms[j]), share) for j, share in reason.shares.items()])
            rounded = exp.Floor(this=plus(times(double(size), _REASON_PRECISION), 0.5))
            sizes.append(self.define("reasons", f"reason {reason.code or reason.text}", rounded))
        ranks = [
            self.define("reason_ranks", f"rank {reason.code or reason.text}", self._rank(sizes, j, probability))
            for j, reason in enumerate(description.reasons)
        ]
        wordings = {"reason": [reason.text for reason in description.reasons]}
        if codes := [reason.code for reason in description.reasons if reason.code is not None]:
            wordings["reason_code"] = codes
        outputs = {}
        for prefix, texts in wordings.items():
            for place in range(1, description.reason_count + 1):
                in_place = [compare(exp.EQ, exp.column(rank), place) for rank in ranks]
                outputs[f"{prefix}_{place}"] = case(zip(in_place, map(constant, texts), strict=True), constant(""))
        return outputs

    def _rank(self, sizes: Sequence[str], own: int, probability: str) -> Expression:
        """Return a reason's rank from 1, or 0 if it is not given. Of two equal sizes, the earlier ranks first."""
        ahead = [
            (exp.GTE if j < own else exp.GT)(this=exp.column(size), expression=exp.column(sizes[own]))
            for j, size in enumerate(sizes)
            if j != own
        ]
        place = joined(exp.Add, [number(1), *(case([(test, number(1))], number(0)) for test in ahead)])
        positive = compare(exp.GTE, exp.column(probability), self.description.threshold)
        adds = compare(exp.GT, exp.column(sizes[own]), 0)
        return case([(joined(exp.And, [positive, adds]), place)], number(0))

    def _probability(self, basis: str) -> str:
        line = double(exp.column(basis))
        for slope, shift in self.description.calibration:
            line = plus(times(line, slope), shift)
        return self.logistic(line)
