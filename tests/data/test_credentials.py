"""Credentials in addresses."""

import shlex

import pytest
from sqlalchemy import URL

from creditlab.data.sources.credentials import redact
from helpers import Folder

KEYS = """password passwd PWD pass token access_token credentials_base64 credentials_info client_secret api_key apiKey
aws_secret_access_key private_key_file_pwd sslpassword passcode auth sig X-Amz-Signature motherduck_token""".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgresql://ann:{}@db:5432/loans", "a/b@c d"),
        ("postgresql://ann:{}@db/loans", "123/b@c"),
        ("run 'data.url=mysql://ann:{}@db/x' 'data.query=select @x'", "two words"),
        ("https://{}@mlflow.example/", "word"),
        ("postgresql://db/loans?password={}&user=ann", "word"),
        ("postgresql://db/loans?password={}&user=ann", "a;b c"),
        ("postgresql://db/loans?password={}", "two words"),
        ("run 'data.url=trino://db?token={}' 'data.query=select 1;' -v", "two words"),
        ("The store at http://db?token={} could not be used: refused", "word"),
        ("settings={{'data.url': 'trino://db?token={}', 'folds': 3}}", "YQ=="),
        ("host=db password={} user=ann", "'two words'"),
        ("mssql://?odbc_connect=UID=ann;PWD={};Server=db", "two words"),
        ("mssql://?odbc_connect=UID=ann;PWD={};Server=db", "{a;b}"),
        ("mssql://?odbc_connect=UID=ann;PWD={};Server=db", "{a}};b}"),
        ("mssql://?odbc_connect=Server=db; Auth_AccessToken={}", "word"),
        ("mssql://?odbc_connect=Token={};Server=db", "word"),
        ("mssql://?odbc_connect=UID%3Dann%3BPWD%3D{}%3BServer%3Ddb", "a%2Fb"),
        ("mssql://?odbc_connect=UID%3Dann%3BClientSecret%3D{}%3BServer%3Ddb", "%7Ba%7D%7D%3Bb%7D"),
    ],
)
def test_a_secret_is_masked_and_nothing_else(text, secret):
    masked = text.format("***")
    assert redact(text.format(secret)) == redact(masked) == masked


@pytest.mark.parametrize("key", KEYS)
def test_any_key_that_names_a_credential_is_masked_as_sqlalchemy_writes_it(key):
    for query in ({key: "open sesame&;'"}, {"odbc_connect": f"Server=db;{key}={{open;sesame}}"}):
        address = URL.create("any", host="db", query=query | {"warehouse": "risk"}).render_as_string()
        [masked] = shlex.split(redact(shlex.quote(address)))
        assert "open" not in masked and "sesame" not in masked
        assert masked.endswith("&warehouse=risk")


@pytest.mark.parametrize(
    "text",
    [
        "http://127.0.0.1:5000 has no models:/loans@champion",
        "snowflake://ann@db/loans?authenticator=externalbrowser&keepalives=1&sslmode=require",
        "select * from book where token='a' and customer_key=3",
        "creditlab run search.budget=token data.id=key",
    ],
)
def test_other_text_stays(text):
    assert redact(text) == text


def test_a_drivers_error_loses_the_secrets_of_its_address():
    address = "any://ann:p%40ss@db/loans?token=open+sesame"
    assert redact("ann gave p@ss and 'open sesame'", address) == "ann gave *** and '***'"


def test_the_printed_configuration_has_no_secret(tmp_path):
    keys = "data=sql", "data.url=any://db?token=sesame&passwd=sesame", "data.query=select 1", "data.target=a"
    assert "any://db?token=***&passwd=***" in Folder(tmp_path).call("run", *keys, "--cfg", "job").out
