"""Stored models without a store, and such a model on a real server."""

import contextlib
import functools
import http.client
import json
import threading

import uvicorn

from creditlab.data.dataset import load_dataset
from creditlab.data.later.reading import ReadingKeys
from creditlab.execution.serial import SerialExecutor
from creditlab.export.files import TABLE_WRITERS, atomic_write
from creditlab.search.checkpoint import Checkpoint
from creditlab.search.search import Search
from creditlab.search.setup import set_up
from creditlab.search.stored_model import ModelMaker
from creditlab.search.trials import Listener
from creditlab.serving import ServiceSettings
from creditlab.serving.app import Service
from creditlab.serving.follower import ServedVersion
from creditlab.tracking.formats.model_folder import MODEL, model_files
from creditlab.tracking.registry.versions import Version, load_as_served
from creditlab.verbs.common.row_source import RowSource
from creditlab.verbs.predict.scoring import ChunkScorer
from helpers import config_of, free_port, listening, wait_for

# Every column keeps a coefficient, so a misreading of any changes the score.
RIDGE = ("model=elastic_net", "model.params.l1_ratio=0", "model.params.penalty=0.01")


def model_of(frame, *words):
    """The winner of a one-trial search, and its data set. With no frame, `words` name the data."""
    config = config_of("data=file", "data.target=default", "folds=3", "search.trials=1", *words)
    dataset = load_dataset(config, frame)
    with SerialExecutor() as executor, contextlib.closing(Checkpoint()) as checkpoint:
        result = Search(set_up(config, dataset), executor, checkpoint, Listener()).run()
    return ModelMaker(dataset).make(result.pipeline, result.winner.cv.output), dataset


def predict(model, origin, destination, strict=False, **keys):
    """As `creditlab predict` does. Returns the tally of flags."""
    scorer = ChunkScorer(model, strict)
    with atomic_write(destination) as draft:
        TABLE_WRITERS[destination.suffix](draft, scorer.chunks(RowSource(origin, ReadingKeys(**keys))))
    return scorer.counts


def service_of(model, tell=print, **settings):
    """The application that serves a model as version 1, without a store."""
    served = ServedVersion(Version(1, "", "test"), model)
    return Service(ServiceSettings("loans", version=1, **settings), served, None, tell)


@contextlib.contextmanager
def serving(model, folder, ours=True):
    """A function that posts a mapping as JSON, or a text as CSV, and returns the status and the reply."""
    with running(service_of(model) if ours else _mlflows_app(model, folder)) as port:
        yield functools.partial(_post, port)


def _mlflows_app(model, folder):
    from mlflow.pyfunc import scoring_server

    for name, content in model_files(model).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return scoring_server.init(load_as_served(folder / MODEL))


@contextlib.contextmanager
def running(app):
    """The port on which a thread serves this application."""
    port = free_port()
    server = uvicorn.Server(uvicorn.Config(app, port=port, log_level="error"))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        wait_for(lambda: listening(port))
        yield port
    finally:
        server.should_exit = True
        thread.join()


def ask(port, path, content=None, headers=None):
    """The status, content and headers of the reply to a POST, or with no content to a GET."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET" if content is None else "POST", path, content, headers or {})
        reply = connection.getresponse()
        return reply.status, reply.read(), reply.headers


def _post(port, body):
    text, kind = (body, "text/csv") if isinstance(body, str) else (json.dumps(body), "application/json")
    status, content, _ = ask(port, "/invocations", text.encode(), {"Content-Type": kind})
    return status, json.loads(content)
