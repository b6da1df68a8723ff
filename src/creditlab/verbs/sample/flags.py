"""The flags of `creditlab sample`."""

from argparse import ArgumentParser

from ..common.flags import add_output, add_recipe


def add_flags(parser: ArgumentParser) -> None:
    add_recipe(parser)
    add_output(parser, ".csv, .tsv, .parquet or .xlsx; or .sql for the query", dest="path", required=True)
    parser.add_argument("--table", metavar="FILE", help="other decisions, in place of the recipe's first table")
    parser.add_argument("--no-outcome", action="store_true", help="build the input for scoring, without outcomes")
    parser.add_argument("--dialect", metavar="NAME", help="for .sql: the database (default: postgres)")
