"""The flags of `creditlab export`."""

from argparse import ArgumentParser
from pathlib import Path

from ..common.flags import READING_KEYS, add_horizon, add_name, add_output, add_settings


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
    add_settings(parser, f"for --verify: {READING_KEYS}")
    add_output(parser, ".sql, .pmml, or .xlsx for a scorecard", dest="path", required=True)
    parser.add_argument(
        "--dialect", help="postgres (default), sqlite, duckdb, mysql, sqlserver, oracle, snowflake, bigquery or spark"
    )
    parser.add_argument("--table", metavar="NAME", help="the table that the query reads (default: applicants)")
    parser.add_argument(
        "--keep", nargs="+", default=[], metavar="COLUMN", help="return only these columns beside the outputs"
    )
    parser.add_argument(
        "--reasons",
        type=int,
        metavar="N",
        help="reasons for each decline (default: 3 with reason texts or in a PMML scorecard)",
    )
    add_horizon(parser)
    parser.add_argument("--verify", type=Path, metavar="FILE", help="also verify the query on these rows")
    parser.add_argument("--verify-url", metavar="ADDRESS", help="verify the query in this database, read-only")
