"""Whether a fault in some features would explain a failure of the performance or of the calibration."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import logit, ndtri

from ...config import MonitorLimits
from ...data.profile import thin
from ...metrics.shares import mean_among
from ...metrics.significance import Z95, Estimate
from ...tasks import Regression
from ..evidence import EvaluatedModel
from .baseline import Baseline
from .episodes import Episode
from .replay import with_distributions_of
from .results import SCORE, STABILITY_CHECKS, CheckCode, Monitoring, OutcomeChecks
from .rows import LaterSample, comparable_rows
from .scored import MonitoredScores
from .shifts import beyond_chance, contributions_of, most_rows_explained, score_shifts

_MOST_CANDIDATES = 5
_MOST_TEST_ROWS = 20_000
# Shares of a gap.
_MATERIAL = 0.25
_MOST_OF_IT = 0.5
_REPLAY_ERROR = 0.15


@dataclass(frozen=True)
class Replay:
    """The test set's results before and after some of its features are changed as they changed in the new rows."""

    columns: list[str]
    before: OutcomeChecks
    after: OutcomeChecks
    gap: float  # of the new rows; positive where they perform worse, or have more events than predicted
    effect: float  # the gap that the change makes in the test set
    allowed: float

    @property
    def share(self) -> float:
        return self.effect / self.gap

    @property
    def remainder(self) -> float:
        return self.gap - self.effect

    @property
    def explains_all(self) -> bool:
        return self.share >= _MATERIAL and abs(self.remainder) <= max(self.allowed, _REPLAY_ERROR * abs(self.gap))


@dataclass(frozen=True)
class Causes:
    """The features that must be checked before the model is blamed for an episode."""

    replay: Replay | None = None  # of the features whose change would cause much of the gap
    unlinked: str | None = None  # a feature that no longer predicts the outcome, although the others do
    unconfirmed: list[str] = field(default_factory=list)  # changed features that may have altered the gap

    @property
    def suspects(self) -> list[str]:
        """The features whose fault would cause the failure."""
        return self.replay.columns if self.replay else [self.unlinked] if self.unlinked else []


def find_causes(
    champion: EvaluatedModel,
    baseline: Baseline,
    rows: LaterSample,
    result: Monitoring,
    episode: Episode,
    limits: MonitorLimits,
) -> Causes:
    """Look among the features for the cause of an episode. `rows` are all the monitored rows."""
    rows = rows.take(rows.in_periods(episode.periods) & (True if rows.mature is None else rows.mature))
    test = baseline.rows.take(baseline.rows.has_outcome)
    test = test.take(_evenly_spaced(test, _MOST_TEST_ROWS))
    changed = _changed_features(result, episode)
    if not champion.summary.has_test_set:
        # The model has learned the outcomes of its training rows, so a change to them would seem to cost too much.
        return Causes(unconfirmed=changed)
    unconfirmed = changed
    if episode.evidence.check != CheckCode.RATE_GAP:
        replays = _replays(champion, baseline, test, rows, changed, episode, limits)
        if replay := _most_likely(replays, changed):
            return Causes(replay)
        opposed = [name for one in replays if one.share <= -_MATERIAL for name in one.columns if name in changed]
        unconfirmed = list(dict.fromkeys(opposed))
    return Causes(unlinked=_unlinked_feature(champion, test, rows, limits.alpha), unconfirmed=unconfirmed)


def _changed_features(result: Monitoring, episode: Episode) -> list[str]:
    """Return the features that failed a stability check in the episode, or only on the whole file."""
    periods = episode.periods or [period.name for period in result.periods if period.outcomes]
    failures = [one for one in result.failures if one.check in STABILITY_CHECKS and one.subject != SCORE]
    dated = {one.subject for one in failures if one.period is not None}
    return list(dict.fromkeys(one.subject for one in failures if one.period in periods or one.subject not in dated))


