"""AutoGluon on one split. A script for a Python that has AutoGluon and no creditlab.

python autogluon_fit.py TRAIN.parquet TEST.parquet TARGET prints the test AUC. The target is 0 or 1.
"""

import sys

import pandas as pd
from autogluon.tabular import TabularPredictor
from sklearn.metrics import roc_auc_score

MODELS = {"GBM": {}, "CAT": {}, "RF": {}, "XT": {}, "LR": {}}


def fitted_auc(train: pd.DataFrame, test: pd.DataFrame, target: str) -> float:
    predictor = TabularPredictor(target, problem_type="binary", eval_metric="roc_auc", verbosity=0)
    predictor.fit(
        train,
        hyperparameters=MODELS,
        num_bag_folds=5,
        num_cpus=1,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
    return roc_auc_score(test[target], predictor.predict_proba(test.drop(columns=target))[1])


if __name__ == "__main__":
    print(fitted_auc(pd.read_parquet(sys.argv[1]), pd.read_parquet(sys.argv[2]), sys.argv[3]))
