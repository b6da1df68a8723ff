"""A user's program, which notes its own settings as it uses creditlab. `test_isolation.py` runs it afresh."""

import csv
import gc
import json
import logging
import os
import pkgutil
import signal
import sys
import warnings
from importlib import import_module

import pandas as pd
from sqlalchemy import create_engine

LOGGERS = ("", "creditlab", "mlflow", "optuna", "distributed")


def durability(engine):
    with engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    engine.dispose()
    with engine.connect() as connection:
        return connection.exec_driver_sql("PRAGMA synchronous").scalar()


def settings():
    return {
        "environment": dict(os.environ),
        "log levels": {name: logging.getLogger(name).level for name in LOGGERS},
        "root handlers": repr(logging.getLogger().handlers),
        "warnings filters": [repr(one) for one in warnings.filters],
        "durability": durability(create_engine("sqlite:///own.db")),
        "csv field limit": csv.field_size_limit(),
        "garbage collection": gc.get_threshold(),
        "signals": repr([signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]),
    }


def import_all_of_creditlab():
    package = import_module("creditlab")
    for module in pkgutil.walk_packages(package.__path__, "creditlab."):
        import_module(module.name)


def use_creditlab():
    import creditlab

    keys = {"folds": 3, "search.trials": 2, "executor": "serial"}
    creditlab.run(pd.read_csv("loans.csv"), "default", name="book", model="tree", settings=keys)
    creditlab.run(None, "default", name="file", model="baseline", settings=keys | {"data.path": "loans.csv"})
    creditlab.promote("book", force=True, reason="a test")
    creditlab.load_champion("book")


def main(libraries):
    # What a library does when it is imported is its own affair, so these come first.
    for library in libraries:
        import_module(library)
    from mlflow import MlflowClient
    from mlflow.telemetry import get_telemetry_client

    # Records are caught before the client wakes, so nothing is sent.
    records = []
    telemetry = get_telemetry_client()
    telemetry.add_record = records.append
    telemetry.add_records = records.extend

    seen = {"at first": settings()}
    import_all_of_creditlab()
    seen["after import"] = settings()
    use_creditlab()
    seen["after use"] = settings()
    seen["our telemetry"] = len(records)
    MlflowClient("sqlite:///mlflow.db").create_experiment("the user's own")
    seen["the user's telemetry"] = len(records) - seen["our telemetry"]
    print(json.dumps(seen))


if __name__ == "__main__":
    main(sys.argv[1:])
