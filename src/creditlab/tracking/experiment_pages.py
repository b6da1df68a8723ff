"""An experiment's description, and addresses in MLflow's UI."""

from urllib.parse import quote, urlencode

from .store import Store

DESCRIPTION_TAG = "mlflow.note.content"
# Without this, the UI opens on its views for language models.
_CLASSIC = {"workflowType": "machine_learning"}
EXPERIMENTS_PAGE = f"#/experiments?{urlencode(_CLASSIC)}"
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
    names = {experiment: name for name, experiment in store.experiments().items()}
    latest = store.client.search_runs(list(names), "tags.`creditlab.role` = 'search'", max_results=1)
    return names[latest[0].info.experiment_id] if latest else None


def searches_page(experiment: str, split: str = "", metric: str = "", lowest_first: bool = False) -> str:
    view = _CLASSIC | {"searchFilter": "tags.creditlab.role='search'"}
    if split:
        view["searchFilter"] += f" and tags.creditlab.split='{split}'"
    if metric:
        view |= {"orderByKey": f"metrics.`{metric}`", "orderByAsc": str(lowest_first).lower()}
    return f"#/experiments/{experiment}/runs?{urlencode(view, quote_via=quote)}"
