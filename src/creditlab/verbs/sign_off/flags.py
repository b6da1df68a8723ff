"""The flags of `creditlab sign-off`."""

from argparse import ArgumentParser

from ..common.flags import add_force, add_name


def add_flags(parser: ArgumentParser) -> None:
    parser.epilog = "This records a process. It is not access control: a user is known only by the login name."
    add_name(parser)
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why, for the history")
    parser.add_argument("--refuse", action="store_true", help="record a refusal, and keep the champion")
    add_force(parser, "sign off")
