"""Vintage curves, roll rates and cure rates from a recipe."""

from dataclasses import replace
from pathlib import Path

from ...errors import UserError
from ...export.pages import page_bytes
from ...samples.database import temporary_database
from ...samples.plan import SamplePlan
from ...samples.recipe import read_recipe
from ...samples.vintages import count_vintages
from ..common.destination import Destination
from .conclusions import judge_definition, judge_horizon
from .result import Vintages


def vintages(recipe: str | Path, output: str | Path | None = None) -> Vintages:
    """Show how a recipe's loans go bad over time, and which horizon and definition of bad that supports.

    Args:
        recipe: The recipe's YAML file, which needs an `outcome`.
        output: A file to write: a page (.html), a workbook (.xlsx) or a Word document (.docx).
    """
    read = read_recipe(recipe)
    if read.outcome is None:
        raise UserError("Vintages need a performance table. Add outcome to the recipe.")
    destination = None if output is None else Destination(output, (".html", ".xlsx", ".docx"), *read.files)
    with temporary_database() as database:
        counts = count_vintages(database, SamplePlan(read, features=False))
    horizon = judge_horizon(counts.loans, read.outcome.horizon)
    result = Vintages(counts, read.outcome, horizon, judge_definition(counts.cures, read.outcome))
    if destination is None:
        return result
    title = f"Vintages of {read.path.name}"
    blocks = result.page_blocks(title, every_month=destination.path.suffix.lower() == ".xlsx")
    destination.write(page_bytes(title, blocks, destination.path))
    return replace(result, path=destination.path)
