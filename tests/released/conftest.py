import shutil
import tarfile

import pytest

from helpers import Folder
from released.stores import RELEASES


@pytest.fixture(scope="session")
def copy_of(tmp_path_factory):
    """Makes a copy of a release's store, just as the release left it."""
    unpacked = tmp_path_factory.mktemp("released")

    def make(key):
        if not (unpacked / key).exists():
            with tarfile.open(RELEASES[key].archive) as archive:
                archive.extractall(unpacked / key, filter="data")
        return Folder(shutil.copytree(unpacked / key / "store", tmp_path_factory.mktemp(key) / "store"))

    return make


@pytest.fixture(scope="module")
def shared_stores(copy_of):
    """For the many tests that do not mind which model is the champion."""
    return {key: copy_of(key) for key in RELEASES}


@pytest.fixture(params=RELEASES)
def release(request):
    return RELEASES[request.param]


@pytest.fixture
def store(release, copy_of):
    return copy_of(release.key)
