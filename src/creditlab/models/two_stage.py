"""A fraction that is often 0, in two stages: the chance of any loss, times its size where there is one."""

from dataclasses import replace
from typing import ClassVar

from ..errors import TrialFailed
from ..prepare.sample import CodedRows, Sample
from ..scoring.scorers.two_stage import TwoStageState
from .boosting import Boosting
from .family import Family, Params, Setting
from .linear import Linear

_LEAST_ROWS = 10  # with a loss, and without one


class TwoStage(Family[TwoStageState]):
    settings: ClassVar = {
        "stages": Setting("linear", choices=("linear", "boosting")),
        "trees": Setting(100, least=1, whole=True),
        "leaves": Setting(4, least=2, whole=True),
        "learning_rate": Setting(0.05, above=0),
    }
    tasks = ("fraction",)

    def objection(self, rows: CodedRows) -> str:
        if min((rows.y == 0).sum(), (rows.y > 0).sum()) >= _LEAST_ROWS:
            return ""
        return f"needs {_LEAST_ROWS} training rows whose target is 0, and as many above 0. Use model=linear."

    def fit(self, train: Sample, params: Params) -> TwoStageState:
        has_loss = train.y > 0
        if has_loss.sum() < 2:
            raise TrialFailed("fewer than two training rows have a target above 0")
        family: Family = Linear() if params["stages"] == "linear" else Boosting()
        own = family.complete({name: params[name] for name in family.settings if name in params})
        chance = family.fit(replace(train, y=has_loss.astype(float)), own)
        size = family.fit(train.take(has_loss), own)
        converged = chance.get("converged", True) and size.get("converged", True)
        return {"kind": "two_stage", "chance": chance, "size": size, "converged": converged}
