"""Registering the champion again, with its probabilities adjusted to another default rate."""

from contextlib import suppress
from pathlib import Path

from ...composition import Composer
from ...errors import UserError
from ...invocation import option
from ...tracking.registry.champion import load_version
from ...tracking.registry.history import check_reason
from ...tracking.registry.proposals import Proposals
from ...tracking.registry.versions import ChampionChanged, Registry
from ...tracking.store.client import open_store
from ..common.arguments import Rows, Settings, builtin_value
from ..common.later_request import LaterRequest, data_keys_and_limits
from .recalibration import RecalibrationRequest, recalibrate_champion
from .result import RecalibrationResult


def recalibrate(
    name: str,
    rows: Rows | None = None,
    *,
    by: str | None = None,
    rate: float | None = None,
    slope: bool = False,
    propose: bool = False,
    force: bool = False,
    reason: str = "",
    settings: Settings = None,
    config_dir: str | Path | None = None,
) -> RecalibrationResult:
    """Adjust the champion's probabilities to a new default rate, and register the result as the champion.

    Args:
        name: The data's name.
        rows: Applicants with recent outcomes, as a data frame or a file's path.
        by: "COLUMN", "COLUMN:month" or "COLUMN:quarter", to leave out the periods whose outcomes are incomplete.
        rate: The default rate to adjust to, in place of `rows`.
        slope: Whether to also fit the slope of the log-odds to the outcomes.
        propose: Whether to register the version as the challenger, for `sign_off`, and keep the champion.
        force: Whether to recalibrate although a gate fails. It needs `reason`.
        reason: Why, for the history.
        settings: Limits of the gates, and the `data.` keys that describe the file or give a query in its place.
        config_dir: A folder with your limits.yaml, in addition to ./conf.

    Raises:
        Refused: A gate failed. The error's `result` has the gates.
    """
    data_keys, overrides = data_keys_and_limits(settings)
    later, rate = LaterRequest.if_given(rows, by, data_keys), builtin_value(rate)
    check_reason(reason, required=force)
    if (later is None) == (rate is None):
        raise UserError(f"Give either applicants with recent outcomes, or {option('rate')}.")
    if rate is not None and not 0 < rate < 1:
        raise UserError(f"{option('rate')} must be a share between 0 and 1, such as 0.04, not {rate:g}.")
    if slope and later is None:
        raise UserError(
            f"A slope is fitted to outcomes. Give them in place of {option('rate')}, or leave out {option('slope')}."
        )
    request = RecalibrationRequest(
        later, rate, slope, Composer(config_dir).limits(overrides).gates, force, reason, propose
    )
    result = None
    with open_store() as store:
        registry = Registry(store, name)
        with registry.locked():
            if not propose:
                Proposals(registry).refuse_alone(request.limits.second_approver)
            while result is None:
                # If another promotion comes first, the new champion is the one to recalibrate.
                with suppress(ChampionChanged):
                    result = recalibrate_champion(load_version(registry, registry.require_champion()), request)
    result.raise_if_failed()
    return result
