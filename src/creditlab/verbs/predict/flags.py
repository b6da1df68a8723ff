"""The flags of `creditlab predict`."""

from argparse import ArgumentParser

from ..common.flags import add_horizon, add_model, add_name, add_output, add_rows, add_version


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
    add_rows(parser, "any file that run reads; leave it out for data.url and data.query")
    add_output(parser, ".csv, .tsv, .parquet or .xlsx", required=True)
    add_model(parser, "the champion")
    add_version(parser)
    parser.add_argument(
        "--strict",
        action="store_true",
        help="refuse flagged rows: new categories, unreadable or extreme values, unexpected blanks",
    )
    parser.add_argument("--reasons", type=int, default=0, metavar="N", help="give N reasons for each decline")
    parser.add_argument(
        "--contributions", action="store_true", help="add each feature's points or contribution, and the base"
    )
    parser.add_argument("--explain", action="store_true", help="for a rules model: each class's nearest rule")
    add_horizon(parser)
