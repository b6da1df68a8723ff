"""Searches, gates and monitoring with the product's own code, but without a store or charts."""

from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from creditlab.config import Gates, MonitorLimits
from creditlab.data.later.judgement import LaterFacts
from creditlab.execution.serial import SerialExecutor
from creditlab.models import BASELINE, ENSEMBLE
from creditlab.prepare.row_metadata import RowMetadata
from creditlab.search.blend import Blend, Member
from creditlab.search.checkpoint import Checkpoint
from creditlab.search.search import Search
from creditlab.search.setup import set_up
from creditlab.search.stored_model import ModelMaker
from creditlab.search.trials import Listener
from creditlab.validation.evidence import EvaluatedModel, HoldoutSet
from creditlab.validation.gates import Gate, GateCode, check_gates
from creditlab.validation.later_outcomes import DecidingModel, with_judgement
from creditlab.validation.monitoring import Baseline, LaterSample, Monitoring, ReferenceDistributions, assess
from creditlab.validation.ranking.comparison import rank
from creditlab.verbs.common.profiling import profile_dataset
from creditlab.verbs.run.run_content import make_candidate

from ..common import config_of

# One ridge fit a fold: a sound model for these books, which uses every column.
RIDGE = "model=elastic_net", "model.params.l1_ratio=0", "model.params.penalty=0.01", "search.trials=1"


@dataclass(frozen=True)
class Searched:
    """A finished search, with what the gates, monitoring and a blend need from it."""

    candidate: EvaluatedModel
    reference: ReferenceDistributions
    member: Member

    def gates(self, champion: "Searched | None" = None) -> dict[GateCode, Gate]:
        summary = self.candidate.summary
        corrected = rank([summary]).score_as_chosen(summary)
        gates = check_gates(self.candidate, corrected, champion.candidate if champion else None, Gates())
        return {gate.code: gate for gate in gates}

    def refused(self) -> bool:
        return any(gate.refuses for gate in self.gates().values())

    def with_odds_times(self, factor: float) -> "Searched":
        """Return the same model with its odds multiplied by `factor`."""
        model, rows = self.candidate.model, self.candidate.held_out
        model = replace(model, output=model.output | {"intercept": model.output["intercept"] + np.log(factor)})
        predictions = self.candidate.summary.task.predictions(model.output, rows.predictions["rank"])
        held_out: HoldoutSet = replace(rows, predictions=predictions)
        return replace(self, candidate=replace(self.candidate, model=model, held_out=held_out))

    def scores(self, rows: pd.DataFrame) -> np.ndarray:
        return self.candidate.predictions_for(rows)["rank"]

    def monitor(self, rows: pd.DataFrame) -> Monitoring:
        known = rows["bad"].notna().to_numpy() if "bad" in rows else np.zeros(len(rows), dtype=bool)
        y = rows["bad"][known].to_numpy(int) if "bad" in rows else np.empty(0)
        metadata = RowMetadata(weight=rows["weight"].to_numpy() if "weight" in rows else None)
        return self.monitor_sample(LaterSample(self.candidate.model.read(rows), y, known, metadata), MonitorLimits())

    def monitor_sample(self, rows: LaterSample, limits: MonitorLimits) -> Monitoring:
        champion, model = self.candidate, self.candidate.model
        probability = model.outputs(rows.coded, model.pipeline.score(rows.coded))["probability"]
        decisions = DecidingModel(champion).decisions(probability, rows.metadata.weight)
        judged = with_judgement(
            rows,
            champion,
            "the rows",
            blank=~rows.has_outcome,
            facts=LaterFacts(),
            periods=rows.periods,
            decisions=decisions,
        ).as_selected()
        return assess(champion, Baseline.for_rows(champion, self.reference, judged), judged, limits)


def search(frame: pd.DataFrame, *words: str, members: tuple[Searched, ...] = ()) -> Searched:
    weight = ["data.weight=weight"] if "weight" in frame else []
    config = config_of("data=file", "data.target=bad", "data.positive=1", *weight, *words)
    profiled = profile_dataset(config, frame)
    setup = set_up(config, profiled.dataset)
    if config.model.name == ENSEMBLE:
        blended = [one.member for one in members if one.candidate.summary.family != BASELINE]
        result = Blend(setup, blended, Listener()).run()
    else:
        with SerialExecutor() as executor, closing(Checkpoint()) as checkpoint:
            result = Search(setup, executor, checkpoint, Listener()).run()
    model = ModelMaker(setup.dataset, setup.recipe).make(result.pipeline, result.winner.cv.output)
    candidate = make_candidate(setup, profiled, result, model, run_id=repr(words))
    member = Member(
        setup.label, setup.objective, result.pipeline, result.trial_scores, 0, 0, setup.dataset.task.own_metrics
    )
    return Searched(candidate, ReferenceDistributions.from_model(setup.dataset, candidate), member)
