"""Addresses."""

import pytest

from creditlab.tracking.location import redact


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
