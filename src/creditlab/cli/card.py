"""A scorecard in the terminal, from the tables that its run keeps."""

from pathlib import Path

import pandas as pd

from ..display.formats import read_table
from ..tracking.runs.stored_search import StoredSearch
from ..tracking.store.client import open_store
from ..validation.summary import SearchSummary
from .terminal import say, show

_MOST_DROPPED = 20


def show_card(summary: SearchSummary) -> None:
    """Nothing, for any other family."""
    if summary.family != "scorecard":
        return
    with open_store() as store:
        search = StoredSearch(store, summary.run_id)
        for about in summary.artifacts:
            if shorten := _SHOWN.get(Path(about["file"]).name):
                say(about["title"], "bold")
                if about["note"]:
                    say(about["note"])
                show(shorten(read_table(search.read(about["file"]))))


def _points(table: pd.DataFrame) -> pd.DataFrame:
    shown = table[["column", "bin", "points", "share", "bad_rate", "woe", "test_bad_rate"]]
    percents = {
        name: shown[name].map("{:6.1%}".format, na_action="ignore") for name in ("share", "bad_rate", "test_bad_rate")
    }
    return _spaced(shown.assign(column=shown["column"].mask(shown["column"].duplicated()), **percents))


def _columns(table: pd.DataFrame) -> pd.DataFrame:
    dropped = table["card"] == "dropped"
    rows = [table[~dropped], table[dropped].head(_MOST_DROPPED)]
    if dropped.sum() > _MOST_DROPPED:
        rows.append(pd.DataFrame([{"column": f"({dropped.sum() - _MOST_DROPPED} more)", "card": "dropped"}]))
    return _spaced(pd.concat(rows).drop(columns="coefficient"))


def _edits(table: pd.DataFrame) -> pd.DataFrame:
    changes = {name: table[name].map("{:+.4f}".format, na_action="ignore") for name in table.filter(like="_change")}
    return _spaced(table.assign(**changes))


def _spaced(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=lambda name: name.replace("information_value", "IV").replace("_", " "))


_SHOWN = {"points.csv": _points, "information_values.csv": _columns, "edits.csv": _edits}
