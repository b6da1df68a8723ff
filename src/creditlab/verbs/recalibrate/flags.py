"""The flags of `creditlab recalibrate`."""

from argparse import ArgumentParser

from ..common.flags import add_config_dir, add_force, add_later_rows, add_name, add_propose, add_reason


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
    add_later_rows(
        parser, "applicants with recent outcomes; leave it out for --rate", "limits, as in gates.max_odds_shift=4; "
    )
    add_config_dir(parser)
    parser.add_argument("--rate", type=float, metavar="R", help="the default rate to adjust to, such as 0.04")
    parser.add_argument("--slope", action="store_true", help="also fit the slope of the log-odds to the outcomes")
    add_propose(parser)
    add_force(parser, "recalibrate")
    add_reason(parser)
