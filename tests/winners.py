"""A search's winner as its diagnostics get it, without a store."""

from pathlib import Path

from creditlab.report.artifacts.search import fitted_winner
from creditlab.report.diagnostics import diagnostics
from creditlab.search.stored_model import ModelMaker
from helpers import search, setup_of


def coefficient_tables(frame, *words):
    """The winner of a one-trial search, its data set, and the tables that its run would keep, by name."""
    words = "folds=3", "search.trials=1", *words
    setup, result = setup_of(frame, *words), search(frame, *words)
    model = ModelMaker(setup.dataset, setup.recipe).make(result.pipeline, result.winner.cv.output)
    artifacts = diagnostics(setup.config.model.name, fitted_winner(setup, result, model))
    return model, setup.dataset, {Path(one.file).stem: one for one in artifacts if one.file.endswith(".csv")}
