"""The flags of `creditlab ui`."""

from argparse import ArgumentParser

from ..common.flags import add_address


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the data to open on (default: of the latest search)")
    add_address(parser, 5000)
