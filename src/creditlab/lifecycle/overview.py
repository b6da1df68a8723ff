"""What greets a user in MLflow's UI: the latest verdict, and the searches ranked."""

import logging

from ..errors import UserError
from ..report.descriptions import experiment_text
from ..tracking.experiment_pages import EXPERIMENTS_PAGE, describe_experiment, latest_name, searches_page
from ..tracking.store import Store
from .compare import compare

logger = logging.getLogger(__name__)


def update_description(store: Store, name: str) -> None:
    try:
        comparison = compare(store, name)
    except UserError as error:
        logger.info("The description of %s stays as it was: %s", name, error)
        return
    describe_experiment(store, store.existing_experiment(name), experiment_text(comparison))


def ranking_page(store: Store, name: str | None) -> str:
    """The end of an address in the UI."""
    name = name or latest_name(store)
    if name is None:
        return EXPERIMENTS_PAGE
    experiment = store.existing_experiment(name)
    try:
        comparison = compare(store, name)
    except UserError as error:
        logger.info("The searches of %s cannot be ranked: %s", name, error)
        return searches_page(experiment)
    leader = comparison.leader
    lowest_first = leader.task.directions[comparison.metric] < 0
    return searches_page(experiment, leader.split_id, f"cv_corrected_{comparison.metric}", lowest_first)
