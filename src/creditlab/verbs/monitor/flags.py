"""The flags of `creditlab monitor`."""

from argparse import ArgumentParser

from ..common.flags import READING_KEYS, add_config_dir, add_name, add_output, add_rows


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
    add_rows(
        parser,
        "new applicants, with outcomes if you have them; or data.url and data.query",
        f"limits, as in monitor.max_psi=0.2; {READING_KEYS}",
    )
    add_config_dir(parser)
    parser.add_argument(
        "--by", metavar="COLUMN[:month|:quarter]", help="also check each period, or each value of this column"
    )
    add_output(parser, "write a page (.html)")
