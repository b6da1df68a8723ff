"""The flags of `creditlab example`."""

from argparse import ArgumentParser


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default=".", metavar="FOLDER", help="created if needed (default: this one)"
    )
