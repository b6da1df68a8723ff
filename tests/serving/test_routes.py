"""A table gets the same scores, or the same refusal, as a file, a data frame and a request, and again from the log."""

import contextlib
import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from creditlab.errors import UserError
from creditlab.serving.bodies import CSV, JSON, PARQUET
from creditlab.verbs.common.row_source import RowSource
from creditlab.verbs.predict.scoring import ChunkScorer
from helpers import loans
from models_in_memory import RIDGE, ask, model_of, running, service_of


@dataclass
class Routes:
    """A model, and a service of it that keeps a log in `folder`."""

    model: object
    folder: object
    port: int

    @property
    def log(self):
        return self.folder / "log.jsonl"

    def predict(self, origin):
        """The probabilities, or the refusal. Bytes are a file's content."""
        if isinstance(origin, bytes):
            (self.folder / "rows").write_bytes(origin)
            origin = self.folder / "rows"
        try:
            return pd.concat(ChunkScorer(self.model).chunks(RowSource(origin)))["probability"].tolist()
        except UserError as refusal:
            return str(refusal)

    def post(self, content, kind=JSON, query=""):
        content = content.encode() if isinstance(content, str) else content
        status, reply, _ = ask(self.port, f"/invocations{query}", content, {"Content-Type": kind})
        assert status in (200, 400), reply
        reply = json.loads(reply)
        return reply["message"] if status == 400 else [one["probability"] for one in reply["predictions"]]


@contextlib.contextmanager
def routes_of(model, folder):
    with running(service_of(model, log=str(folder / "log.jsonl"))) as port:
        yield Routes(model, folder, port)


@pytest.fixture(scope="module")
def model():
    return model_of(loans(), *RIDGE)[0]


@pytest.fixture(scope="module")
def routes(model, tmp_path_factory):
    with routes_of(model, tmp_path_factory.mktemp("routes")) as routes:
        yield routes


def as_csv(lines, separator=","):
    def field(cell):
        return f'"{cell}"' if separator in cell else cell

    return "".join(separator.join(map(field, cells)) + "\n" for cells in lines)


def as_object(pairs):
    """JSON in which, unlike in a dictionary, a key can appear twice."""
    return "{" + ", ".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pairs) + "}"


def generated_table(rng):
    """The true values, and a header and rows of text that spell them."""
    truth = loans(int(rng.choice([1, 2, 7, 40])), int(rng.integers(10**6))).drop(columns="default")
    truth = truth.assign(income=truth["income"].round(), id=[f"A{n}" for n in range(len(truth))])
    truth = truth[rng.permutation(truth.columns)].mask(rng.random(truth.shape) < 0.1).assign(debt=truth["debt"])
    blank = str(rng.choice(["", "NA", "null"]))
    spellings = {
        "income": str(rng.choice(["{:.0f}", "{:,.0f}", "${:,.2f}"])).format,
        "age": str(rng.choice(["{:.0f}", "{:.1f}"])).format,
        "home": rng.choice([str, str.upper]),
    }
    rows = [
        [blank if pd.isna(value) else spellings.get(name, str)(value) for name, value in record.items()]
        for record in truth.to_dict("records")
    ]
    return truth, [rng.choice([str, str.upper, " {}".format])(name) for name in truth], rows


def position(header, name):
    return [cell.strip().lower() for cell in header].index(name)


def with_copy_of(name):
    def fault(rng, header, rows):
        return [*header, header[position(header, name)]], [[*row, "0.99"] for row in rows]

    return fault


def without_debt(rng, header, rows):
    j = position(header, "debt")
    return header[:j] + header[j + 1 :], [row[:j] + row[j + 1 :] for row in rows]


def short_row(rng, header, rows):
    del rows[rng.integers(len(rows))][rng.integers(len(header))]
    return header, rows


def split_amounts(count):
    def fault(rng, header, rows):
        j = position(header, "income")
        for row in rng.permutation(len(rows))[:count]:
            rows[row][j : j + 1] = ["15", "000"]
            if j != len(header) - 1 and rng.random() < 0.5:
                rows[row][-1] = ""
        return header, rows

    return fault


def other_decimal_mark(rng, header, rows):
    for row in rows:
        row[position(header, "debt")] = "1,125"
    return header, rows


# Each fault, with words of the refusal that it must get. A ragged table is refused in its route's own terms.
FAULTS = {
    "none": (lambda rng, header, rows: (header, rows), None),
    "an unused name twice": (with_copy_of("id"), None),
    "a feature twice": (with_copy_of("debt"), "appears twice"),
    "a lacking feature": (without_debt, "the column 'debt'"),
    "the other decimal mark": (other_decimal_mark, "seems to mean 1.125"),
    "a short row": (short_row, " has "),
    "15,000 in one row": (split_amounts(1), " has "),
    "15,000 in every row": (split_amounts(None), " has "),
}


