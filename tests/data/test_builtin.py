"""The built-in data sets, and their download."""

import hashlib
import http.server
import io
import threading
import zipfile
from functools import partial

import pandas as pd
import pytest

from creditlab.data.sources.builtin import Source, locate
from creditlab.data.table import load_table
from creditlab.errors import UserError
from helpers import config_of, free_port, require_builtin


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("german", (1000, 20, 300)),
        ("australian", (690, 15, 307)),
        ("bank", (45211, 16, 5289)),
        ("titanic", (1309, 6, 500)),
    ],
)
def test_built_in_data(name, shape):
    require_builtin(name)
    table = load_table(config_of(f"data={name}"))
    assert (len(table.y), len(table.columns), table.y.sum()) == shape


def test_a_download_is_unpacked_checked_and_kept(tmp_path, monkeypatch):
    def zipped(name, content):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr(name, content)
        return buffer.getvalue()

    (tmp_path / "outer.zip").write_bytes(zipped("inner.zip", zipped("t.csv", b"a,b\n")))
    monkeypatch.setenv("CREDITLAB_DATA", str(cache := tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    def source(port, content=b"a,b\n"):
        return Source(
            "t.csv",
            hashlib.sha256(content).hexdigest(),
            pd.read_csv,
            f"http://127.0.0.1:{port}/outer.zip",
            ("inner.zip", "t.csv"),
        )

    with pytest.raises(UserError, match=rf"t\.csv.*http://127.0.0.1:\d+/outer.zip.*{cache}"):
        locate(source(free_port()))
    with http.server.HTTPServer(
        ("127.0.0.1", 0), partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(UserError, match="checksum"):
            locate(source(server.server_port, b"other"))
        assert not cache.exists()
        locate(source(server.server_port))
        server.shutdown()
    assert locate(source(free_port())).read_bytes() == b"a,b\n"
