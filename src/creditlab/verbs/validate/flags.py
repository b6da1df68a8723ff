"""The flags of `creditlab validate`."""

from argparse import ArgumentParser

from ..common.flags import READING_KEYS, add_output, add_rows


def add_flags(parser: ArgumentParser) -> None:
    add_rows(
        parser, "scored rows with outcomes", f"data.positive, data.weight, data.protected, data.mature, {READING_KEYS}"
    )
    parser.add_argument(
        "--outcome", required=True, metavar="COLUMN", help="whether the loan defaulted, or its true fraction"
    )
    parser.add_argument(
        "--pd", action="append", default=[], metavar="COLUMN", help="a PD; repeat it to compare several"
    )
    parser.add_argument("--score", action="append", default=[], metavar="COLUMN", help="a score that is no PD")
    parser.add_argument(
        "--fraction", action="append", default=[], metavar="COLUMN", help="a predicted fraction, such as an LGD"
    )
    parser.add_argument("--safe", choices=["high", "low"], help="which end of --score is safe")
    parser.add_argument("--grade", metavar="COLUMN", help="the rating grade")
    parser.add_argument("--id", metavar="COLUMN", help="the customer, to follow grades from period to period")
    parser.add_argument("--by", metavar="COLUMN[:month|:quarter]", help="also test each period")
    parser.add_argument("--segment", metavar="COLUMN", help="also test each segment")
    parser.add_argument("--initial-auc", type=float, metavar="AUC", help="the first score's AUC when it was developed")
    add_output(parser, "write a page (.html), a Word document (.docx) or a workbook (.xlsx)")
