"""Making a recipe's table a table of DuckDB, in which numbers and dates have their types.

Our own readers define how a file is read. DuckDB's are many times faster, so they read a plain CSV or Parquet file, and
hand it back at the first value that is not plain.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from ..data.files.parquet import parquet_parts
from ..errors import UserError
from ..export.tables.cell_text import as_texts
from ..export.tables.parquet import write_parquet
from ..scoring.dates import ISO
from ..scoring.derived import FormulaInput
from ..scoring.formulas import day_count
from ..scoring.values import is_percent, level_key, read_number
from .database import INTEGER_TYPES, Database, is_among, literal, quoted
from .tables import RecipeTable, seconds_of_day

_COMPARED_ROWS = 1_000
_NUMBER_TYPE = re.compile(r"BOOLEAN|DOUBLE|DECIMAL.*|U?(TINY|SMALL|BIG)?INT(EGER)?")
_DATE_TYPE = re.compile(r"DATE|TIMESTAMP(_[A-Z]+)?")
_PLAIN_DATE = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d:[\d.]+)?"


class _NotPlain(Exception):
    """DuckDB might read the table differently from our own readers."""


def load(database: Database, table: RecipeTable) -> None:
    """Create `table.alias`, with the columns that the recipe uses."""
    try:
        _load_plain(database, table)
    except (_NotPlain, duckdb.InvalidInputException, duckdb.ConversionException, duckdb.BinderException):
        _load_chunks(database, table)
    table.close()


def _needed(table: RecipeTable) -> list[str]:
    return list(dict.fromkeys([*table.copied, *table.keys, *table.readers]))


def _with_keys(table: RecipeTable, values: dict[str, str], source: str) -> str:
    """Select the columns, and each key once more for matching. DuckDB joins well only on plain columns."""
    rows = f"SELECT {', '.join(f'{value} AS {quoted(name)}' for name, value in values.items())} FROM {source}"
    columns = list(map(quoted, values))
    for name in table.keys:
        # A word for missing matches nothing if the sample's side has none, so the long tables are spared that test.
        key = f"cl_known(cl_key({quoted(name)}))" if table.copied else f"cl_key({quoted(name)})"
        is_integer = f"TYPEOF({quoted(name)}) IN {INTEGER_TYPES}"
        columns.append(
            f"CASE WHEN {is_integer} THEN CAST({quoted(name)} AS VARCHAR) ELSE {key} END AS {table.matched_key(name)}"
        )
    return f"SELECT {', '.join(columns)} FROM ({rows})"


def _sql_type(table: RecipeTable, name: str) -> str:
    by_value_type = {"number": "DOUBLE", "text": "VARCHAR", "date": "TIMESTAMP" if name in table.times else "DATE"}
    return by_value_type[table.readers[name].value_type]


def _load_chunks(database: Database, table: RecipeTable) -> None:
    file = database.folder / f"{table.alias}.parquet"
    with table.naming_errors():
        write_parquet(file, _converted_chunks(table))
    values = {
        name: f"CAST(c{j} AS {_sql_type(table, name)})" if name in table.readers else f"c{j}"
        for j, name in enumerate(_needed(table))
    }
    database.run(f"CREATE VIEW {table.alias} AS {_with_keys(table, values, f'READ_PARQUET({literal(file)})')}")


def _converted_chunks(table: RecipeTable) -> Iterator[pd.DataFrame]:
    earlier_rows = 0
    for chunk in table.chunks():
        cells = chunk.reset_index(drop=True)
        columns = [
            _read(table, cells[name], earlier_rows) if name in table.readers else _copied(table, cells[name])
            for name in _needed(table)
        ]
        yield pd.DataFrame({f"c{j}": column for j, column in enumerate(columns)})
        earlier_rows += len(chunk)


def _read(table: RecipeTable, cells: pd.Series, earlier_rows: int) -> pd.Series:
    """Read a column that the recipe works with. An unreadable value is refused, since a blank could hide a default."""
    reader = table.readers[str(cells.name)]
    values, unreadable = reader.read(cells)
    if unreadable.any():
        row = int(unreadable.argmax())
        needed = reader.date_format.in_words if reader.date_format else "numbers"
        raise UserError(
            f"'{reader.name}' holds {needed}, but has '{cells.iloc[row]}' in data row {earlier_rows + row + 1:,}. "
            "Fix that value, list it in data.missing, or read the column as text with data.nominal."
        )
    if not reader.date_format:
        return pd.Series(values, dtype="str" if reader.nominal else float)
    seconds = 86_400 * day_count(values) + (seconds_of_day(cells) if reader.name in table.times else 0)
    moments = np.rint(np.nan_to_num(seconds) * 1e6).astype(np.int64).astype("M8[us]")
    return pd.Series(moments).where(~np.isnan(values))


def _copied(table: RecipeTable, cells: pd.Series) -> pd.Series:
    """Return a column as it is, but with the recipe's missing codes blank and with decimal points."""
    name = str(cells.name)
    missing, has_comma = table.own_missing(name), table.marks.get(name) == "," and name not in table.keys
    if missing or has_comma:
        positions, distinct = pd.factorize(cells)
        values = [None if level_key(one) in missing else _with_point(one) if has_comma else one for one in distinct]
        cells = pd.Series(np.array([*values, None], dtype=object)[positions])
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return as_texts(cells)
    return cells.mask(cells == "") if isinstance(cells.dtype, pd.StringDtype) else cells


def _with_point(value: object) -> object:
    if not isinstance(value, str) or value.isdigit() or np.isnan(number := read_number(value, ",")):
        return value
    return f"{number:.15g}{'%' * is_percent(value)}"


