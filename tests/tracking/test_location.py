"""Addresses."""

from pathlib import Path, PureWindowsPath

import pytest
from sqlalchemy import make_url

from creditlab.tracking.store.location import database_file, is_network_path, redact, sqlite_uri


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgresql://ann:{}@db:5432/loans", "a/b@c d"),
        ("postgresql://ann:{}@db/loans", "123/b@c"),
        ("run 'data.url=mysql://ann:{}@db/x' 'data.query=select @x'", "two words"),
        ("postgresql://db/loans?password={}&user=ann", "word"),
        ("mssql://?odbc_connect=UID=ann;PWD={};Server=db", "two words"),
        ("mssql://?odbc_connect=UID=ann;PWD={};Server=db", "{a;b}"),
        ("mssql://?odbc_connect=UID%3Dann%3BPWD%3D{}%3BServer%3Ddb", "a%2Fb"),
    ],
)
def test_a_password_is_masked_and_nothing_else(text, secret):
    assert redact(text.format(secret)) == text.format("***")


def test_a_port_is_no_password():
    text = "http://127.0.0.1:5000 has no models:/loans@champion"
    assert redact(text) == text


def test_a_share_is_told_from_a_drive():
    assert is_network_path(PureWindowsPath(r"\\server\share\loans\mlflow.db"))
    assert not is_network_path(PureWindowsPath(r"Z:\loans\mlflow.db"))


def test_sqlalchemy_reads_our_address_as_the_file(tmp_path):
    file = tmp_path / "a%20b? #1" / "mlflow.db"
    assert Path(make_url(sqlite_uri(file)).database) == database_file(sqlite_uri(file)) == file
