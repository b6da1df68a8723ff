"""Run the commands on the manual's pages, to check or to update the output that they show.

    python tests/transcripts.py [tutorial] [readme]

In a `console` block, a line that starts with `$ ` is a command, and the lines below are excerpts of its output,
separated by `...`. An update finds each excerpt again by its first and last line; a command with no lines gets all of
its output. A command must exit with 0 unless `echo $?` follows it. The word `RUN` in a command stands for the last run
id that was printed. A `diff` block edits the file that its first line names.
"""

import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from pathlib import Path

from helpers import ROOT, Folder

# The pages of a walk share one folder, in this order.
WALKS = {
    "tutorial": ["docs/tutorial.md", "docs/promotion.md", "docs/method.md", "docs/checks.md", "docs/losses.md"],
    "readme": ["README.md"],
}
GAP = "..."
SHOW_STATUS = "echo $?"
WIDTH = 116

_BLOCK = re.compile(r"^```(console|diff)\n(.*?)^```", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_RUN_ID = r"\b[0-9a-f]{32}\b|(?<=run)\s+[0-9a-f]{8}\b"
_DATE = r"\d{4}-\d\d-\d\d"
_DIFFERS_EACH_TIME = re.compile(rf"{_RUN_ID}|\bon\s+{_DATE}|{_DATE}\s+[\d:]{{8}}\s+UTC|\bin\s+[\d.,]+\s+(?:s|min)\b")
_NUMBER = re.compile(r"[-+]?\d+(?:,\d{3})*(?:\.(\d+))?(e[-+]\d+)?")
_TOKEN = re.compile(rf"\d{{4}}-\d\d(?:-\d\d)?|[^\W\d]\w*|{_NUMBER.pattern}|[^\s─]")
_ANSWER_LABEL = re.compile(r"(\S+( \S+)*)? {2,}|")
_ROUNDING_ERROR = 1e-12
_TIMINGS = "  fit s"  # the heading of a ranking's last columns


@dataclass
class Ran:
    """A command of a page, and what it printed."""

    command: str
    shown: list[str]
    printed: list[str]
    span: tuple[int, int]  # of the shown lines in the page's text

    def excerpts(self):
        return [list(lines) for is_gap, lines in groupby(self.shown, GAP.__eq__) if not is_gap]


def reader(path):
    return Folder(path, {"LOGNAME": "you"})


def run_page(text, folder):
    ran = []
    for block in _BLOCK.finditer(text):
        if block[1] == "diff":
            apply_diff(block[2], folder)
            continue
        commands = list(_COMMAND.finditer(text, *block.span(2)))
        for this, following in zip_longest(commands, commands[1:]):
            if this[1] != SHOW_STATUS:
                status = int(following[2]) if following and following[1] == SHOW_STATUS else 0
                printed = _run(this[1].replace("\\\n", ""), status, folder, ran)
                ran.append(Ran(this[1], this[2].splitlines(), _without_timings(printed), this.span(2)))
    return ran


def _run(command, status, folder, earlier):
    program, *words = shlex.split(command, comments=True)
    if program != "creditlab":
        done = subprocess.run(command, shell=True, cwd=folder.path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout
    done = folder.call(*(_latest_run_id(earlier) if word == "RUN" else word for word in words), status=status)
    return done.out + done.err


def _latest_run_id(earlier):
    return re.findall(_RUN_ID, "\n".join(line for one in earlier for line in one.printed))[-1].strip()


def _without_timings(printed):
    lines = []
    end = None
    for line in printed.splitlines():
        if _TIMINGS in line:
            end = line.index(_TIMINGS)
        elif not line.strip():
            end = None
        lines.append(line[:end].rstrip())
    return lines


def apply_diff(diff, folder):
    heading, *lines = diff.splitlines()
    path = folder.path / heading.removeprefix("# ")
    text = path.read_text("utf-8")
    for is_gap, hunk in groupby(lines, GAP.__eq__):
        if not is_gap:
            hunk = list(hunk)
            before = "".join(f"{line[1:]}\n" for line in hunk if not line.startswith("+"))
            after = "".join(f"{line[1:]}\n" for line in hunk if not line.startswith("-"))
            assert text.count(before) == 1, f"{path.name} should hold these lines once:\n{before}\nIt is:\n{text}"
            text = text.replace(before, after)
    path.write_text(text, "utf-8")


def is_true(ran):
    """Return whether the excerpts were printed in this order, with the same words and numbers."""
    rest = _tokens(ran.printed)
    for excerpt in map(_tokens, ran.excerpts()):
        starts = range(len(rest) - len(excerpt) + 1)
        start = next((at for at in starts if all(map(_agree, excerpt, rest[at : at + len(excerpt)]))), None)
        if start is None:
            return False
        rest = rest[start + len(excerpt) :]
    return True


def _tokens(lines):
    return [token[0] for token in _TOKEN.finditer(_DIFFERS_EACH_TIME.sub("", "\n".join(lines)))]


def _agree(shown, printed):
    """Return whether two tokens are equal, apart from what another machine's arithmetic can change.

    That is the size of a rounding error such as 5.6e-16, and 1 in the last decimal of a number with at least three
    significant digits. Counts, signs and small numbers such as 0.001 must be exact.
    """
    numbers = _NUMBER.fullmatch(shown), _NUMBER.fullmatch(printed)
    if not all(numbers):
        return shown == printed
    ours, theirs = (Decimal(text.replace(",", "")) for text in (shown, printed))
    if all(number[2] for number in numbers):
        return ours == theirs or max(abs(ours), abs(theirs)) < _ROUNDING_ERROR
    _, digits, exponent = ours.as_tuple()
    slack = Decimal(1).scaleb(exponent) if exponent < 0 and len(digits) >= 3 else 0
    return ours.same_quantum(theirs) and abs(ours - theirs) <= slack


def renewed(ran):
    """Return the lines to show in place of `ran.shown`."""
    rest = [_wrapped(line) for line in ran.printed]
    if not ran.shown:
        return [piece for line in rest for piece in line]
    lines = []
    for is_gap, shown in groupby(ran.shown, GAP.__eq__):
        excerpt = list(shown)
        if is_gap:
            lines.append(GAP)
            continue
        first = _most_alike(excerpt[0], rest)
        last = first + _most_alike(excerpt[-1], rest[first:])
        lines += [piece for line in rest[first : last + 1] for piece in line]
        rest = rest[last + 1 :]
    return lines


def _wrapped(line):
    """Wrap a long sentence, with an answer's text kept clear of its label. A table's row is not wrapped."""
    indent = " " * _ANSWER_LABEL.match(line).end()
    if len(line) <= WIDTH or re.search(r"\S  |─", line[len(indent) :]):
        return [line]
    return textwrap.wrap(line, WIDTH, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False)


def _most_alike(shown, wrapped_lines):
    def likeness(pieces):
        return max(SequenceMatcher(None, shown.split(), piece.split()).ratio() for piece in pieces)

    return max(range(len(wrapped_lines)), key=lambda position: likeness(wrapped_lines[position]))


def renew(page, folder):
    text = page.read_text("utf-8")
    for ran in reversed(run_page(text, folder)):
        start, end = ran.span
        text = text[:start] + "".join(f"{line}\n" for line in renewed(ran)) + text[end:]
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    for walk in sys.argv[1:] or WALKS:
        with tempfile.TemporaryDirectory() as place:
            for name in WALKS[walk]:
                renew(ROOT / name, reader(Path(place)))
                print(f"Updated {name}. Read its diff, and fix the sentences around each change.")
