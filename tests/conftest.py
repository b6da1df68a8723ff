import ctypes
import gc
import os
import platform
import shutil

import pytest
from filelock import FileLock
from hypothesis import Phase, settings

from creditlab.tracking.store.local_database import make_ready
from helpers import Folder, loans
from searched import COMMON_RULES, QUICK, customers

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    phases=[Phase.generate],  # shrinking a table takes minutes
)
settings.load_profile("seeded")
os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # for the tests' own calls to MLflow

# The tests do the work of the command and of its workers, so they take the settings that make those fast.
gc.set_threshold(50_000)
if platform.libc_ver()[0] == "glibc":
    M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
    ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 64 * 2**20)
    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 32 * 2**20)


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """MLflow takes seconds to make a database, so most tests start from a copy of one."""
    file = tmp_path_factory.mktemp("empty") / "mlflow.db"
    make_ready(file)
    return file


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory, empty_store):
    def make():
        folder = Folder(tmp_path_factory.mktemp("work"))
        (folder.path / "mlflow.db").write_bytes(empty_store.read_bytes())
        loans().to_csv(folder.path / "loans.csv", index=False)
        return folder

    return make


@pytest.fixture
def folder(new_folder):
    """A working folder with an empty store and `loans.csv`."""
    return new_folder()


@pytest.fixture(scope="session")
def searched(new_folder, tmp_path_factory):
    """A finished `model=all`. It is run once, and each of pytest's workers gets a copy."""
    own = tmp_path_factory.getbasetemp()
    common = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    original = common / "searched original"
    with FileLock(common / "searched.lock"):
        if not original.exists():
            folder = new_folder()
            customers().to_csv(folder.path / "loans.csv", index=False)
            folder.run("model=all", "folds=6", *QUICK, f"model.members.rules={COMMON_RULES}")
            folder.path.rename(original)
    folder = Folder(shutil.copytree(original, own / "searched"))
    make_ready(folder.path / "mlflow.db")  # points its paths at the copy
    return folder


@pytest.fixture
def copy(searched, tmp_path):
    """A copied folder must mend itself, so every test of one also tests that."""
    return searched.copy_to(tmp_path / "copy of it")
