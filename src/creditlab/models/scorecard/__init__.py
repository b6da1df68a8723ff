"""A points scorecard: optimal bins, weights of evidence, and a logistic model on them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np

from ...errors import TrialFailed, UserError, listing
from ...prepare.fold import PreparedFold
from ...prepare.recipe import PreprocessingRequirements
from ...prepare.sample import CodedRows, Sample
from ...scoring.features import Feature
from ...scoring.scorers.scorecard import BinnedFeature, Characteristic, ScorecardState, earns_points, score
from ..bins.special_codes import check_special_codes
from ..family import Budget, Family, Params, Setting, all_but
from .binning import Binner
from .bins_reader import load_bins, parse_bins
from .card_reader import FixedCard, read_card
from .fixed import fixed_state
from .partition import follows, trend_of
from .rule import BinRule
from .selection import ColumnChooser
from .weighing import CardFitter

_SCALING = ("base_score", "base_odds", "points_to_double")


class ScorecardFamily(Family[ScorecardState]):
    settings: ClassVar = {
        "penalty": Setting(0.003, above=0),
        "max_bins": Setting(6, least=2, whole=True),
        "min_bin_share": Setting(0.05, above=0, most=0.5),
        "max_columns": Setting(None, least=1, whole=True, optional=True),
        "special_codes": Setting(None),
        "bins": Setting(None),
        "card": Setting(None),
        "base_score": Setting(600, least=-float("inf")),
        "base_odds": Setting(50, above=0),
        "points_to_double": Setting(20, above=0),
    }
    tasks = ("binary",)
    needs = PreprocessingRequirements(scale="none", clip=False, impute=False, accepts_missing=True, raw=True, bins=True)
    budget = Budget(sample=50_000, cost=0.5)
    _rules: Mapping[str, BinRule] = {}  # from the bins file, by column
    _card: FixedCard | None = None

    def read_files(self, params: Params, rows: CodedRows) -> None:
        if params.get("card") is not None:
            self._read_card(params, rows)
        if params.get("bins") is None:
            return
        content = load_bins(params["bins"])
        self.files = {"bins.yaml": content}
        self._rules = parse_bins(content, params["bins"], rows)
        self.needs = replace(self.needs, unpooled=frozenset(self._rules))

    def _read_card(self, params: Params, rows: CodedRows) -> None:
        card = read_card(params["card"], rows.columns)
        if others := [name for name in params if name != "card" and (name not in _SCALING or name in card.scale)]:
            raise UserError(f"The given card is used as it is. Remove model.params.{others[0]}.")
        for name, value in card.scale.items():
            self.settings[name].check(name, value)
        path = Path(params["card"])
        self._card, self.files = card, {f"card{path.suffix}": path.read_bytes()}
        self.needs = replace(self.needs, unpooled=frozenset(card.lines))
        self.calibrated = self.is_fixed = True

    def check_setup(self, params: Params, columns: Sequence[str], balance: str) -> None:
        super().check_setup(params, columns, balance)
        check_special_codes(params.get("special_codes"), columns)

    def share_key(self, params: Params) -> Hashable:
        return all_but(params, "penalty", "max_columns", *_SCALING)

    def fit(self, train: Sample, params: Params) -> ScorecardState:
        if self._card:
            return fixed_state(self._card, train, params)
        return self._cards(CardFitter(train, self._bin(train, params)), [params])[0]

    def fit_many(self, train: Sample, group: Sequence[Params]) -> list[ScorecardState]:
        if self._card:
            return super().fit_many(train, group)
        return self._cards(CardFitter(train, self._shared_bins(train, group[0])), group)

    def score_additions(
        self, fold: PreparedFold, params: Params, chosen: Sequence[str], options: Sequence[str]
    ) -> list[np.ndarray]:
        parts = self._shared_bins(fold.train, params)
        scores = []
        for option in options:
            kept = fold.train.positions([*chosen, option])
            [card] = self._cards(CardFitter(fold.train.keep(kept), [parts[j] for j in kept]), [params])
            scores.append(score(card, fold.X_valid[:, kept]))
        return scores

    @property
    def _required(self) -> frozenset[str]:
        """The features that a person named, which go on the card without passing its tests."""
        return self.required_columns.union(self._rules)

    def _shared_bins(self, train: Sample, params: Params) -> list[BinnedFeature]:
        key = ("bins", self.share_key(params))
        if key not in train.memo:
            train.memo[key] = self._bin(train, params)
        return train.memo[key]

    def _bin(self, train: Sample, params: Params) -> list[BinnedFeature]:
        if params["card"] is not None:
            raise TrialFailed("card cannot be searched: name one file with model.params.card")
        if params["bins"] is not None and not self.files:
            raise TrialFailed("bins cannot be searched: name one file with model.params.bins")
        # A row drawn twice is no more evidence than once, so bins and their counts use each real row once.
        real = train.take(train.origin >= 0)
        binner = Binner(
            y=real.y,
            weight=real.sampling_weight,
            max_bins=params["max_bins"],
            min_share=params["min_bin_share"],
            special_codes=params["special_codes"],
            required=self._required,
        )
        parts = []
        for feature, column in zip(real.features, real.X.T, strict=True):
            rule = self._rules.get(feature.name, BinRule())
            part = binner.bin(feature, column, rule)
            original = rule.original or BinRule()
            if rule != original:
                part["original"] = binner.bin(feature, column, original)
            parts.append(part)
        return parts

    def _cards(self, weighing: CardFitter, group: Sequence[Params]) -> list[ScorecardState]:
        features = weighing.train.features
        required = {j for j, feature in enumerate(features) if feature.name in self._required}
        chooser = ColumnChooser(weighing.population, required)
        choices = {most: chooser.choose(most) for most in {params["max_columns"] for params in group}}
        cards: list[ScorecardState] = []
        for params in group:
            parts, solution = weighing.weigh(choices[params["max_columns"]], params["penalty"])
            cards.append(
                {
                    "kind": "scorecard",
                    "parts": parts,
                    "intercept": solution.intercept,
                    "bands": weighing.population.score_bands(parts, solution.intercept),
                    "converged": solution.converged,
                    "warnings": self._warnings(features, parts),
                    "penalty": params["penalty"],
                    "base_score": params["base_score"],
                    "base_odds": params["base_odds"],
                    "points_to_double": params["points_to_double"],
                }
            )
        return cards

    def _warnings(self, features: Sequence[Feature], parts: Sequence[Characteristic]) -> list[str]:
        """Return warnings about how the bins file fits the training rows."""
        reviewed = {one.name: part for one, part in zip(features, parts, strict=True) if one.name in self._rules}
        warnings = []
        if any(rule.cuts or rule.groups for rule in self._rules.values()):
            warnings.append(
                "The bins in the bins file were chosen on all training rows, "
                "so the cross-validation results are slightly optimistic."
            )
        if left := [name for name, part in reviewed.items() if not earns_points(part)]:
            warnings.append(f"These features are in the bins file, but were dropped from the card: {listing(left)}.")
        for name, part in reviewed.items():
            held = part["counts"][: part["ordinary"]].any(axis=1)
            woe = part["woe"][: part["ordinary"]][held]
            trend = self._rules[name].trend
            if not held.all():
                warnings.append(f"A bin of '{name}' has no training rows, and gets 0 points.")
            if trend and not follows(woe, trend):
                warnings.append(f"The bins of '{name}' are kept, but their trend is '{trend_of(woe)}', not '{trend}'.")
        return warnings
