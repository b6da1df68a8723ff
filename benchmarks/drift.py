"""Bank's rows are in time order. How far does a random split flatter, and does monitoring notice?"""

from creditlab.data.sources.builtin import load_builtin
from creditlab.execution.local import LocalExecutor

from .common import CREDITLAB, empty_folder, process, setup_of, show, test_metrics

SPLITS = {"random": (), "out of time": ("data.time=row_order",)}


def main() -> None:
    with empty_folder() as folder:
        with LocalExecutor(None, folder) as executor:

            def auc(model: str, *words: str) -> float:
                setup = setup_of("data=bank", "data.drop=duration", f"model={model}", "search.trials=8", *words)
                return test_metrics(setup, executor)["roc_auc"]

            show(
                {"model": model} | {name: auc(model, *words) for name, words in SPLITS.items()}
                for model in ("scorecard", "elastic_net", "boosting")
            )
        bank = load_builtin("bank").drop(columns="duration")
        bank[:30_000].to_csv("first.csv", index=False)
        bank[-5_000:].to_csv("last.csv", index=False)
        process(*CREDITLAB, "run", "model=scorecard", "data=file", "data.path=first.csv", "data.target=y")
        process(*CREDITLAB, "promote", "first")
        print(process(*CREDITLAB, "monitor", "first", "last.csv", allowed=(3,)).output)
