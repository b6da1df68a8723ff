"""The flags of `creditlab serve`."""

from argparse import ArgumentParser
from pathlib import Path

from ..common.flags import add_address, add_name


def add_flags(parser: ArgumentParser) -> None:
    parser.epilog = "With CREDITLAB_TOKEN set, requests need the header 'Authorization: Bearer TOKEN'."
    add_name(parser)
    add_address(parser, 5001)
    parser.add_argument("--version", type=int, metavar="N", help="serve this version instead of following the champion")
    parser.add_argument(
        "--workers", type=int, default=1, metavar="N", help="the number of processes (default: %(default)s)"
    )
    parser.add_argument("--log", type=Path, metavar="FILE", help="append each decision to this .jsonl file")
    parser.add_argument(
        "--max-body-mb", type=int, default=16, metavar="N", help="refuse larger requests (default: %(default)s)"
    )
    parser.add_argument("--shadow", action="store_true", help="also score with the challenger, for the log only")