def _load_plain(database: Database, table: RecipeTable) -> None:
    path = table.source.path
    if not path or re.search(r"[*?\[]", path):  # DuckDB takes these for a pattern
        raise _NotPlain
    parts = parquet_parts(Path(path))
    source = _parquet(database, table, parts) if parts else _delimited(database, table, Path(path))
    types = database.types(source)
    values = {name: _plain_value(table, name, types[name]) for name in _needed(table)}
    if not parts or any(
        types[name] == "VARCHAR" for name in (*table.readers, *table.keys) if values[name] != quoted(name)
    ):
        # Reading text can fail, which must happen here, and it is too slow to repeat.
        columns = ", ".join(f"{value} AS {quoted(name)}" for name, value in values.items())
        database.run(f"CREATE TABLE {table.alias}_read AS SELECT {columns} FROM {source}")
        source, values = f"{table.alias}_read", {name: quoted(name) for name in values}
    database.run(f"CREATE VIEW {table.alias} AS {_with_keys(table, values, source)}")


def _parquet(database: Database, table: RecipeTable, parts: list[Path]) -> str:
    files = ", ".join(literal(part.absolute()) for part in parts)
    is_folder = Path(str(table.source.path)).is_dir()
    options = f"union_by_name = true, hive_partitioning = {is_folder}, hive_types_autocast = false"
    source = f"READ_PARQUET([{files}], {options})"
    if not set(_needed(table)) <= set(database.types(source)):
        raise _NotPlain
    return source


def _delimited(database: Database, table: RecipeTable, path: Path) -> str:
    """Return DuckDB's reading of a text file, if its first rows are exactly those that our own reader found."""
    separator = table.request.separator
    if separator in (None, " ") or table.request.notes or table.source.encoding or not path.is_file():
        raise _NotPlain
    columns = ", ".join(f"{literal(name)}: 'VARCHAR'" for name in table.columns)
    options = f"delim = {literal(separator)}, quote = '\"', escape = '\"', header = true, columns = {{{columns}}}"
    source = f"READ_CSV({literal(path.absolute())}, auto_detect = false, hive_partitioning = false, {options})"
    database.run("SET preserve_insertion_order = true")
    try:
        theirs = database.frame(f"SELECT * FROM {source} LIMIT {_COMPARED_ROWS}").fillna("")
    finally:
        database.run("SET preserve_insertion_order = false")
    if theirs.to_numpy().tolist() != table.head.head(_COMPARED_ROWS).to_numpy().tolist():
        raise _NotPlain
    # An empty row, a repeated header, or a space before a quote needs our own reader, and shows in any one column.
    first = _needed(table)[0]
    cell = quoted(first)
    is_odd = f"{cell} IS NULL OR {cell} = {literal(first)} OR STARTS_WITH({cell}, ' ')"
    return f"(SELECT * REPLACE (CASE WHEN {is_odd} THEN ERROR('not plain') ELSE {cell} END AS {cell}) FROM {source})"


def _plain_value(table: RecipeTable, name: str, column_type: str) -> str:
    """Return SQL that reads a column as `_read` or `_copied` does, or that raises an error."""
    cell, reader = quoted(name), table.readers.get(name)
    if table.own_missing(name) or "," in (table.marks.get(name), reader and not reader.nominal and reader.decimal):
        raise _NotPlain
    if reader is None:
        is_numbered = name in table.keys and column_type == "VARCHAR" and _are_integers(table.head[name])
        integer = f"CAST({cell} AS BIGINT)"  # it takes half the memory, and joins faster
        return (
            f"CASE WHEN CAST({integer} AS VARCHAR) <> {cell} THEN ERROR('not plain') ELSE {integer} END"
            if is_numbered
            else cell
        )
    wanted = _sql_type(table, name)
    if column_type == "VARCHAR":
        return _from_text(table, reader, wanted)
    if not (_DATE_TYPE if reader.date_format else _NUMBER_TYPE).fullmatch(column_type) or wanted == "VARCHAR":
        raise _NotPlain
    value = f"CAST({cell} AS {wanted})"
    return f"CASE WHEN ISFINITE({cell}) THEN {value} END" if column_type == "DOUBLE" else value


def _are_integers(cells: pd.Series) -> bool:
    return bool(cells.astype("str").str.fullmatch("[1-9][0-9]{0,17}").all())


def _from_text(table: RecipeTable, reader: FormulaInput, wanted: str) -> str:
    cell = quoted(reader.name)
    is_filled = "NOT " + is_among(f"LOWER(TRIM({cell}))", reader.missing)
    if wanted == "VARCHAR":
        return f"CASE WHEN {is_filled} THEN TRIM({cell}) END"
    value = f"TRY_CAST({cell} AS {wanted})"
    if reader.date_format and reader.date_format.pattern == "YYYY-MM" and not reader.date_format.words:
        value = f"TRY_CAST({cell} || '-01' AS {wanted})"
    elif reader.date_format:
        texts = table.head[reader.name].drop_duplicates().dropna().astype(str)
        if reader.date_format.pattern != ISO or not texts[texts.str.contains(r"\d")].str.fullmatch(_PLAIN_DATE).all():
            raise _NotPlain
    # DuckDB reads 31/01/24 as a day of the year 31.
    is_read = f"{value} >= DATE '1000-01-01' AND ISFINITE({value})" if reader.date_format else f"ISFINITE({value})"
    return f"CASE WHEN {is_read} THEN {value} WHEN {is_filled} THEN ERROR('not plain') END"
