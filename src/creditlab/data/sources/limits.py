"""Limits on the size of an input."""

from ...errors import UserError

MAX_BYTES = 2 * 2**30  # unpacked
MAX_LINE_BYTES = 2**23
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_LEVELS = 50_000
MAX_CLASSES = 100


def refuse_past(count: int, limit: int, what: str, fix: str) -> None:
    if count > limit:
        raise UserError(f"There are more than {limit:,} {what}, which is the limit. {fix}")


def check_bytes(count: int) -> None:
    refuse_past(count, MAX_BYTES, "bytes of data after unpacking", "Split the file, or keep fewer rows or columns.")


def check_line(length: int) -> None:
    refuse_past(
        length, MAX_LINE_BYTES, "bytes in one line", "Check that the file is a table, with a line for each row."
    )


def check_shape(rows: int = 0, columns: int = 0) -> None:
    refuse_past(rows, MAX_ROWS, "rows", "Split the file, or take a sample.")
    refuse_past(columns, MAX_COLUMNS, "columns", "Keep fewer columns.")
