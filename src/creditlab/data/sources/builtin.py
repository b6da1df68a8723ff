"""The public data sets that `data=` names. docs/data.md credits them."""

import hashlib
import io
import os
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from ...errors import UserError, require_choice

_GERMAN_COLUMNS = (
    "checking_status duration credit_history purpose amount savings employment installment_rate personal_status "
    "other_debtors residence_since property age other_installments housing existing_credits job dependents "
    "telephone foreign_worker class"
)


def _german(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep=" ", names=_GERMAN_COLUMNS.split())


def _australian(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, names=[*(f"A{n}" for n in range(1, 16)), "class"], na_values="?")


def _bank(path: Path) -> pd.DataFrame:
    # In poutcome, `unknown` is a real category: the customer was never called before.
    return pd.read_csv(path, sep=";", na_values={name: ["unknown"] for name in ("job", "education", "contact")})


def _titanic(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, usecols=["pclass", "sex", "age", "sibsp", "parch", "embarked", "survived"])


@dataclass(frozen=True)
class Source:
    """Where a built-in data set comes from, and how it is read."""

    file: str
    sha256: str
    read: Callable[[Path], pd.DataFrame]
    url: str = ""  # empty for a file that ships in the package
    members: tuple[str, ...] = ()  # the way to the file through nested zip archives
    after_outcome: tuple[str, ...] = ()  # columns that a deployed model would not have


SOURCES = {
    "german": Source("german.data", "b21f3d81db8071257d5ff1deaeba1fd4303b62712e6fcc9715c7a86202cb5871", _german),
    "australian": Source(
        "crx.data",
        "fff49bc186cbddb3ace7371d40d9fbbb3af4f126019c13ff3f562249b1454f4d",
        _australian,
        "https://archive.ics.uci.edu/ml/machine-learning-databases/credit-screening/crx.data",
    ),
    "bank": Source(
        "bank-full.csv",
        "d1513ec63b385506f7cfce9f2c5caa9fe99e7ba4e8c3fa264b3aaf0f849ed32d",
        _bank,
        "https://archive.ics.uci.edu/static/public/222/bank+marketing.zip",
        members=("bank.zip", "bank-full.csv"),
        after_outcome=("duration",),
    ),
    "titanic": Source(
        "titanic3.csv",
        "db6df9666818c69a753cd85d743e01502c8518b00579b6aada0d4fc5a66ccb9d",
        _titanic,
        "https://hbiostat.org/data/repo/titanic3.csv",
    ),
}


def load_builtin(name: str) -> pd.DataFrame:
    require_choice("data.builtin", name, SOURCES)
    return SOURCES[name].read(locate(SOURCES[name]))


def locate(source: Source) -> Path:
    """Return the path of a data set's file, after downloading it if needed and verifying its checksum."""
    if not source.url:
        return Path(__file__).parent / source.file
    path = Path(os.environ.get("CREDITLAB_DATA") or user_cache_path("creditlab")) / source.file
    if not path.exists():
        _download(source, path)
    if hashlib.sha256(path.read_bytes()).hexdigest() != source.sha256:
        raise UserError(
            f"{path} is not the published file: its checksum differs. Delete it, or read it with data=file."
        )
    return path


def _download(source: Source, path: Path) -> None:
    import pooch

    buffer = io.BytesIO()
    try:
        pooch.HTTPDownloader(timeout=30)(source.url, buffer, None)
        content = buffer.getvalue()
        for member in source.members:
            content = zipfile.ZipFile(io.BytesIO(content)).read(member)
        if hashlib.sha256(content).hexdigest() != source.sha256:
            raise ValueError("its checksum differs from that of the published file")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.{os.getpid()}.part")
        partial.write_bytes(content)
        partial.replace(path)
    except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
        cause = error if type(error) is ValueError else type(error).__name__
        raise UserError(
            f"{source.file} could not be downloaded ({cause}). Get it from {source.url} and put it in {path.parent}, "
            "or set CREDITLAB_DATA to the folder that holds it."
        ) from None
