"""Test AUC at the study's chosen settings and with the default searches, beside R's on the same splits."""

import numpy as np

from creditlab.execution.local import LocalExecutor

from .common import empty_folder, reference, setup_of, show, test_metrics

# gamma and C; size and decay; leaves; k and its columns, numbered as in the files
CHOSEN = {
    "german": ((0.06, 1.26), (10, 0.6), 10, (8, [1, 12, 20, 6, 10, 18])),
    "australian": ((0.04, 2.73), (2, 1.1), 3, (21, [9, 1, 13, 14, 8, 15])),
    "bank": ((0.01, 2.51), (10, 0.6), 7, (1410, [12, 16, 11, 10, 6])),
}
# As R was run: every row and column, plain imputation, no copies. Two folds do, since only the final fit is scored.
AS_IN_R = (
    *("search.trials=1", "search.sample=null", "search.final_sample=null", "folds=2", "selection.enabled=false"),
    *(
        "prepare.copies=false",
        "prepare.clip=false",
        "prepare.min_level_rows=1",
        "prepare.missing_level=false",
        "prepare.missing_indicator=false",
    ),
)


def settings(data: str) -> dict[str, list[str]]:
    (gamma, cost), (size, decay), leaves, (k, columns) = CHOSEN[data]
    names = [column.name for column in setup_of(f"data={data}").dataset.train.columns]
    params = {
        "logistic": {"selection": "none", "max_vif": "null", "max_cooks_distance": "null"},
        "tree": {"leaves": leaves, "impurity": "entropy", "min_leaf": 5, "min_gain": 0.002},
        "naive_bayes": {"laplace": 0},
        "knn": {"k": k, "votes": "distance", "distance": "euclidean"},
        "ann": {"size": size, "decay": decay},
        "svm": {"kernel": "radial", "gamma": gamma, "C": cost},
    }
    words = {model: [f"model.params.{name}={value}" for name, value in own.items()] for model, own in params.items()}
    words["knn"].append(f"selection.columns=[{','.join(names[n - 1] for n in columns)}]")
    return words


def main(*parts: str) -> None:
    """The part `defaults` adds each family's default search."""
    in_r = reference("r_by_seed.csv").groupby(["data", "model"])["test_roc_auc"].mean()
    published = reference("published_results.csv").set_index(["data", "model"])["roc_auc"]
    with empty_folder() as folder, LocalExecutor(None, folder) as executor:

        def aucs(data: str, *words: str) -> list[float]:
            seeds = range(1 if data == "bank" else 10)
            return [
                test_metrics(setup_of(f"data={data}", f"seed={seed}", *words), executor)["roc_auc"] for seed in seeds
            ]

        for data in [part for part in parts if part in CHOSEN] or CHOSEN:
            rows = []
            for model, words in settings(data).items():
                ours = aucs(data, f"model={model}", *AS_IN_R, *words)
                rows.append({"data": data, "model": model, "ours": np.mean(ours), "sd": np.std(ours, ddof=1)})
                rows[-1] |= {"R": in_r.get((data, model)), "published": published[data, model]}
                rows[-1] |= {"default search": np.mean(aucs(data, f"model={model}"))} if "defaults" in parts else {}
            show(rows)
