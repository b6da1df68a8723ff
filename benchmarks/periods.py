"""Does `monitor --by` keep false alarms down over twelve periods, and catch a move in the last of them?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from creditlab.config import MonitorLimits
from creditlab.data.later.periods import Periods
from creditlab.prepare.row_metadata import RowMetadata
from creditlab.validation.monitoring import LaterSample, Monitoring

from .common import show
from .safeguards.books import PSI, Book, goods_sampled
from .safeguards.untracked import RIDGE, Searched, search

PERIODS = 12
_MODELS = 20
_FILES_A_MODEL = 5


@dataclass(frozen=True)
class Setting:
    """The default rate, the sizes and the sampling of one simulated book."""

    rate: float
    training_rows: int
    period_rows: int
    goods_one_in: int = 1

    def sampled(self, loans: pd.DataFrame, seed: int) -> pd.DataFrame:
        return loans if self.goods_one_in == 1 else goods_sampled(loans, self.goods_one_in, seed)

    def model(self, seed: int) -> Searched:
        return search(self.sampled(Book(self.rate).sample(self.training_rows, seed), seed), *RIDGE, "folds=3")

    def year(self, seed: int, *, last_odds: float = 1.0, last_shift: float = 0.0) -> pd.DataFrame:
        """Return a year of loans. In the last `period`, the odds are multiplied and the feature `ratio` is shifted."""
        book, rng = Book(self.rate), np.random.default_rng([seed, PERIODS])
        loans = book.customers(PERIODS * self.period_rows, rng)
        loans["period"] = np.arange(len(loans)) // self.period_rows
        is_last = (loans["period"] == PERIODS - 1).to_numpy()
        loans["ratio"] += np.where(is_last, last_shift, 0)
        risk = np.where(is_last, book.risk(loans, last_odds), book.risk(loans))
        return self.sampled(loans.assign(bad=(rng.random(len(loans)) < risk).astype(int)), seed)


SETTINGS = {
    "20%": Setting(0.2, 5_000, 500),
    "5%": Setting(0.05, 10_000, 2_000),
    "1%": Setting(0.01, 30_000, 2_000),
    "3%, weighted": Setting(0.03, 20_000, 3_000, goods_one_in=10),
}


def monitor(searched: Searched, loans: pd.DataFrame, alpha: float = MonitorLimits.alpha) -> Monitoring:
    """Monitor the loans by period. A missing value in `bad` is an unknown outcome."""
    known = loans["bad"].notna().to_numpy()
    rows = LaterSample(
        coded=searched.candidate.model.read(loans),
        y=loans["bad"][known].to_numpy(int),
        has_outcome=known,
        metadata=RowMetadata(weight=loans["weight"].to_numpy() if "weight" in loans else None),
        periods=Periods("period", [str(number + 1) for number in range(PERIODS)], loans["period"].to_numpy()),
    )
    return searched.monitor_sample(rows.weighed(), replace(MonitorLimits(), alpha=alpha))


def failed_periods(result: Monitoring) -> list[str]:
    return [period.name for period in result.periods if period.failures]


def caught(result: Monitoring, check: str, subject: str, period: str | None) -> bool:
    return any((one.check, one.subject, one.period) == (check, subject, period) for one in result.failures)


def one_year(setting: Setting, searched: Searched, seed: int) -> dict[str, bool]:
    unchanged = setting.year(seed)
    as_is = monitor(searched, unchanged)
    # With this alpha, each period is judged as a file of its own would be.
    one_by_one = monitor(searched, unchanged, alpha=MonitorLimits.alpha * PERIODS)
    moved = monitor(searched, setting.year(seed, last_odds=2, last_shift=np.sqrt(PSI)))
    return {
        "false alarm": not as_is.passed,
        "in a period": bool(failed_periods(as_is)),
        "one by one": bool(failed_periods(one_by_one)),
        "shift caught": caught(moved, "psi", "ratio", str(PERIODS)),
        "shift, whole file": caught(moved, "psi", "ratio", None),
        "odds caught": caught(moved, "odds_ratio", "the whole book", str(PERIODS)),
        "odds, whole file": caught(moved, "odds_ratio", "the whole book", None),
    }


def main(*names: str) -> None:
    for name in names or SETTINGS:
        setting, years = SETTINGS[name], []
        for model_seed in range(_MODELS):
            searched = setting.model(model_seed)
            seeds = range(model_seed * _FILES_A_MODEL, (model_seed + 1) * _FILES_A_MODEL)
            years += [one_year(setting, searched, seed) for seed in seeds]
        show([{"book": name, "years": len(years), **pd.DataFrame(years).sum()}])
