"""The flags of `creditlab vintages`."""

from argparse import ArgumentParser

from ..common.flags import add_output, add_recipe


def add_flags(parser: ArgumentParser) -> None:
    add_recipe(parser)
    add_output(parser, "also write .html, .xlsx or .docx")
