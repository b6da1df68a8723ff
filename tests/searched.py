"""The table behind the fixture `searched`, and shortcuts for serving its models."""

import json
from contextlib import contextmanager

from creditlab.models import FAMILIES, suits
from helpers import free_port, listening, loans, wait_for

SCRIPT = "<script>document.title='ran'</script>"


BINARY = [name for name in FAMILIES if suits(name, "binary")]


QUICK = "search.trials=2", "selection.patience=1"


# Two trials are too few to be sure of a setting at which both classes have rules.
COMMON_RULES = "{space.min_support: [0.1], space.min_confidence: [0.3], space.min_length: [2]}"


def customers(rows=600, seed=0):
    return loans(rows, seed).rename(columns={"debt": SCRIPT})


@contextmanager
def serving(folder):
    with folder.start("serve", "loans", "--port", port := free_port()) as server:
        try:
            wait_for(lambda: listening(port) or server.poll() is not None)
            yield port
        finally:
            server.terminate()


def records(frame):
    return {"dataframe_records": json.loads(frame.to_json(orient="records", double_precision=15))}
