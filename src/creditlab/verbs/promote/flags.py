"""The flags of `creditlab promote`."""

from argparse import ArgumentParser

from ..common.flags import (
    add_config_dir,
    add_force,
    add_model,
    add_name,
    add_propose,
    add_ranking,
    add_reason,
    add_run,
    add_settings,
)


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
    add_settings(parser, "limits, as in gates.max_calibration_error=0.05")
    add_config_dir(parser)
    add_model(parser, "the best search")
    add_run(parser)
    add_ranking(parser)
    parser.add_argument("--threshold", type=float, metavar="P", help="approve probabilities of default under this")
    parser.add_argument("--approve", type=float, metavar="SHARE", help="approve this share of applicants, such as 0.8")
    parser.add_argument("--points", type=int, metavar="N", help="for a scorecard: approve these points or more")
    parser.add_argument("--grades", metavar="FILE", help="a master scale, with the columns grade and upper; or none")
    parser.add_argument("--reason-texts", metavar="FILE", help="with the columns column, code and text; or none")
    parser.add_argument("--rules", metavar="FILE", help="a YAML list of rules that decline or refer; or none")
    parser.add_argument("--refer-below", metavar="P", help="refer PDs from this up to the cut-off; or none")
    parser.add_argument("--refer-above", metavar="P", help="refer PDs from the cut-off up to this; or none")
    parser.add_argument("--flagged", choices=["refer", "approve"], help="for doubtful inputs; at first, refer")
    parser.add_argument("--dry-run", action="store_true", help="judge every gate, and change nothing")
    add_propose(parser)
    add_force(parser, "promote")
    add_reason(parser)
