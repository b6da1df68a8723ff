"""Each class's rules, and how well its pattern holds on the test rows."""

import numpy as np
import pandas as pd

from ...scoring.scorers.rules import RulesState, nearest_rules, rule_text
from ..artifact import Artifact, table
from .fitted import Fitted


def rules_artifacts(fitted: Fitted[RulesState]) -> list[Artifact]:
    state = fitted.state
    frames = []
    rates = []
    nearest = nearest_rules(state, fitted.model.pipeline.inputs(fitted.test_coded))
    for k, (label, pattern, (distance, _)) in enumerate(zip(fitted.labels, state["patterns"], nearest, strict=True)):
        texts = [rule_text(state, pattern, rule) for rule in range(len(pattern["support"]))]
        metrics = {"support": pattern["support"], "confidence": pattern["confidence"], "lift": pattern["lift"]}
        frames.append(pd.DataFrame({"class": label, "rule": texts, **metrics}).sort_values("support", ascending=False))
        inside = distance <= state["limit"]
        member = fitted.y_test == k
        rates.append((label, inside.sum(), _share(member[inside]), (~inside).sum(), _share(~member[~inside])))
    # The classes take turns, so that the top of the table shows both.
    rules = pd.concat(frame.reset_index(drop=True) for frame in frames).sort_index(kind="stable")
    columns = ["pattern_of_class", "rows_inside", "share_inside_of_class", "rows_outside", "share_outside_not_of_class"]
    return [
        table(
            "rules",
            "Each class's rules",
            rules,
            "Of the rules on one set of items, the most confident is listed. Figures are within the class.",
        ),
        table(
            "pattern_rates",
            "The four rates, on the test rows",
            pd.DataFrame(rates, columns=columns),
            f"Inside means at a distance of at most {state['limit']:g}.",
        ),
    ]


def _share(flags: np.ndarray) -> float:
    return float(flags.mean()) if len(flags) else np.nan
