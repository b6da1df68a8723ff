"""Parsing a command line, with a parser that is built from the table of verbs."""

import argparse
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import shtab

from .. import __version__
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


@dataclass(frozen=True)
class Command:
    """A parsed command line."""

    line: str
    verb: Verb
    flags: dict[str, Any]  # the verb's own, by the names of its function's parameters
    verbose: bool
    json: bool
    details: bool


class _VerbsByJob(argparse.RawDescriptionHelpFormatter):
    """Leaves out argparse's flat list of verbs, since the description groups them by job."""

    def add_argument(self, action: argparse.Action) -> None:
        if action.dest != "verb":
            super().add_argument(action)


def flags_of(verb: Verb) -> ModuleType:
    """Import the module that declares a verb's flags."""
    return import_module(f"..verbs.{verb.name}.flags", __package__)


def make_parser() -> argparse.ArgumentParser:
    """Build the parser of every verb."""
    description = "\n\n".join([_ABOUT, *map(_job_help, dict.fromkeys(verb.job for verb in VERBS))])
    parser = argparse.ArgumentParser("creditlab", description=description, epilog=_TOUR, formatter_class=_VerbsByJob)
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
    return "\n".join([f"{job}:", *(f"  {verb.name:<13}{verb.help}" for verb in VERBS if verb.job == job)])


def parse(argv: Sequence[str]) -> Command:
    """Parse the words after `creditlab`. A mistake prints the usage, and exits with status 2."""
    parser = make_parser()
    # argparse stops collecting keys at the first flag, so those after it come back as leftovers.
    parsed, rest = parser.parse_known_args(argv or ["--help"])
    flags = vars(parsed)
    if rest and ("settings" not in flags or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if "settings" in flags:
        flags["settings"] = [*flags["settings"], *rest]
    if "rows" in flags:
        flags["rows"], flags["settings"] = _file_and_keys([*filter(None, [flags["rows"]]), *flags["settings"]])
    name = flags.pop("verb")
    del flags["completion"]
    shared = {flag: flags.pop(flag, False) for flag in ("verbose", "json", "details")}
    return Command(shlex.join(["creditlab", *argv]), next(one for one in VERBS if one.name == name), flags, **shared)


def _file_and_keys(words: list[str]) -> tuple[Path | None, list[str]]:
    """Tell the optional file from the keys. argparse takes a first key for the file, and a late file for a key."""
    if words and not re.match(r"[+~]*(data|monitor|hydra)\.[\w.]+=", words[0]):
        return Path(words[0]), words[1:]
    return None, words
