"""Our pages in Chromium, with no network."""

import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PHONE, DESK = 390, 1200
_A4_WITHIN_MARGINS = 680  # pixels


@contextmanager
def opened(path, width=DESK):
    """Open a page, and fail if it raises an error, breaks its security policy, opens a dialog or loads another file."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "This test needs Chromium on PATH."
    complaints, requests = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_context(offline=True, viewport={"width": width, "height": 900}).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        yield page
    assert complaints == []
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def chart(page, title):
    """Return the first chart with this title, once it is drawn."""
    figure = page.locator("figure.chart", has=page.get_by_text(title, exact=True)).first
    figure.scroll_into_view_if_needed()
    figure.locator(".main-svg").first.wait_for()
    return figure


def is_wider_than_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def as_for_print(page):
    """Lay the page out as on a sheet of A4, with its folds open and every chart drawn."""
    page.emulate_media(media="print")
    page.set_viewport_size({"width": _A4_WITHIN_MARGINS, "height": 900})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")


def past_the_right_edge(page):
    """Return the first words of each table, chart and picture that a sheet would cut."""
    return page.evaluate(
        """[...document.querySelectorAll("table, pre, img, .main-svg")]
            .filter((one) => one.checkVisibility() && one.getBoundingClientRect().right > innerWidth + 1)
            .map((one) => one.textContent.slice(0, 80))"""
    )


def printed_text(page, folder):
    """Print the page to a PDF, and return its text without white space."""
    page.pdf(path=folder / "printed.pdf", prefer_css_page_size=True)
    done = subprocess.run(["pdftotext", "-raw", folder / "printed.pdf", "-"], capture_output=True, check=True)
    return "".join(done.stdout.decode().split())