def answers(routes, rng, header, rows):
    """What each route that can carry this table answers. Those of the service are in the order of asking."""
    files, bodies = {}, {}
    text = as_csv([header, *rows])
    texts = {"csv": text, "rows end in a comma": as_csv([header, *([*row, ""] for row in rows)])}
    texts["Windows"] = "\N{BYTE ORDER MARK}" + text.replace("\n", "\r\n") + "\r\n"
    is_ragged = any(len(row) != len(header) for row in rows)
    if is_ragged:
        del texts["rows end in a comma"]  # which would make a lone short row whole
    else:
        texts["semicolons"] = as_csv([header, *rows], ";")
    for name, text in texts.items():
        files[name], bodies[name] = routes.predict(text.encode()), routes.post(text, CSV)
        assert isinstance(files[name], list) or "lack" in files[name] or files[name] == bodies[name], name
    bodies["split"] = routes.post(json.dumps({"dataframe_split": {"columns": header, "data": rows}}))
    if is_ragged:
        return files, bodies
    frame = pd.DataFrame(rows, columns=header)
    objects = [as_object(zip(header, row, strict=True)) for row in rows]
    files |= {"frame": routes.predict(frame), "JSON Lines": routes.predict("\n".join([*objects, ""]).encode())}
    form = rng.choice(["dataframe_records", "instances", "inputs"])
    bodies["records"] = routes.post(f'{{"{form}": [{", ".join(objects)}]}}')
    bodies["columns"] = routes.post(f'{{"inputs": {as_object(zip(header, zip(*rows, strict=True), strict=True))}}}')
    if frame.columns.is_unique:
        files["Parquet"], bodies["Parquet"] = (
            routes.predict(frame.to_parquet()),
            routes.post(frame.to_parquet(), PARQUET),
        )
    return files, bodies


@pytest.mark.parametrize(("seed", "fault"), list(enumerate(FAULTS)))
def test_generated_tables_get_equal_scores_or_the_same_refusal(routes, seed, fault):
    rng = np.random.default_rng(seed)
    spoil, refusal = FAULTS[fault]
    routes.log.write_bytes(b"")
    given = []
    for _ in range(5):
        truth, header, rows = generated_table(rng)
        files, bodies = answers(routes, rng, *spoil(rng, header, rows))
        expected = routes.model.predict(truth)["probability"]
        for route, answer in [*files.items(), *bodies.items()]:
            if refusal:
                assert refusal in answer, (route, header, rows)
            else:
                assert_allclose(answer, expected, rtol=1e-12, err_msg=route)
        given += [] if refusal else np.concatenate(list(bodies.values())).tolist()
    if refusal:
        assert routes.log.read_bytes() == b""
    else:
        assert_allclose(routes.predict(routes.log), given, rtol=1e-12)


def test_an_empty_row_may_not_move_the_later_decisions(routes):
    header, row = "income,age,debt,home,region\n", "15000,40,0.3,own,north\n"
    assert routes.post(header + ",,,,\n" + row, CSV).startswith("Line 2 has no values")
    status, reply, _ = ask(
        routes.port, "/invocations", (header + "\n" + row + ",,,,\n").encode(), {"Content-Type": CSV}
    )
    reply = json.loads(reply)
    assert (status, len(reply["predictions"]), reply["warnings"]) == (200, 1, ["Skipped 2 empty rows."])


def test_a_model_of_decimal_commas_reads_each_request_with_its_own_mark(model, tmp_path):
    european = replace(model, columns=[replace(column, decimal=",") for column in model.columns])
    record = {"income": 15_250, "age": 40, "debt": 1.125, "home": "own", "region": "north"}
    expected = [model.score(record)["probability"]]
    header = list(record)
    commas, points = ["15.250", "40", "1,125", "own", "north"], ["15250", "40", "1.125", "own", "north"]
    with routes_of(european, tmp_path) as routes:
        as_text = json.dumps({"inputs": dict(zip(header, points, strict=True))})
        assert "data.decimal=." in routes.post(as_text)
        assert "Unknown data.decimal" in routes.post(as_text, query="?data.decimal=x")
        given = [
            routes.post(as_text, query="?data.decimal=."),
            routes.post(as_csv([header, points]), CSV),
            routes.post(as_csv([header, commas]), CSV),
            routes.post(as_csv([header, commas], ";"), CSV),
        ]
        assert given == [expected] * 4
        assert_allclose(routes.predict(routes.log), expected * 4, rtol=1e-12)


def test_a_name_that_training_had_twice_may_be_there_twice(tmp_path):
    frame = loans().rename(columns={"age": "debt"})
    twice, _ = model_of(frame, *RIDGE)
    rows = frame.head(3)
    expected = twice.predict(loans().head(3).rename(columns={"age": "debt", "debt": "debt (2)"}))["probability"]
    text = rows.to_csv(index=False)
    with routes_of(twice, tmp_path) as routes:
        for answer in (routes.predict(rows), routes.predict(text.encode()), routes.post(text, CSV)):
            assert_allclose(answer, expected, rtol=1e-12)


def test_a_body_names_its_columns_even_if_the_training_file_did_not(model, tmp_path):
    numbered = [replace(column, name=str(j)) for j, column in enumerate(model.columns, start=1)]
    row = "15000,40,0.3,own,north\n"
    with routes_of(replace(model, columns=numbered, reading={"header": False}), tmp_path) as routes:
        expected = routes.predict(row.encode())
        assert routes.post("1,2,3,4,5\n" + row, CSV) == routes.post(row, CSV, "?data.header=false") == expected
