"""The MLflow store, as creditlab uses it."""

import getpass
import hashlib
import logging
import math
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import SQLAlchemyError

from ..errors import CreditlabError, UserError, unknown
from ..scoring.values import name_key
from .environment import our_mlflow_settings
from .local_store import ARTIFACTS, DATABASE_TAG, fast_commits, flush, make_ready
from .location import database_file, redact, tracking_uri
from .mlflow_api import Metric, MlflowClient, MlflowException, Param, RunTag, get_artifact_repository

logger = logging.getLogger(__name__)

STORE_ERRORS = (MlflowException, SQLAlchemyError, sqlite3.Error, OSError)
_TARGET_TAG = "creditlab.target"


@dataclass(frozen=True)
class Run:
    id: str
    status: str
    started: int
    tags: dict[str, str]

    def tag(self, name: str) -> str:
        return self.tags.get(f"creditlab.{name}", "")


class Store:
    def __init__(self, uri: str) -> None:
        self.uri = uri
        self.file = database_file(uri)
        if self.file:
            make_ready(self.file)
        elif uri.startswith(("postgresql", "mysql", "mssql")):
            # MLflow would retry for 100 seconds before saying that the database is down.
            create_engine(uri, poolclass=NullPool).connect().close()
        self.client = MlflowClient(uri, uri)
        self._on_close = ExitStack()
        if self.file:
            self._on_close.callback(flush, self.file)
            self._on_close.enter_context(fast_commits(self.client._tracking_client.store.engine))
        self._downloads = self._on_close.enter_context(tempfile.TemporaryDirectory(prefix="creditlab-"))
        self._artifact_uris: dict[str, str] = {}
        self._fetched: dict[tuple[str, str], Path] = {}

    def close(self) -> None:
        self._on_close.close()

    def lock(self, *names: str) -> FileLock:
        """Held against this user's other processes on this machine, from whichever folder they reach the store."""
        folder = self.file.parent / ".creditlab" if self.file else user_cache_path("creditlab")
        (folder / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(folder / "locks" / hashlib.sha256(repr(names).encode()).hexdigest()[:32])

    def experiment_for(self, name: str, target: str) -> str:
        """The experiment of this name, made if need be. A name belongs to one target."""
        with self.lock("experiment", name):
            experiment = self.client.get_experiment_by_name(name)
            if experiment is None:
                return self._create_experiment(name, target)
        if experiment.lifecycle_stage != "active":
            raise UserError(f"The experiment '{name}' was deleted in MLflow. Restore it, or choose another data.name.")
        if _TARGET_TAG not in experiment.tags:
            self.client.set_experiment_tag(experiment.experiment_id, _TARGET_TAG, target)
        elif name_key(used := experiment.tags[_TARGET_TAG]) != name_key(target):
            raise UserError(
                f"The name '{name}' is in use for the target '{used}'. Give this one its own with data.name=NAME."
            )
        return experiment.experiment_id

    def _create_experiment(self, name: str, target: str) -> str:
        tags = {_TARGET_TAG: target, "mlflow.experimentKind": "custom_model_development"}
        if self.file is None:
            return self.client.create_experiment(name, tags=tags)
        folder = self.file.parent / ARTIFACTS / hashlib.sha256(name.encode()).hexdigest()[:12]
        return self.client.create_experiment(name, folder.as_uri(), tags | {DATABASE_TAG: str(self.file.parent)})

    def existing_experiment(self, name: str) -> str:
        if experiment := self.client.get_experiment_by_name(name):
            return experiment.experiment_id
        if names := [found.name for found in self.client.search_experiments() if _TARGET_TAG in found.tags]:
            raise unknown("name", name, names)
        raise _nothing_here(self.uri)

    def runs(self, experiment: str, **tags: str) -> list[Run]:
        """The runs with these `creditlab.` tags, whose values are ours and never users' text; newest first."""
        where = " and ".join(f"tags.`creditlab.{name}` = '{value}'" for name, value in tags.items())
        found = []
        token = None
        while True:
            page = self.client.search_runs([experiment], where, max_results=1_000, page_token=token)
            found += [Run(run.info.run_id, run.info.status, run.info.start_time, run.data.tags) for run in page]
            if not (token := page.token):
                return found

    def start_run(self, experiment: str, name: str, tags: Mapping[str, str]) -> str:
        info = self.client.create_run(experiment, tags={"mlflow.user": user_name(), **tags}, run_name=name[:250]).info
        self._artifact_uris[info.run_id] = info.artifact_uri
        return info.run_id

    def log(
        self, run: str, params: Mapping[str, Any], metrics: Mapping[str, float], tags: Mapping[str, str] = {}
    ) -> None:
        now = int(time.time() * 1000)
        self.client.log_batch(
            run,
            [Metric(name, float(value), now, 0) for name, value in metrics.items() if math.isfinite(value)],
            [Param(_param_name(name), redact(str(value))[:6_000]) for name, value in params.items()],
            [RunTag(name, redact(value)[:5_000]) for name, value in tags.items()],
        )

    def put_files(self, run: str, files: Mapping[str, bytes]) -> None:
        with tempfile.TemporaryDirectory(prefix="creditlab-") as folder:
            for name, content in files.items():
                path = Path(folder) / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            # The client's own call would first read the whole run back, which costs a fifth of a trial's tracking.
            uri = self._artifact_uris.pop(run, None) or self.client.get_run(run).info.artifact_uri
            get_artifact_repository(uri, self.uri).log_artifacts(folder)

    def end_run(self, run: str, status: str = "FINISHED") -> None:
        self.client.set_terminated(run, status)

    def file_of(self, run: str, name: str) -> Path:
        """A local copy of an artifact, which lasts as long as the store is open."""
        if (run, name) not in self._fetched:
            folder = tempfile.mkdtemp(dir=self._downloads)
            self._fetched[run, name] = Path(self.client.download_artifacts(run, name, folder))
        return self._fetched[run, name]


@contextmanager
def open_store(create: bool = False) -> Iterator[Store]:
    """The store, with its failures as one message. Every call of ours to MLflow belongs inside this."""
    uri = tracking_uri()
    file = database_file(uri)
    if not create and file and not file.exists():
        raise _nothing_here(uri)
    logger.debug("Opening the store at %s", redact(uri))
    try:
        with our_mlflow_settings, closing(_connect(uri)) as store:
            yield store
    except STORE_ERRORS as error:
        logger.debug("The store failed", exc_info=True)
        cause = redact(str(error)).strip().partition("\n")[0][:400]
        raise CreditlabError(
            f"The store at {redact(uri)} or the disk could not be used: {cause}\n"
            "Nothing finished is lost. Once that is mended, the same command goes on from where it was."
        ) from None


def _connect(uri: str) -> Store:
    try:
        return Store(uri)
    except ImportError as error:
        raise UserError(
            f"MLFLOW_TRACKING_URI needs {error.name}. Install the postgres extra, and use postgresql+psycopg2://."
        ) from None


def user_name() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "unknown"


def _nothing_here(uri: str) -> UserError:
    return UserError(
        f"There are no searches in {redact(uri)}. Run one first, change folder, or set MLFLOW_TRACKING_URI."
    )


def _param_name(name: str) -> str:
    """MLflow takes few characters in a name, which may hold a user's column name. A digest keeps them distinct."""
    safe = "".join(char if char.isalnum() or char in "_-. " else "_" for char in name)[:200]
    return name if safe == name else f"{safe}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"
