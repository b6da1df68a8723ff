"""The commands that a monitoring result recommends, ready to run on the monitored file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from ...composition import Override
from ...config import Gates
from ...scoring.policy import Policy
from ...validation.monitoring.diagnosis import Diagnosis
from ...validation.policy.rows import ScoredRows
from ..common.later_request import LaterRequest

_ANY_FILE = "FILE"
_QUERY_KEYS = ("data.url", "data.query")  # an address may hold a password


@dataclass(frozen=True)
class Commands:
    """What is needed to repeat the user's own arguments in another command."""

    name: str
    request: LaterRequest
    data_keys: Mapping[str, Any]
    overrides: list[Override]  # of the limits
    config_dir: str | Path | None
    gates: Gates
    model: str | None = None
    version: int | None = None

    def on_the_file(self, verb: str) -> list[str]:
        """Return the words that give a verb the monitored rows, read and divided in the same way."""
        path, by = self.request.source.path, self.request.by
        keys = [_word(key, value) for key, value in self.data_keys.items() if key not in _QUERY_KEYS]
        limits = [] if verb == "cutoff" else self._limits()
        flags = {"--by": by, "--model": self.model, "--version": self.version if verb == "monitor" else None}
        given = [word for flag, value in flags.items() if value for word in (flag, str(value))]
        return [verb, self.name, str(path or _ANY_FILE), *keys, *limits, *given]

    def _limits(self) -> list[str]:
        folder = ["--config-dir", str(self.config_dir)] if self.config_dir else []
        return [*(_word(key, value) for key, value in self.overrides), *folder]

    def recalibration(self, diagnosis: Diagnosis, policy: Policy, own_rows: ScoredRows) -> "RecalibrationCommand":
        """Return the command that carries out the diagnosis's proposal. `own_rows` are the cross-validation rows."""
        assert diagnosis.calibration and diagnosis.proposal
        proposal, is_whole_file = diagnosis.proposal, not diagnosis.calibration.episode.periods
        is_allowed = abs(proposal.shift) <= math.log(self.gates.max_odds_shift)
        if is_whole_file and (self.request.source.path or proposal.needs_slope):
            slope = ["--slope"] if proposal.needs_slope else []
            return RecalibrationCommand([*self.on_the_file("recalibrate"), *slope], None, is_allowed)
        # Given the file, `recalibrate` would average the periods before the change with those after it.
        shifted = expit(policy.log_odds(own_rows.log_odds, own_rows.points) + proposal.shift)
        rate = np.format_float_positional(np.average(shifted, weights=own_rows.weight), 4, fractional=False)
        return RecalibrationCommand(
            ["recalibrate", self.name, *self._limits(), "--rate", rate], float(rate), is_allowed
        )


@dataclass(frozen=True)
class RecalibrationCommand:
    """A command that recalibrates to the outcomes of the periods in which the default rate is wrong."""

    words: list[str]
    rate: float | None  # the mean PD that it gives the cross-validation rows, unless it reads the file
    is_allowed: bool  # by the gate on the shift of the odds


def _word(key: str, value: object) -> str:
    return f"{key}={str(value).lower() if isinstance(value, bool) else 'null' if value is None else value}"
