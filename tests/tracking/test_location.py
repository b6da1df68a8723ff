"""Addresses."""

from pathlib import Path, PureWindowsPath

from sqlalchemy import make_url

from creditlab.tracking.store.location import database_file, is_network_path, sqlite_uri


def test_a_share_is_told_from_a_drive():
    assert is_network_path(PureWindowsPath(r"\\server\share\loans\mlflow.db"))
    assert not is_network_path(PureWindowsPath(r"Z:\loans\mlflow.db"))


def test_sqlalchemy_reads_our_address_as_the_file(tmp_path):
    file = tmp_path / "a%20b? #1" / "mlflow.db"
    assert Path(make_url(sqlite_uri(file)).database) == database_file(sqlite_uri(file)) == file
