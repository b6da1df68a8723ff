"""The check of the manual's output can fail, and an update fixes what it finds."""

import pytest

from transcripts import Ran, is_true, reader, renew, renewed, run_page

PRINTED = ["loans: 5,194 rows", "noise", "tree   0.781  passed", "Version 1, run 891ee952ff1346cc918029f08b2418b6"]


@pytest.mark.parametrize(
    ("shown", "true"),
    [
        (["loans: 5,194", "rows", "...", "tree 0.782 passed"], True),
        (["Version 1, run dbad0f94d2a643e8aba087e23d7d131e"], True),
        (["tree 0.783 passed"], False),
        (["tree 0.781 FAILED"], False),
        (["Version 2"], False),
        (["loans: 5,194 rows", "tree 0.781 passed"], False),
        (["tree 0.781 passed", "...", "loans: 5,194 rows"], False),
    ],
)
def test_output_is_true_in_substance_or_not(shown, true):
    assert is_true(Ran("", shown, PRINTED, (0, 0))) == true


@pytest.mark.parametrize(
    ("shown", "printed", "true"),
    [
        ("+0.001", "-0.001", False),
        ("-0.795", "0.795", False),
        ("0.001", "0.002", False),
        ("0.082", "0.083", False),
        ("0.000", "0.001", False),
        ("p <0.001", "p 0.001", False),
        ("5,194 rows", "5,195 rows", False),
        ("562 points", "563 points", False),
        ("214.85", "215.85", False),
        ("76.2%", "76.4%", False),
        ("43.0", "43.01698", False),
        ("1e-09", "1e-08", False),
        ("76.2%", "76.3%", True),
        ("-0.795", "-0.794", True),
        ("+0.0000", "-0.0000", True),
        ("0.0e+00", "2.2e-16", True),
        ("--run d6760870", "--run 97b28a7f", True),
    ],
)
def test_only_the_rounding_of_a_long_number_may_differ(shown, printed, true):
    assert is_true(Ran("", [shown], [printed], (0, 0))) == true


def test_a_long_answer_is_wrapped_beside_its_label_and_a_row_is_not():
    answer, row = "Best model  " + "word " * 29 + "end", "cell  " * 29 + "end"
    first, second, third = renewed(Ran("", [], [answer, row], (0, 0)))
    assert first.startswith("Best model  word")
    assert second.startswith(" " * 12 + "word")
    assert third == row


def test_a_day_a_time_and_a_last_digit_may_differ_but_not_a_period():
    printed = ["Promoted on 2031-01-05 in 9 s", "2031-01-05 08:00:01 UTC", "2025-09 within 5.6e-16"]
    shown = ["Promoted on", "2026-12-26 in 120 s", "2026-12-26 16:46:17 UTC", "2025-09 within 1.1e-15"]
    assert is_true(Ran("", shown, printed, (0, 0)))
    assert not is_true(Ran("", ["2025-10 within 5.6e-16"], printed, (0, 0)))
    assert not is_true(Ran("", ["2025-09 within 5.6e-10"], printed, (0, 0)))


def test_renewing_keeps_the_excerpts_and_takes_the_new_lines(tmp_path):
    folder = reader(tmp_path)
    folder.write("file", "title\nmodel auc\ntree 0.7\nnew 0.6\nbaseline 0.5\nend\n")
    edit = "```diff\n# file\n model auc\n-tree 0.7\n+tree 0.8\n```\n"
    page = folder.write("page.md", f"{edit}```console\n$ cat file\n...\nmodel auc\ntree 0.7\nbaseline 0.4\n...\n```\n")
    renew(page, folder)
    assert (
        page.read_text() == f"{edit}```console\n$ cat file\n...\nmodel auc\ntree 0.8\nnew 0.6\nbaseline 0.5\n...\n```\n"
    )


@pytest.mark.parametrize("commands", ["$ creditlab nothing\n", "$ creditlab nothing\n$ echo $?\n3\n", "$ false\n"])
def test_an_exit_status_that_the_page_does_not_show_fails(tmp_path, commands):
    with pytest.raises(AssertionError):
        run_page(f"```console\n{commands}```\n", reader(tmp_path))
