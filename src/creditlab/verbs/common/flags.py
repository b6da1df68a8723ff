"""Flags that several verbs share."""

from argparse import ArgumentParser, _ActionsContainer
from pathlib import Path

READING_KEYS = "data.header, data.sheet, data.separator, data.encoding, data.decimal, or data.url with data.query"


def add_name(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the data's name: data.name, or the file's name without extension")


def add_recipe(parser: ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help="the YAML file that lists the tables")


def add_rows(parser: ArgumentParser, about: str, keys: str = READING_KEYS) -> None:
    """Add the optional file of rows, and the keys that follow it."""
    parser.add_argument("rows", nargs="?", metavar="FILE", help=about)
    add_settings(parser, keys)


def add_later_rows(parser: ArgumentParser, about: str, limits: str = "") -> None:
    """Add a file of rows with outcomes, its periods, and the keys that say what kind of file it is."""
    add_rows(parser, about, f"{limits}data.sampled, data.mature, data.booked, data.day_first, {READING_KEYS}")
    parser.add_argument(
        "--by", metavar="COLUMN[:month|:quarter]", help="the rows' periods; those with incomplete outcomes are left out"
    )


def add_force(parser: ArgumentParser, verb: str) -> None:
    parser.add_argument("--force", action="store_true", help=f"{verb} although a gate fails; needs --reason")


def add_propose(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--propose", action="store_true", help="register it as the challenger, which waits for sign-off"
    )


def add_version(parser: ArgumentParser) -> None:
    parser.add_argument("--version", type=int, metavar="N", help="this registered version (default: the champion)")


def add_settings(parser: ArgumentParser, about: str) -> None:
    parser.add_argument("settings", nargs="*", default=[], metavar="KEY=VALUE", help=about)


def add_config_dir(parser: ArgumentParser) -> None:
    parser.add_argument("--config-dir", "-cd", metavar="FOLDER", help="your configuration files, in addition to ./conf")


def add_output(parser: ArgumentParser, about: str, dest: str = "output", required: bool = False) -> None:
    parser.add_argument("--output", "-o", dest=dest, type=Path, required=required, metavar="FILE", help=about)


def add_model(parser: _ActionsContainer, default: str) -> None:
    parser.add_argument(
        "--model", metavar="LABEL", help=f"the search with this label, or the best of this family (default: {default})"
    )


def add_run(parser: _ActionsContainer) -> None:
    parser.add_argument("--run", metavar="ID", help="the search with this run id; its first characters are enough")


def add_ranking(parser: ArgumentParser) -> None:
    parser.add_argument("--by", metavar="METRIC", help="rank by this metric (default: the searches' objective)")
    parser.add_argument("--split", metavar="ID", help="which data and split (default: that of the latest search)")


def add_reason(parser: ArgumentParser) -> None:
    parser.add_argument("--reason", default="", metavar="TEXT", help="why, for the history")


def add_address(parser: ArgumentParser, port: int) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s, this machine only")
    parser.add_argument("--port", type=int, default=port, help="default: %(default)s")


def add_horizon(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--times", type=float, nargs="+", default=[], metavar="T", help="for a survival model: the times to predict at"
    )
    parser.add_argument("--age", metavar="COLUMN", help="for a hazard model: the loan's age, from which times count")
