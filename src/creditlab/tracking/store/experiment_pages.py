"""An experiment's description and saved view, and addresses in MLflow's UI."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from .client import Store, now

DESCRIPTION_TAG = "mlflow.note.content"
# Without this, the UI opens on its views for language models.
_CLASSIC = {"workflowType": "machine_learning"}
EXPERIMENTS_PAGE = f"#/experiments?{urlencode(_CLASSIC)}"
_SEARCHES = "tags.creditlab.role='search'"
_VIEW = "searches"
_VIEW_TAG = f"mlflow.sharedViewState.{_VIEW}"
_BEGIN = "**Latest verdict.** "
_END = "\n\n*creditlab rewrites this after each search, and keeps what you write above or below it.*"


def describe_experiment(store: Store, experiment: str, text: str) -> None:
    """Replace our part of the description."""
    described = store.client.get_experiment(experiment).tags.get(DESCRIPTION_TAG, "")
    above, _, rest = described.partition(_BEGIN)
    _, end, below = rest.partition(_END)
    if not end:
        above = f"{described}\n\n" if described else ""
    wanted = f"{above}{_BEGIN}{text}{_END}{below}"
    # A database holds no more, and the user's words are not to be cut.
    if wanted != described and len(wanted) <= 5_000:
        store.client.set_experiment_tag(experiment, DESCRIPTION_TAG, wanted)


def latest_name(store: Store) -> str | None:
    """Return the name of the experiment that has the latest search."""
    names = {experiment: name for name, experiment in store.experiments().items()}
    latest = store.client.search_runs(list(names), _SEARCHES, max_results=1)
    return names[latest[0].info.experiment_id] if latest else None


@dataclass(frozen=True)
class RankedView:
    """The searches of one split, the best first."""

    split: str
    metric: str
    lowest_first: bool

    def state(self) -> dict[str, Any]:
        """Return the view in the form in which the UI saves it."""
        metrics = [f"metrics.`{prefix}_{self.metric}`" for prefix in ("cv_corrected", "cv", "test")]
        attributes = [f"attributes.`{name}`" for name in ("Dataset", "Source", "Models")]
        return {
            "searchFilter": f"{_SEARCHES} and tags.creditlab.split='{self.split}'",
            "orderByKey": metrics[0],
            "orderByAsc": self.lowest_first,
            "selectedColumns": metrics + attributes,
            "columnOrder": metrics + attributes,
            "columnWidths": dict.fromkeys(metrics, 190),
        }


def save_view(store: Store, experiment: str, view: RankedView) -> None:
    if not _is_saved(store, experiment, view):
        saved = {"name": "Searches, ranked", "createdAt": now(), "state": json.dumps(view.state())}
        store.client.set_experiment_tag(experiment, _VIEW_TAG, json.dumps(saved))


def _is_saved(store: Store, experiment: str, view: RankedView) -> bool:
    as_in_the_tag = json.dumps(json.dumps(view.state()))
    return as_in_the_tag in store.client.get_experiment(experiment).tags.get(_VIEW_TAG, "")


def searches_page(store: Store, experiment: str, view: RankedView | None) -> str:
    """Return the address of an experiment's searches. It uses the saved view, which alone can choose the columns."""
    if view is None:
        query = {"searchFilter": _SEARCHES}
    elif _is_saved(store, experiment, view):
        query = {"viewStateShareKey": _VIEW}
    else:
        state = view.state()
        query = {name: state[name] for name in ("searchFilter", "orderByKey")}
        query["orderByAsc"] = json.dumps(view.lowest_first)
    return f"#/experiments/{experiment}/runs?{urlencode(_CLASSIC | query, quote_via=quote)}"
