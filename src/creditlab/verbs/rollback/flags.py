"""The flags of `creditlab rollback`."""

from argparse import ArgumentParser

from ..common.flags import add_name, add_reason


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
    add_reason(parser)
