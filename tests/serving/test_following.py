"""The service on a real store, while the champion changes."""

import json
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from urllib.request import url2pathname

import pytest

import creditlab
from creditlab.serving import ServiceSettings
from creditlab.serving.app import Service
from creditlab.serving.follower import load_served
from helpers import Folder, free_port, listening, loans, post, wait_for
from models_in_memory import ask, running
from searched import records

pytestmark = pytest.mark.slow
REQUEST = records(loans(3, seed=1))
FORCED = "--force", "--reason", "to serve"


@pytest.fixture(scope="module")
def store(new_folder):
    """Version 1 is a scorecard, and version 2 a tree."""
    folder = new_folder()
    for family in ("scorecard", "tree"):
        folder.run(f"model={family}", "search.trials=1")
        folder.call("promote", "loans", "--model", family, *FORCED)
    return folder


def point_at(store, number):
    store.client.set_registered_model_alias("loans", "champion", str(number))


def version_at(port):
    return post(port, REQUEST)[1]["model_version"]


def service(told, version=None):
    return running(Service(ServiceSettings("loans", version=version), load_served("loans", version), None, told.append))


def test_a_promotion_and_a_rollback_drop_no_request_and_mix_no_versions(store):
    point_at(store, 1)
    replies, done = [], threading.Event()

    def keep_asking():
        while not done.wait(0.05):
            replies.append(post(port, REQUEST))

    def expected():
        return creditlab.load_champion("loans").predict(loans(3, seed=1)).to_dict("records")

    with store.inside(), service([]) as port, service([], version=1) as pinned, ThreadPoolExecutor() as pool:
        by_version = {1: expected()}
        clients = [pool.submit(keep_asking) for _ in range(3)]
        try:
            store.call("promote", "loans", "--model", "tree", "--threshold", "0.3", *FORCED)
            by_version[3] = expected()
            wait_for(lambda: replies and replies[-1][1]["model_version"] == 3)
            assert json.loads(ask(port, "/openapi.json")[1])["info"]["version"] == "3"
            assert version_at(pinned) == 1
            store.call("rollback", "loans")
            wait_for(lambda: version_at(port) == 1)
        finally:
            done.set()
    assert [client.exception() for client in clients] == [None] * 3
    assert by_version[1] != by_version[3]
    for status, reply in replies:
        assert (status, reply["predictions"]) == (200, by_version[reply["model_version"]])


def test_a_champion_that_does_not_load_leaves_the_old_one_serving(store):
    def problem():
        return json.loads(ask(port, "/status")[1])["problem"] or ""

    point_at(store, 1)
    folder = store.client.get_model_version_download_uri("loans", "2")
    file = Path(url2pathname(folder.removeprefix("file://"))) / "model.npz"
    whole = file.read_bytes()
    told = []
    with store.inside(), service(told) as port:
        file.write_bytes(whole[:100])
        point_at(store, 2)
        wait_for(lambda: "Version 2 of 'loans' cannot be read" in problem())
        assert version_at(port) == 1
        store.client.delete_registered_model_alias("loans", "champion")
        wait_for(lambda: "lost its champion" in problem())
        assert version_at(port) == 1
        file.write_bytes(whole)
        point_at(store, 2)
        wait_for(lambda: version_at(port) == 2 and not problem())
    assert told[0].startswith("Still serving version 1.")
    assert told[-1] == "Now serving version 2 (tree)."


def test_a_store_that_is_restored_from_its_backup_is_followed(store, tmp_path):
    def status():
        found = json.loads(ask(port, "/status")[1])
        return found["model_version"], found["problem"]

    live = Folder(tmp_path / "live")
    database = live.path / "mlflow.db"
    for number in (1, 2):
        point_at(store, number)
        store.call("history", "loans")  # which leaves all changes in the one file
        shutil.copytree(store.path, tmp_path / str(number), ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    shutil.copytree(tmp_path / "2", live.path)
    with live.inside(), service([]) as port:
        database.unlink()
        wait_for(lambda: status()[1])
        assert status()[0] == 2
        shutil.copyfile(tmp_path / "1" / "mlflow.db", database)
        wait_for(lambda: status() == (1, None))
        live.path.rename(tmp_path / "aside")
        (tmp_path / "2").rename(live.path)
        wait_for(lambda: status() == (2, None))


def test_a_version_that_takes_the_number_of_a_lost_one_is_loaded(store):
    """After a restore, the same search may be promoted to the same number with another cut-off."""
    point_at(store, 1)
    with store.inside():
        first = load_served("loans", None)
        lenient = replace(first.model, output=first.model.output | {"threshold": 0.999})
        lost = replace(first, version=replace(first.version, created=1), model=lenient)
        with running(Service(ServiceSettings("loans"), lost, None, print)) as port:
            rows = loans(50, seed=1)
            expected = creditlab.load_champion("loans").predict(rows).to_dict("records")
            assert lost.model.predict(rows).to_dict("records") != expected
            wait_for(lambda: post(port, records(rows))[1]["predictions"] == expected)


def test_mistakes_are_found_before_serving(store):
    point_at(store, 1)
    for flag, value, words in [("--version", 99, "no version 99"), ("--workers", 0, "at least 1")]:
        assert words in store.call("serve", "loans", "--port", free_port(), flag, value, status=2).err
    with store.inside(), pytest.raises(creditlab.UserError, match="extension for `log`"):
        creditlab.serve("loans", port=free_port(), log="loans.csv")


def test_two_workers_keep_one_log_that_monitor_reads_and_stop_while_a_client_stalls(store):
    point_at(store, 1)
    rows, port = loans(600, seed=2), free_port()
    batches = [records(rows[start : start + 10]) for start in range(0, len(rows), 10)]
    [record] = records(rows[:1])["dataframe_records"]
    odd = [
        {"home": "\ud800", "\udc00": 1},
        {f"key {n}": n for n in range(2_001)},
        {"age": 10**400, "note": "x" * 10**5},
    ]
    odd[0]["Default"] = "pending"
    batches += [{"inputs": [record | extra]} for extra in odd]
    with store.start("serve", "loans", "--port", port, "--workers", 2, "--log", "decisions.jsonl") as server:
        try:
            wait_for(lambda: listening(port) or server.poll() is not None)
            assert server.poll() is None, server.stderr.read()
            with ThreadPoolExecutor(8) as pool:
                assert {status for status, _ in pool.map(lambda batch: post(port, batch), batches)} == {200}
            with socket.create_connection(("127.0.0.1", port), timeout=60) as stalled:
                stalled.sendall(
                    b"POST /invocations HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
                )
                assert stalled.recv(100).startswith(b"HTTP/1.1 100")
                server.terminate()
                assert "Traceback" not in server.communicate(timeout=120)[1]
                assert stalled.recv(100).startswith(b"HTTP/1.1 503")
        finally:
            server.terminate()
    assert not listening(port)
    assert len((store.path / "decisions.jsonl").read_text().splitlines()) == 603
    assert "603 rows" in store.call("monitor", "loans", "decisions.jsonl").out
