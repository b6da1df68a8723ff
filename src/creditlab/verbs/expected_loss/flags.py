"""The flags of `creditlab expected-loss`."""

from argparse import ArgumentParser
from pathlib import Path

from ..common.flags import add_output, add_rows


def add_flags(parser: ArgumentParser) -> None:
    add_rows(parser, "the book, with one row for each loan")
    add_output(parser, "each loan's figures: .csv, .tsv, .parquet or .xlsx", required=True)
    parser.add_argument(
        "--pd", required=True, metavar="NAME", help="the champion of a time to default, or NAME:VERSION"
    )
    parser.add_argument(
        "--lgd", required=True, metavar="NAME", help="the champion of a fraction, or a number such as 0.45"
    )
    for name, about in (
        ("exposure", "what is owed now"),
        ("age", "the months since the loan began"),
        ("term", "the months that remain"),
        ("rate", "the effective yearly interest rate, which discounts"),
        ("stage", "1, 2 or 3"),
    ):
        parser.add_argument(f"--{name}", required=True, metavar="COLUMN", help=f"{about}: a column, number or formula")
    parser.add_argument("--amortise", action="store_true", help="the exposure falls as an annuity's (default: level)")
    parser.add_argument("--scenarios", type=Path, metavar="FILE", help="weighted paths of economic features")
    parser.add_argument("--segment", metavar="COLUMN", help="also total the book by this column")
    parser.add_argument("--page", type=Path, metavar="FILE", help="write the totals as .html, .docx or .xlsx")
