"""The flags of `creditlab monitor`."""

from argparse import ArgumentParser

from ..common.flags import add_config_dir, add_later_rows, add_model, add_name, add_output, add_version


def add_flags(parser: ArgumentParser) -> None:
    add_name(parser)
    add_later_rows(
        parser,
        "new applicants, with outcomes if you have them; or data.url and data.query",
        "limits, as in monitor.max_psi=0.2; ",
    )
    add_model(parser, "the champion")
    add_version(parser)
    add_config_dir(parser)
    add_output(parser, "write a page (.html), or a workbook of its tables (.xlsx)")
