"""creditlab ui"""

from argparse import Namespace

from ..verbs.ui.function import open_ui


def main(arguments: Namespace) -> None:
    open_ui(arguments.name, arguments.host, arguments.port)
