"""Names that hold markup or Chinese, on every page and in every picture."""

import warnings

import pandas as pd
import pytest

from browser import PHONE, as_for_print, is_wider_than_the_screen, opened, past_the_right_edge, printed_text
from creditlab.display.pictures.labels import distinct_literals
from creditlab.display.pictures.plots import bars_png
from helpers import loans

MARKUP, CHINESE = "<img src=x onerror=alert(1)>", "月收入"
LONG = "applicant_declared_housing_status_at_the_time_of_the_first_application"


def book(rows, seed):
    frame = loans(rows, seed).assign(opened=[f"2025-0{1 + 3 * row // rows}-15" for row in range(rows)])
    frame["home"] = frame["home"].replace({"rent": "</script><b>租房</b>"})
    return frame.rename(columns={"debt": MARKUP, "income": CHINESE, "home": LONG})


@pytest.fixture(scope="module")
def pages(new_folder):
    folder = new_folder()
    book(1200, 0).to_csv(folder.path / "loans.csv", index=False)
    later = book(1500, 1)
    later.loc[1000:, [MARKUP, CHINESE]] *= 0.5
    later.to_csv(folder.path / "later.csv", index=False)
    folder.run("model=scorecard", "label=<i>卡</i>", "search.trials=1")
    folder.call("promote", "loans")
    folder.call("compare", "loans", "-o", "report.html")
    folder.call("monitor", "loans", "later.csv", "--by", "opened:month", "-o", "monitoring.html", status=3)
    folder.call("document", "loans", "-o", "document.html")
    return folder.path


@pytest.mark.slow
@pytest.mark.parametrize("name", ["report", "monitoring", "document"])
def test_names_stay_text_on_a_phone_and_on_paper(pages, name, tmp_path):
    with opened(pages / f"{name}.html", PHONE) as page:
        assert not is_wider_than_the_screen(page)
        printed = printed_text(page, tmp_path)
        as_for_print(page)
        assert past_the_right_edge(page) == []
        assert page.locator("img[src=x], i:text('卡'), b:text('租房')").count() == 0
        in_charts = "".join("".join(page.locator(".main-svg text").all_text_contents()).split())
    for text in (MARKUP, CHINESE, LONG, "<i>卡</i>"):
        assert "".join(text.split()) in printed
    assert "".join(MARKUP.split()) in in_charts


@pytest.mark.slow
def test_a_picture_has_the_letters_of_a_chinese_name():
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # matplotlib warns of each letter that it draws as a box
        first, second = (bars_png("", "", pd.Series({name: 1.0})) for name in ("月收入", "年龄段"))
    assert first != second


def test_long_names_stay_distinct():
    names = [f"{'a' * 40}{middle}{'z' * 40}" for middle in "12"]
    assert len(set(distinct_literals(names, 28))) == 2
