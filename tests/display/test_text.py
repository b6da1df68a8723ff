"""Blocks as text and as JSON, and the display of progress."""

import io
import json
import re

import numpy as np
import pandas as pd

from creditlab.display import progress
from creditlab.display.blocks import Answer, Details, Heading, NextStep, Table, Text
from creditlab.display.json_form import json_value
from creditlab.display.text import to_text


def test_the_answer_comes_last_and_its_command_can_be_pasted():
    blocks = [NextStep(["promote", "my book; rm"]), Answer("Best model", "tree"), Heading("Title"), Answer("Empty", "")]
    assert to_text(blocks) == "Title\n\nBest model  tree\nNext        creditlab promote 'my book; rm'"


def test_details_and_long_tables_wait_until_they_are_asked_for():
    def blocks():
        yield Table(pd.DataFrame({"rate": [0.5, 0.25, 0.0648]}), kinds={"rate": "share"}, brief_rows=1)
        yield Details("Notes", [Text("hidden")])

    brief, full = to_text(blocks()), to_text(blocks(), details=True)
    assert re.findall(r"[\d.]+%|\d more rows|hidden", brief) == ["50.0%", "2 more rows"]
    assert re.findall(r"[\d.]+%|\d more rows|hidden", full) == ["50.0%", "25.0%", "6.48%", "hidden"]


def test_users_text_is_neither_markup_nor_an_escape_sequence():
    name = "[bold]x[/bold] :smile: \x1b[2J"
    said = to_text([Text(name), Table(pd.DataFrame({name: [name]}), name), Answer(name, name)])
    assert said.count("[bold]x[/bold] :smile:  [2J") == 6
    assert "\x1b" not in said


def test_json_holds_no_value_that_a_strict_parser_refuses():
    frame = pd.DataFrame({"a": [np.nan, np.inf], "b": pd.array([1, None]), "c": [np.True_, {"x": np.float32("nan")}]})
    assert json.loads(json.dumps(json_value(frame), allow_nan=False)) == [
        {"a": None, "b": 1, "c": True},
        {"a": None, "b": None, "c": {"x": None}},
    ]


def test_a_day_of_work_adds_only_a_dozen_lines_to_a_log(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(progress, "monotonic", lambda: now[0])
    log = io.StringIO()
    display = progress.ProgressDisplay(log)
    display.start("svm", 8640)
    for _ in range(8640):
        now[0] += 10
        display.update("", advance=1)
    assert 10 <= len(log.getvalue().splitlines()) <= 12
