"""The flags of `creditlab check`."""

from argparse import ArgumentParser

from ..common.flags import add_config_dir, add_settings


def add_flags(parser: ArgumentParser) -> None:
    add_settings(parser, "the data keys of run")
    add_config_dir(parser)
