"""Exported PMML, run by JPMML against `predict`. It needs Java."""

import os
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from creditlab.errors import UserError
from creditlab.export.model_export.pmml import write_document
from exported_models import PMML_MODELS, assert_same, description_of, table_and_answers


@pytest.fixture(scope="module")
def java():
    """In a process of its own, which leaves this one free to fork and to take signals."""
    from jpmml_evaluator import _package_classpath
    from jpmml_evaluator.py4j import Py4JBackend
    from py4j.java_gateway import JavaGateway

    quick_start = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    classpath = os.pathsep.join(_package_classpath())
    gateway = JavaGateway.launch_gateway(classpath=classpath, javaopts=quick_start, die_on_exit=True)
    yield Py4JBackend(gateway)
    gateway.shutdown()
    gateway.java_process.kill()


@pytest.mark.slow
@pytest.mark.parametrize("name", PMML_MODELS)
def test_jpmml_gives_the_answers_of_predict(name, java, tmp_path):
    from jpmml_evaluator import make_evaluator

    table, expected = table_and_answers(name)
    path = tmp_path / "model.pmml"
    path.write_text(write_document(description_of(name), "a <title>").text, "utf-8")
    actual = make_evaluator(path, backend=java).verify().evaluateAll(table.astype(object), parallelism=1)
    assert "errors" not in actual, actual["errors"].dropna().iloc[0]
    assert_same(actual, expected)


@pytest.mark.parametrize(
    ("name", "tag"), [("scorecard", "Scorecard"), ("logistic", "RegressionModel"), ("tree", "TreeModel")]
)
def test_each_family_is_the_model_that_engines_know_it_as(name, tag):
    root = ElementTree.fromstring(write_document(description_of(name), "").text)
    assert root[-1].tag == f"{{http://www.dmg.org/PMML-4_4}}{tag}"
    assert root[-1].get("useReasonCodes") == ("true" if tag == "Scorecard" else None)


def test_what_pmml_cannot_hold_is_refused():
    with pytest.raises(UserError, match="SQL and PMML support"):
        write_document(description_of("boosting"), "")
    with pytest.raises(UserError, match="control character"):
        write_document(replace(description_of("tree"), labels=["no", "yes\x01"]), "")