def _replays(
    champion: EvaluatedModel,
    baseline: Baseline,
    test: LaterSample,
    rows: LaterSample,
    changed: list[str],
    episode: Episode,
    limits: MonitorLimits,
) -> list[Replay]:
    """Replay the change of each likely feature, and last that of all the changed features together."""
    model, code = champion.model, episode.evidence.check
    comparable = rows.take(comparable_rows(model, rows, rows.common_threshold))
    shifts = score_shifts(model, test, comparable)
    # A small change of a strong feature can move the score without failing that feature's PSI.
    likely = shifts["column"][shifts["column"].isin(changed) | beyond_chance(shifts, limits.alpha)]
    candidates = [[name] for name in likely[:_MOST_CANDIDATES]] + ([changed] if len(changed) > 1 else [])
    if not candidates:
        return []

    def outcomes_of(sample: LaterSample) -> OutcomeChecks | None:
        return MonitoredScores.from_sample(champion, sample).outcomes(baseline.performance, limits)

    def as_booked(sample: LaterSample) -> LaterSample:
        return replace(
            sample, approved=comparable_rows(model, sample, rows.booking.threshold if rows.booking else None)
        )

    seen, before = outcomes_of(rows), outcomes_of(as_booked(test))
    assert seen is not None and before is not None
    scale = max(float(np.abs(test.y).mean()), 1e-300) if isinstance(champion.summary.task, Regression) else None
    gap, limit = _gap(champion, seen, code, scale), (seen.reading(code) or episode.evidence).limit
    allowed = math.log(limit) if code == CheckCode.ODDS_RATIO else limit
    replays = []
    for columns in candidates:
        after = outcomes_of(as_booked(with_distributions_of(model, test, comparable, columns)))
        assert after is not None
        effect = _gap(champion, after, code, scale) - _gap(champion, before, code, scale)
        if gap and math.isfinite(effect / gap):
            replays.append(Replay(columns, before, after, gap, effect, allowed))
    return replays


def _gap(champion: EvaluatedModel, outcomes: OutcomeChecks, code: CheckCode, scale: float | None) -> float:
    """Return a signed gap on a scale on which two causes add up. `scale` is the usual size of an amount."""
    if code == CheckCode.PERFORMANCE_DROP:
        task = champion.summary.task
        return task.directions[task.headline] * (outcomes.validated.value - outcomes.performance.value)
    means = np.array(outcomes.mean_outcomes)
    if scale is None:
        means = logit(means.clip(1e-9, 1 - 1e-9)) if outcomes.rates else np.log(means.clip(1e-9))
    return float(means[0] - means[1]) / (scale or 1)


def _most_likely(replays: list[Replay], changed: list[str]) -> Replay | None:
    """Return the fewest features that explain the whole gap, or else those that explain most of it."""
    # A feature that passed its own checks needs stronger evidence.
    material = [one for one in replays if one.share >= (_MATERIAL if one.columns[0] in changed else _MOST_OF_IT)]
    if whole := [one for one in material if one.explains_all and one.share >= _MOST_OF_IT]:
        return min(whole, key=lambda one: (len(one.columns), abs(one.remainder)))
    return max(material, key=lambda one: one.share - _REPLAY_ERROR * (len(one.columns) > 1), default=None)


def _unlinked_feature(champion: EvaluatedModel, test: LaterSample, rows: LaterSample, alpha: float) -> str | None:
    """Find a feature that has lost its link to the outcome, as after a join on the wrong key. PSI cannot see that."""
    model = champion.model
    if model.output["task"] == "multiclass" or len(model.used) < 2:
        return None
    z, losses = -ndtri(alpha / len(model.used)), {}
    for j, (own_before, rest_before), (own, rest) in zip(
        model.used, _links(champion, test), _links(champion, rows.take(rows.usable)), strict=True
    ):
        if own_before.holds_zero or rest_before.holds_zero or rest.holds_zero:
            continue
        # Correlations change with the default rate, so the other features show what to expect.
        kept = rest.value / rest_before.value
        expected = own_before.scaled(kept)
        loss = abs(expected.value - own.value) / math.hypot(expected.error, own.error)
        is_gone = own.value / expected.value < _MATERIAL or abs(own.value) < Z95 * own.error
        if kept > _MOST_OF_IT and is_gone and loss > z:
            losses[model.columns[j].name] = loss
    return max(losses, key=losses.__getitem__, default=None)


def _links(champion: EvaluatedModel, rows: LaterSample) -> list[tuple[Estimate, Estimate]]:
    """Return the outcome's correlations with each feature's contribution, and with the rest of the score."""
    model = champion.model
    rows = rows.take(_evenly_spaced(rows, most_rows_explained(model)))
    scored, everyone = MonitoredScores.from_sample(champion, rows), np.ones(len(rows.coded), dtype=bool)
    contributions = contributions_of(model, rows.coded)

    def standardised(values: np.ndarray) -> np.ndarray:
        centred = values - np.average(values, weights=rows.metadata.weight)
        return centred / max(math.sqrt(np.average(centred**2, weights=rows.metadata.weight)), 1e-12)

    outcome = standardised(champion.summary.task.level_pairs(rows.y, scored.predictions())[0])

    def correlation(values: np.ndarray) -> Estimate:
        return mean_among(outcome * standardised(values), everyone, rows.metadata)

    total = contributions.sum(axis=1)
    return [(correlation(contributions[:, j]), correlation(total - contributions[:, j])) for j in model.used]


def _evenly_spaced(rows: LaterSample, most: int) -> np.ndarray:
    kept = np.zeros(len(rows.coded), dtype=bool)
    kept[thin(len(kept), most)] = True
    return kept
