"""The flags of `creditlab bins`."""

from argparse import ArgumentParser

from ..common.flags import add_name, add_output


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
    parser.add_argument("--model", metavar="LABEL", help="the scorecard with this label (default: the latest)")
    add_output(parser, ".yaml", dest="path", required=True)
    parser.add_argument("--force", action="store_true", help="overwrite the file if its content differs")
