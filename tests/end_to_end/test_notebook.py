"""The examples of the Python page, in a real notebook."""

import ast
import re

import nbformat
import pytest
from nbclient import NotebookClient

from helpers import ROOT


@pytest.mark.slow
def test_the_python_page_runs_in_a_notebook_and_its_results_show_themselves(folder):
    (folder.path / "loans.csv").unlink()
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL))
    sources = [*map(ast.unparse, ast.parse(code).body), "ranking", "monitoring"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder.path}}).execute()

    def outputs(start):
        return [cell.outputs for cell in notebook.cells if cell.source.startswith(start)][-1]

    printed = "".join(output.text for output in outputs("ranking = ") if output.get("name") == "stdout")
    assert "scorecard: " in printed
    shown = {"ranking": "present_score", "creditlab.promote": "beats the benchmark", "monitoring": "card_use"}
    for source, words in shown.items():
        assert words in outputs(source)[-1].data["text/html"]
    assert "[missing_code]" in outputs("ranking")[-1].data["text/html"]
    assert (folder.path / "monitoring.html").exists()
