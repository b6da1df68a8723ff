"""The report, in a browser."""

import shutil

import pytest

from searched import SCRIPT


@pytest.mark.slow
def test_the_report_in_a_browser(searched):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "This test needs Chromium on PATH."
    searched.call("compare", "loans", "-o", "report.html")
    with sync_playwright() as playwright:
        page, requests = (
            playwright.chromium.launch(executable_path=chromium).new_context(offline=True, bypass_csp=True).new_page(),
            [],
        )
        page.on("request", lambda request: requests.append(request.url))
        page.goto((searched.path / "report.html").as_uri())
        assert page.title() == "loans: model comparison"
        assert page.locator("main script:not([type])").count() == 0
        assert page.get_by_role("cell", name=SCRIPT, exact=True, include_hidden=True).count() > 1
        assert "cannot tell it from" in page.locator("header .answers").inner_text()
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 10
    assert min(widths) > 0
    assert [url for url in requests if not url.startswith("data:")] == [(searched.path / "report.html").as_uri()]
