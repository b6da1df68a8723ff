"""Parsing a command line, with a parser that is built from the table of verbs."""

import argparse
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import shtab

from .. import __version__
from ..data.sources.credentials import redact
from ..verbs import VERBS, Verb

_ABOUT = "Choose, validate and deploy credit-risk models, with every trial in MLflow."
_TOUR = """\
a first tour, in an empty folder:
  creditlab example
  creditlab run model=all data=loans
  creditlab compare loans -o report.html
  creditlab promote loans
  creditlab predict loans applicants.csv -o scored.csv

on your own table:
  creditlab run model=all data=file data.path=FILE data.target=COLUMN

exit status: 0 done, 1 could not be done, 2 a mistake in the command or data, 3 a gate, limit or repeat failed"""

_KEY = re.compile(r"[+~]*[A-Za-z_][\w./@]*=")
_DOTTED_KEY = re.compile(r"[+~]*(?:[A-Za-z_]\w*\.[\w.]+|hydra/[\w/]+)=")
_WITH_PLAIN_KEYS = ("run", "check")  # the verbs that have keys without a dot, such as model=svm
_END_OF_VALUES = "--\0"  # argparse takes it for an unknown flag, and no real word can hold that character


@dataclass(frozen=True)
class Command:
    """A parsed command line."""

    line: str
    verb: Verb
    flags: dict[str, Any]  # the verb's own, by the names of its function's parameters
    verbose: bool
    json: bool
    details: bool


class _Parser(argparse.ArgumentParser):
    """Reports a mistake without repeating a password."""

    def error(self, message: str) -> NoReturn:
        if re.search(r"expected (at least )?one argument", message):
            message += ". A KEY=VALUE word is not a flag's value, unless it is written as --FLAG=KEY=VALUE"
        super().error(redact(message))


class _VerbsByJob(argparse.RawDescriptionHelpFormatter):
    """Leaves out argparse's flat list of verbs, since the description groups them by job."""

    def add_argument(self, action: argparse.Action) -> None:
        if action.dest != "verb":
            super().add_argument(action)


def flags_of(verb: Verb) -> ModuleType:
    """Import the module that declares a verb's flags."""
    return import_module(f"..verbs.{verb.folder}.flags", __package__)


def make_parser() -> argparse.ArgumentParser:
    """Build the parser of every verb."""
    description = "\n\n".join([_ABOUT, *map(_job_help, dict.fromkeys(verb.job for verb in VERBS))])
    parser = _Parser("creditlab", description=description, epilog=_TOUR, formatter_class=_VerbsByJob)
    parser.add_argument("--version", action="version", version=f"creditlab {__version__}")
    shtab.add_argument_to(parser, "--completion", help="print the script that completes commands in this shell")
    subparsers = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for verb in VERBS:
        one = subparsers.add_parser(
            verb.name,
            help=verb.help,
            description=f"{verb.help[0].upper()}{verb.help[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        flags_of(verb).add_flags(one)
        for action in one._actions:
            if action.metavar in ("FILE", "FOLDER"):
                action.complete = shtab.FILE if action.metavar == "FILE" else shtab.DIRECTORY  # type: ignore[attr-defined]
        if verb.ends:
            one.add_argument("--details", action="store_true", help="print every table and note in full")
            one.add_argument("--json", action="store_true", help="print the result as one JSON object")
        one.add_argument("--verbose", "-v", action="store_true", help="log each step and libraries' warnings to stderr")
    return parser


def _job_help(job: str) -> str:
    return "\n".join([f"{job}:", *(f"  {verb.name:<15}{verb.help}" for verb in VERBS if verb.job == job)])


def parse(argv: Sequence[str]) -> Command:
    """Parse the words after `creditlab`. A mistake prints the usage, and exits with status 2."""
    parser = make_parser()
    # argparse stops collecting keys at the first flag, so those after it come back as leftovers.
    parsed, rest = parser.parse_known_args(list(_with_keys_set_apart(argv)) or ["--help"])
    flags, rest = vars(parsed), [word for word in rest if word != _END_OF_VALUES]
    if "settings" not in flags:
        rest = rest or list(filter(_DOTTED_KEY.match, argv))
    if rest and ("settings" not in flags or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {shlex.join(rest)}")
    if "settings" in flags:
        flags["settings"] = [*flags["settings"], *rest]
    if "rows" in flags:
        flags["rows"], flags["settings"] = _file_and_keys([*filter(None, [flags["rows"]]), *flags["settings"]])
    name = flags.pop("verb")
    del flags["completion"]
    shared = {flag: flags.pop(flag, False) for flag in ("verbose", "json", "details")}
    return Command(shlex.join(["creditlab", *argv]), next(one for one in VERBS if one.name == name), flags, **shared)


def _with_keys_set_apart(argv: Sequence[str]) -> Iterator[str]:
    """Yield the words, with a mark before each key so that no flag takes it as a value."""
    after_a_flag = False
    for before, word in pairwise(["", *argv]):
        if after_a_flag and _KEY.match(word):
            # Where it can be no key and holds no secret, a flag's first value may be like `-o month=5/out.csv`.
            may_be_a_value = before.startswith("-") and argv[0] not in _WITH_PLAIN_KEYS and redact(word) == word
            if _DOTTED_KEY.match(word) or not may_be_a_value:
                yield _END_OF_VALUES
        after_a_flag |= word.startswith("-")
        yield word


def _file_and_keys(words: list[str]) -> tuple[Path | None, list[str]]:
    """Tell the optional file from the keys. argparse takes a first key for the file, and a late file for a key."""
    if words and not _DOTTED_KEY.match(words[0]):
        return Path(words[0]), words[1:]
    return None, words
