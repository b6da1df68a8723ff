"""The drills, for one seed each. Each returns whether its events happened, except those it had too few rows for."""

import numpy as np
import pandas as pd

from creditlab.errors import SearchFailed
from creditlab.models import ENSEMBLE, FAMILIES, suits
from creditlab.validation.gates import GateCode
from creditlab.validation.ranking.comparison import rank

from .books import SHAPES, WORTH_DROPPING, Book, goods_sampled, noise, population, true_auc
from .untracked import RIDGE, Searched, search

_LATER = 1_000_000  # added to a seed for rows that come after the search
_SEEN = 100  # with this many defaults, wrong odds must be caught
_QUICK = {
    "forest": ("space.trees=[30]",),
    "boosting": ("space.trees=[40]",),
    "rules": ("space.min_support=[0.1]", "space.min_confidence=[0.3]", "space.min_length=[2]"),
    "ann": ("model.params.max_iterations=60",),
}


def _folds(positives: int) -> str:
    return f"folds={min(5, positives * 3 // 4)}"


def sound_book(rate: float, rows: int, seed: int, goods_one_in: int = 1) -> dict[str, bool]:
    """Check a sound model on one book, and then plant each fault in turn."""
    book = Book(rate)
    everyone = population(book)

    def sample(size: int, own_seed: int, odds_factor: float = 1.0) -> pd.DataFrame:
        frame = book.sample(size, own_seed, odds_factor)
        return frame if goods_one_in == 1 else goods_sampled(frame, goods_one_in, own_seed)

    frame = sample(rows, seed)
    if frame["bad"].sum() < 4:
        return {}  # no search is possible
    positives = int(frame["bad"].sum())
    searched = search(frame, *RIDGE, _folds(positives))
    tested = int(searched.candidate.held_out.y.sum())
    found = {"false alarm": not searched.monitor(sample(rows, seed + _LATER)).passed}
    if round(rate * rows) >= 100:
        found["sound refused"] = searched.refused()
    if tested >= 10:
        truth = true_auc(book.risk(everyone), searched.scores(everyone))
        interval = searched.candidate.summary.performance.test_intervals["roc_auc"]
        found["interval holds"] = interval.low <= truth <= interval.high
    for name, factor in (("half", 0.5), ("double", 2.0)):
        if tested >= _SEEN:
            found[f"gate, {name}"] = searched.with_odds_times(factor).gates()[GateCode.CALIBRATION].refuses
        # Just enough rows for that many defaults, which is the hardest case.
        later = sample(round(_SEEN / book.risk(everyone, factor).mean()), seed + _LATER, factor)
        failed = {reading.check for reading in searched.monitor(later).failures}
        found[f"monitor, {name}"] = bool(failed & {"odds_ratio", "rate_gap"})
    return found | _moved_columns(searched, book, seed)


def _moved_columns(searched: Searched, book: Book, seed: int) -> dict[str, bool]:
    found = {}
    for shape in SHAPES:
        column, rows = book.moved(shape, 1_000, seed)
        found[shape] = any(reading.subject == column for reading in searched.monitor(rows).failures)
    return found


def worse_challenger(rate: float, banded: bool, seed: int, goods_one_in: int = 1) -> dict[str, float]:
    """Judge a model that lacks one feature against the full model, on a book with 200 test defaults."""
    book = Book(rate, banded)
    frame = book.sample(round(1_000 / rate), seed)
    frame = frame if goods_one_in == 1 else goods_sampled(frame, goods_one_in, seed)
    champion = search(frame, *RIDGE, "folds=3")
    challenger = search(frame, *RIDGE, "folds=3", f"data.drop={WORTH_DROPPING}")
    everyone = population(book)
    aucs = [true_auc(book.risk(everyone), one.scores(everyone)) for one in (champion, challenger)]
    return {"refused": challenger.gates(champion)[GateCode.CHAMPION].refuses, "true gap": aucs[0] - aucs[1]}


def noise_promoted(positives: int, seed: int) -> dict[str, bool]:
    """Judge a model of pure noise. It has few features, so a random pattern is more likely to hold in all folds."""
    frame = noise(1_500, positives, 2 + seed % 4, seed)
    words = "model=elastic_net", "search.trials=5", "prepare.copies=false", _folds(positives)
    return {"promoted": not search(frame, *words).refused()}


def noise_fraction_promoted(rows: int, any_loss: float, seed: int) -> dict[str, bool]:
    """Judge a model of an LGD that no feature predicts. `any_loss` is the share of defaults that lose something."""
    frame = noise(rows, round(rows * any_loss), 2 + seed % 4, seed)
    frame["bad"] *= np.random.default_rng(seed).beta(1, 1.5, rows)
    words = "model=elastic_net", "search.trials=5", "prepare.copies=false", "folds=5", "data.positive=null"
    return {"promoted": not search(frame, *words).refused()}


def noise_leader(seed: int) -> dict[str, float]:
    """Search every family on pure noise, and return the AUCs with and without the adjustment for picking the best."""
    frame = noise(500, 150, 5, seed)
    searched: list[Searched] = []
    for name in FAMILIES:
        if suits(name, "binary"):
            words = f"model={name}", "folds=5", "search.trials=3", "selection.patience=1", *_QUICK.get(name, ())
            try:
                searched.append(search(frame, *words, members=tuple(searched)))
            except SearchFailed:
                continue  # as under model=all
    comparison = rank([one.candidate.summary for one in searched])
    own = {summary.family: summary.performance.corrected["roc_auc"].value for summary in comparison.summaries}
    return {
        "each family": np.mean(list(own.values())),
        "the blend": own[ENSEMBLE],
        "the best of them": max(own.values()),
        "the leader": comparison.leader_score.value,
    }
