"""The flags of `creditlab diff`."""

from argparse import ArgumentParser

from ..common.flags import add_later_rows, add_name, add_output


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
    parser.add_argument("before", metavar="A", help="champion, challenger, a version's number, or a search's label")
    parser.add_argument("after", metavar="B", help="the same, for the model that would replace it")
    add_later_rows(parser, "applicants to compare them on, or a decision log (default: a stored test set)")
    add_output(parser, "write a page (.html), a Word document (.docx) or a workbook (.xlsx)")
