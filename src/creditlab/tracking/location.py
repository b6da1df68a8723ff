"""Where the store and our own working files are."""

import os
import re
from pathlib import Path

_SQLITE = "sqlite:///"


def tracking_uri() -> str:
    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db"
    file = database_file(uri)
    return _SQLITE + file.as_posix() if file else uri


def database_file(uri: str) -> Path | None:
    return Path(uri.removeprefix(_SQLITE)).resolve() if uri.startswith(_SQLITE) else None


def work_folder() -> Path:
    """For checkpoints and prepared folds: beside a local store, or else in the working folder."""
    file = database_file(tracking_uri())
    return (file.parent if file else Path.cwd()) / ".creditlab"


def redact(text: str) -> str:
    """`text` without the password of any address in it."""
    text = re.sub(r"(://[^/:\s]*:)[^\s/]*@", r"\1***@", text)  # scheme://user:PASSWORD@host
    return re.sub(r"(?i)(password=)[^&\s]+", r"\1***", text)
