import argparse
import os
import warnings
from importlib import import_module

MEASUREMENTS = {
    "speed": "searches and scoring against the usual ways of doing them (the default)",
    "studies": "time and memory of each study's one command",
    "agreement": "the study's chosen settings over ten seeds, against R",
    "rivals": "the leader of model=all against AutoGluon: test AUC, CPU time, and the gates' verdict",
    "averaging": "what more seeds, fold models or a wider space would add to boosting, by cross-validation",
    "history": "what a recipe's summaries of earlier loans add on the Zindi files",
    "honesty": "the corrected figure and the gates on pure noise",
    "ranks": "false alarms of the tests of mean ranks, on data sets and on seeds of one table",
    "safeguards": "gates and monitoring on simulated books, with and without planted faults",
    "declined": "reject inference on the simulated lender, judged on the true outcomes of all applicants",
    "readable": "test AUC of the scorecard and the additive model",
    "scale": "model=all on 45,000 and 450,000 rows",
    "files": "reading 150,000 and 1,500,000 rows, and scoring a million",
    "samples": "creditlab sample on up to 50 million loan-months, against a hand-written DuckDB query",
    "losses": "expected-loss against the loss that then occurs, and on a million loans",
    "serving": "one record in Python and over REST, and a minute under load through a promotion",
    "drift": "bank out of time, and monitoring its last rows",
    "periods": "false alarms and catches of monitor --by over twelve periods",
    "patterns": "the default rules search on titanic over ten seeds",
    "writer": "how many trials a second one process can track",
    "startup": "history, compare and predict against the start-up of a bare MLflow client",
    "wide": "stepwise selection and rule mining, each alone, on a wide table",
    "report": "compare -o on 200 searches",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="\n".join(f"  {name:11} {does}" for name, does in MEASUREMENTS.items()),
    )
    parser.add_argument("name", nargs="?", default="speed", choices=MEASUREMENTS, metavar="NAME")
    parser.add_argument("parts", nargs="*", metavar="PART", help="only these data sets, studies, sizes or rows")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    os.environ.pop("MLFLOW_TRACKING_URI", None)  # each benchmark makes a store of its own
    import_module(f"benchmarks.{arguments.name}").main(*arguments.parts)
