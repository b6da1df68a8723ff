"""Which horizon, and which definition of bad, the counts support."""

from dataclasses import dataclass

import pandas as pd

from ...data.schema.times import Duration
from ...display.formats import counted, share_text
from ...metrics.small_samples import wilson_interval
from ...samples.recipe import Outcome
from ...samples.vintages import bad_by

_LEAST_BADS = 30
_OLDEST = 0.25  # the share of the loans whose curve is judged
_CAUGHT = 0.8  # of the defaults, by a horizon that is long enough
_FLAT = 0.1  # a curve is flat if the last quarter of its months adds at most this share of its defaults
_LEAST_MONTHS = 4


@dataclass(frozen=True)
class Conclusion:
    value: float | None  # None if the data cannot tell
    text: str


def judge_horizon(loans: pd.DataFrame, horizon: Duration) -> Conclusion:
    """Find the month by which most defaults have happened, among the loans that have been observed longest."""
    by_age = loans.groupby("observed")["count"].sum().sort_index(ascending=False).cumsum()
    span = int(by_age.index[by_age >= _OLDEST * by_age.iloc[-1]][0])
    oldest = loans[loans["observed"] >= span]
    bads = bad_by(oldest, span)
    if bads < _LEAST_BADS or span < _LEAST_MONTHS:
        return Conclusion(
            None,
            f"Cannot be judged. The oldest loans have {counted(bads, 'default')} in {counted(max(span, 0), 'month')}, "
            f"and it takes {_LEAST_BADS} defaults and {_LEAST_MONTHS} months.",
        )
    own = horizon.months or round(horizon.days / 30.4375)
    caught = f" The recipe's {horizon} catch {share_text(bad_by(oldest, own) / bads)} of them." if own < span else ""
    seen = f"{bads:,} defaults that the oldest loans have in {span} months"
    last_months = span // 4
    late = 1 - bad_by(oldest, span - last_months) / bads
    if late > _FLAT:
        return Conclusion(
            None,
            f"The curve is still rising, so no horizon within the data catches most defaults. Of the {seen}, "
            f"{share_text(late)} come in the last {counted(last_months, 'month')}.{caught}",
        )
    needed = next(month for month in range(1, span + 1) if bad_by(oldest, month) >= _CAUGHT * bads)
    verdict = "is long enough" if own >= needed else "is too short"
    return Conclusion(
        needed,
        f"The recipe's horizon {verdict}. The data supports {counted(needed, 'month')} or more, by when "
        f"{_CAUGHT:.0%} of the {seen} have happened.{caught}",
    )


def judge_definition(cures: pd.DataFrame, outcome: Outcome) -> Conclusion:
    """Find the first state from which significantly fewer than half of the loans recover."""
    within = f"within {outcome.horizon}"
    if cures.empty:
        return Conclusion(None, f"Cannot be judged. No loan in arrears can be followed for {outcome.horizon}.")
    rates = cure_rates(cures).assign(is_bad=cures["bad"] > cures["loans"] / 2)
    lasting, bad = rates[rates["high"] < 0.5], rates[rates["is_bad"]]
    definition = outcome.formulas["bad"]
    if lasting.empty:
        worst = rates.iloc[-1]
        return Conclusion(
            None,
            f"The data supports no definition yet: in no state do significantly fewer than half recover {within}. "
            f"From state {worst['state']:g}, {share_text(worst['cure_rate'])} of {worst['loans']:,} do.",
        )
    first = lasting.iloc[0]
    found = (
        f"State {first['state']:g} is the first from which most loans do not recover: "
        f"{share_text(first['cure_rate'])} of {first['loans']:,} are cured {within}."
    )
    if bad.empty:
        return Conclusion(first["state"], f"{found} No state matches {definition}.")
    own = bad.iloc[0]
    cured = share_text(own["cure_rate"])
    rate = f"The recipe's definition starts at state {own['state']:g}, from which {cured} are cured."
    if own["state"] == first["state"]:
        said = f"The data supports {definition}. {found}"
    elif own["state"] > first["state"]:
        said = f"The data supports {definition}, and also an earlier definition. {rate} {found}"
    else:
        said = f"The data does not support {definition}. {rate} {found}"
    return Conclusion(first["state"], said)


def cure_rates(cures: pd.DataFrame) -> pd.DataFrame:
    """Return each state's `loans` and `cure_rate`, with the `low` and `high` ends of its 95% interval."""
    rates = cures[["state", "loans"]].assign(cure_rate=cures["cured"] / cures["loans"])
    intervals = list(map(wilson_interval, rates["cure_rate"], rates["loans"]))
    return rates.assign(low=[one.low for one in intervals], high=[one.high for one in intervals])
