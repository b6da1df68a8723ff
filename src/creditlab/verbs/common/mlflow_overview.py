"""What MLflow's UI shows first: the latest verdict, and the searches ranked."""

import logging

from ...errors import UserError
from ...report.mlflow_descriptions import experiment_text
from ...tracking.store.client import Store
from ...tracking.store.experiment_pages import (
    EXPERIMENTS_PAGE,
    RankedView,
    describe_experiment,
    latest_name,
    save_view,
    searches_page,
)
from ...validation.ranking.comparison import Comparison
from .ranking import compare_stored

logger = logging.getLogger(__name__)


def update_overview(store: Store, name: str) -> None:
    """Rewrite an experiment's description and saved view from its current ranking."""
    if comparison := _comparison(store, name):
        experiment = store.existing_experiment(name)
        describe_experiment(store, experiment, experiment_text(comparison))
        save_view(store, experiment, _view_of(comparison))


def ranking_page(store: Store, name: str | None) -> str:
    """Return the end of the UI's address for the ranking of `name`, or else of the latest search's name."""
    name = name or latest_name(store)
    if name is None:
        return EXPERIMENTS_PAGE
    experiment = store.existing_experiment(name)
    comparison = _comparison(store, name)
    return searches_page(store, experiment, _view_of(comparison) if comparison else None)


def _comparison(store: Store, name: str) -> Comparison | None:
    try:
        return compare_stored(store, name)
    except UserError as error:
        logger.info("The searches of %s cannot be ranked: %s", name, error)
        return None


def _view_of(comparison: Comparison) -> RankedView:
    leader = comparison.leader
    return RankedView(leader.split_id, comparison.metric, lowest_first=leader.task.directions[comparison.metric] < 0)
