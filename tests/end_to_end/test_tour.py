"""The README's tour: model=all with its defaults, on the example book."""

import pytest

from browser import as_for_print, opened, past_the_right_edge
from helpers import ROOT
from transcripts import is_true, reader, renewed, run_page

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    folder = reader(tmp_path_factory.mktemp("tour"))
    return folder, run_page((ROOT / "README.md").read_text("utf-8"), folder)


def test_the_readme_shows_the_verdict_that_is_printed(tour):
    _, (_, search) = tour
    assert any(line.startswith("Best model") for line in search.shown)
    assert is_true(search), "`make manual` renews the page. It now prints:\n" + "\n".join(renewed(search))


def test_its_report_has_the_ranking_in_one_table_and_nothing_cut_on_paper(tour):
    folder, _ = tour
    folder.call("compare", "loans", "-o", "report.html")
    with opened(folder.path / "report.html") as page:
        ranking = page.locator("table", has_text="cross-validated AUC").first
        assert ranking.locator("th").last.inner_text() == "test set AUC"
        assert "tree *" in ranking.inner_text()
        assert page.get_by_text("* Quick screening only").is_visible()
        as_for_print(page)
        assert past_the_right_edge(page) == []
