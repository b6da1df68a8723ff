"""Scoring over REST."""

import pytest
from numpy.testing import assert_allclose

import creditlab
from models_in_memory import serving
from searched import BINARY, customers, records


@pytest.mark.slow
def test_every_family_scores_a_gappy_row_alike_alone_in_a_file_and_over_rest(copy):
    rows = (
        customers()
        .head(6)
        .drop(columns="default")
        .assign(age=[None, 30, None, 41, 52, 63], home=["own", None, "boat", *["rent"] * 3])
    )
    rows.loc[0, ["income", "region"]] = None
    rows.to_csv(copy.path / "rows.csv", index=False)
    for family in BINARY:
        done = copy.call("promote", "loans", "--model", family, "--force", "--reason", "each in turn", "--json")
        results = {gate["code"]: gate["result"] for gate in done.result["table"]}
        assert results["reload"] == "passed", family
        copy.call("predict", "loans", "rows.csv", "-o", "out.csv", "--reasons", "1")
        expected = copy.csv("out.csv")["probability"]
        with copy.inside(), serving(creditlab.load_champion("loans"), copy.path) as post:
            alone = [post(records(rows[i : i + 1]))[1]["predictions"][0]["probability"] for i in range(6)]
            batch = [reply["probability"] for reply in post(records(rows))[1]["predictions"]]
        assert_allclose([alone, batch], [expected, expected], rtol=1e-12, err_msg=family)
