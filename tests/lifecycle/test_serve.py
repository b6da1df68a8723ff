"""Scoring over REST."""

from numpy.testing import assert_allclose

from creditlab.lifecycle.promote import choose
from creditlab.tracking.store import open_store
from helpers import free_port, listening, post, wait_for
from searched import BINARY, customers, records


def test_every_family_scores_a_gappy_row_alike_alone_in_a_file_and_over_rest(copy):
    import threading

    import uvicorn

    from creditlab.tracking.registry import load_as_served
    from creditlab.tracking.scoring_server import scoring_app

    rows = (
        customers()
        .head(6)
        .drop(columns="default")
        .assign(age=[None, 30, None, 41, 52, 63], home=["own", None, "boat", *["rent"] * 3])
    )
    rows.loc[0, ["income", "region"]] = None
    rows.to_csv(copy.path / "rows.csv", index=False)
    for family in BINARY:
        copy.call("promote", "loans", "--model", family, "--force", "--reason", "each in turn")
        copy.call("predict", "loans", "rows.csv", "-o", "out.csv", "--reasons", "1")
        expected, port = copy.csv("out.csv")["probability"], free_port()
        with copy.inside(), open_store() as store:
            model = load_as_served(store.file_of(choose(store, "loans", family).run_id, "model"))
        server = uvicorn.Server(uvicorn.Config(scoring_app(model), port=port, log_level="error"))
        threading.Thread(target=server.run, daemon=True).start()
        wait_for(lambda port=port: listening(port))
        alone = [post(port, records(rows[i : i + 1]))[1]["predictions"][0]["probability"] for i in range(6)]
        batch = [reply["probability"] for reply in post(port, records(rows))[1]["predictions"]]
        server.should_exit = True
        assert_allclose([alone, batch], [expected, expected], rtol=1e-12, err_msg=family)
    assert copy.call("history", "loans").out.count("reloads alike: passed") == len(BINARY)
