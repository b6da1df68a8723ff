"""The flags of `creditlab history`."""

from argparse import ArgumentParser

from ..common.flags import add_name


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
