"""The expected loss of a book."""

from dataclasses import replace
from pathlib import Path

import pandas

from ...data.schema.roles import as_number
from ...errors import UserError
from ...export.pages import page_bytes
from ...invocation import option
from ...losses.scenarios import Scenario, read_scenarios
from ...tracking.runs.loss_runs import PAGE, log_expected_loss
from ...tracking.store.client import open_store
from ..common.arguments import Rows, Settings, frame_or_path
from ..common.destination import PAGE_FORMATS, TABLE_FORMATS, Destination
from ..common.row_source import RowSource, bad_input_as_user_error
from .calculation import BookCalculation
from .models import load_used_model, scenario_warnings
from .result import ExpectedLoss, Method


def expected_loss(
    rows: Rows | None = None,
    *,
    pd: str,
    lgd: str | float,
    exposure: str | float,
    age: str | float,
    term: str | float,
    rate: str | float,
    stage: str | int,
    amortise: bool = False,
    scenarios: Rows | None = None,
    segment: str | None = None,
    output: str | Path | None = None,
    page: str | Path | None = None,
    settings: Settings = None,
) -> ExpectedLoss:
    """Work out each loan's 12-month and lifetime PD and expected loss, total them, and log a run.

    Args:
        rows: The book, with one row for each loan, as a data frame or a file's path.
        pd: The name of a model of the time to default in months: its champion, or "NAME:VERSION".
        lgd: The name of a model of a fraction, in the same way, or one number for all loans.
        exposure: What is owed now. This and the next four are each a column, a number or a formula.
        age: The months since the loan began.
        term: The months that remain.
        rate: The effective yearly interest rate, by which losses are discounted.
        stage: 1 for 12 months of loss, 2 for the remaining term, or 3 for a loan in default. A formula may also
            use `pd_12` and `pd_lifetime`.
        amortise: Whether the exposure falls as an annuity's balance does. Otherwise it is level.
        scenarios: A table with `scenario`, `weight`, `period` and a column for each economic feature.
        segment: A column by which the book is also totalled.
        output: A file for each loan's figures, written a chunk at a time: .csv, .tsv, .parquet or .xlsx. Without
            one, they are in the result's `loans`.
        page: A file for the totals: .html, .docx or .xlsx.
        settings: The keys for reading the file, or `data.url` and `data.query` in its place.
    """
    source, paths = RowSource.from_arguments(rows, settings), frame_or_path(scenarios)
    inputs = source.path, paths if isinstance(paths, Path) else None
    table = None if output is None else Destination(output, TABLE_FORMATS, *inputs)
    report = None if page is None else Destination(page, PAGE_FORMATS, *inputs, output)
    columns = {"exposure": str(exposure), "age": str(age), "term": str(term), "rate": str(rate), "stage": str(stage)}
    fixed_lgd = as_number(str(lgd))
    if fixed_lgd is not None and not 0 <= fixed_lgd <= 1:
        raise UserError(f"{option('lgd')} must be from 0 to 1, such as 0.45 or 45%, but is {lgd}.")

    with open_store() as store, bad_input_as_user_error():
        of_pd = load_used_model(store, "pd", pd)
        of_lgd = load_used_model(store, "lgd", str(lgd)) if fixed_lgd is None else None
        economy, warnings = [Scenario()], list[str]()
        if paths is not None:
            features = [column.name for used in (of_pd, of_lgd) if used for column in used.model.inputs]
            economy = read_scenarios(paths, features, warnings)
            warnings += scenario_warnings(economy, of_pd, of_lgd)
        severity = of_lgd.model if of_lgd else float(fixed_lgd or 0)
        book = BookCalculation(source, of_pd.model, severity, economy, columns, amortise=amortise, segment=segment)
        loans = None
        if table:
            table.write_table(book.chunks())
        else:
            loans = pandas.concat(book.chunks(), ignore_index=not isinstance(rows, pandas.DataFrame))
        method = Method(source.name, of_pd, of_lgd or float(fixed_lgd or 0), columns, amortise, economy, segment)
        result = ExpectedLoss.from_calculation(book, method, [*source.notes, *warnings], loans)
        content = page_bytes(result.title, result.page_blocks(), PAGE)
        run_id = log_expected_loss(store, of_pd.name, method.parameters(), result.tables(), content)
    result = replace(result, run_id=run_id, path=table.path if table else None, page=report.path if report else None)
    if report:
        report.write(page_bytes(result.title, result.page_blocks(), report.path))
    return result
