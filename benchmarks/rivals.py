"""The leader of model=all against the rivals' test AUC on the same splits, and the gates' verdict on it."""

import time
import warnings

import joblib
import pandas as pd
from scipy import stats

import creditlab
from creditlab.data.builtin import load_builtin

from .common import COMPOSER, empty_folder, reference, show

SEEDS = {"german": range(20), "australian": range(10), "bank": range(1)}
# The rivals have ten seeds. The other ten are for the gates alone, and get by with fewer families.
QUICK_FAMILIES = ("scorecard", "logistic", "elastic_net", "naive_bayes", "ensemble")


def leader(data: str, seed: int) -> tuple[dict[str, object], pd.Series]:
    warnings.simplefilter("ignore")
    config = COMPOSER.config([("data", data)]).data
    # Keeping only the winners' models changes no number.
    settings = {"seed": seed, "data.positive": config.positive, "tracking.models": "best", "executor": "serial"}
    settings |= {"model.members": dict.fromkeys(QUICK_FAMILIES)} if seed >= 10 else {}
    with empty_folder():
        started = time.process_time()
        ranking = creditlab.run(load_builtin(data), config.target, name=data, settings=settings)
        seconds = time.process_time() - started
        try:
            creditlab.promote(data)
            refusal = ""
        except creditlab.Refused as refused:
            refusal = str(refused)
    first = ranking.table.iloc[0]
    row = {
        "seed": seed,
        "leader": first["label"],
        "ours": first["test_roc_auc"],
        "cpu seconds": seconds,
        "refusal": refusal,
    }
    print(data, row, flush=True)
    return row, ranking.table.set_index("label")["test_roc_auc"]


def main(*names: str) -> None:
    rivals = reference("rivals.csv").pivot(index=["data", "seed"], columns="rival", values="test_roc_auc")
    for data in names or SEEDS:
        # A seed to a core, as the rivals were run.
        rows, families = zip(
            *joblib.Parallel(-1)(joblib.delayed(leader)(data, seed) for seed in SEEDS[data]), strict=True
        )
        runs = pd.DataFrame(rows).set_index("seed")
        both = runs.join(rivals.loc[data], how="inner")
        gaps = both["ours"] - both["autogluon"]
        low, high = stats.t.interval(0.95, len(gaps) - 1, gaps.mean(), gaps.sem())
        means = both[["ours", *rivals.columns, "cpu seconds"]].mean().to_dict()
        show([{"data": data, **means, "refused": f"{(runs['refusal'] != '').sum()} of {len(runs)}"}])
        print(f"Less AutoGluon: {gaps.mean():+.4f}" + (f" [{low:+.4f}, {high:+.4f}]" if len(gaps) > 1 else ""))
        show([pd.DataFrame(families[: len(both)]).mean()])
