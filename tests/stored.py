"""One fit on all training rows, as the model that would be stored."""

from creditlab.prepare.fold import prepare_sample
from creditlab.scoring.pipeline import Pipeline
from creditlab.search.stored_model import ModelMaker
from helpers import setup_of


def stored_fit(frame, name, *words):
    setup = setup_of(frame, f"model={name}", "folds=3", *words)
    train = prepare_sample(setup.dataset.train, setup.recipe)
    pipeline = Pipeline(train.features, setup.family.fit(train, setup.family.complete(setup.space.fixed)))
    rows = setup.dataset.train
    output = setup.dataset.task.fit_output(rows.y, pipeline.score(rows.coded))
    return ModelMaker(setup.dataset, setup.recipe).make(pipeline, output)
