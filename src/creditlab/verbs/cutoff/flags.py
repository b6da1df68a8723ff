"""The flags of `creditlab cutoff`."""

from argparse import ArgumentParser
from pathlib import Path

from ..common.flags import add_later_rows, add_model, add_name, add_output


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
    add_later_rows(parser, "applicants with outcomes (default: the search's cross-validation rows)")
    add_model(parser, "the champion, or else the best search")
    parser.add_argument("--against", metavar="LABEL", help="show the swap set against this model or benchmark")
    parser.add_argument("--approve", type=float, metavar="SHARE", help="study the cut-off that approves this share")
    add_output(parser, "write the table: .csv, .tsv, .parquet or .xlsx")
    parser.add_argument("--propose-grades", type=Path, metavar="FILE", help="write a master scale for promote --grades")
    parser.add_argument("--grade-count", type=int, metavar="N", help="of the proposed scale (default: 10)")
