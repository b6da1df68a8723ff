"""Choosing the decimal mark with which a request's texts are read."""

import re

from ..data.later.mismatches import refuse_doubtful_marks
from ..errors import UserError
from ..scoring import StoredModel
from ..scoring.columns import find_column
from ..scoring.records import frame_of_records
from ..scoring.values import read_number
from .bodies import Record, RequestBody
from .follower import ServedVersion

_THREE_DIGITS = re.compile(r"\d\D\d{3}(?!\d)")


def model_for(served: ServedVersion, body: RequestBody, stated: str | None) -> StoredModel:
    """Return the model that reads the body's numbers. As in `predict`, a doubtful mark is refused unless `stated`."""
    if stated:
        return served.by_decimal[stated]
    model, rows = served.model, body.rows
    if isinstance(rows, list):
        if not _may_be_read_two_ways(rows):
            return model  # which spares one record the cost of a frame
        rows = frame_of_records(rows, [column.name for column in model.inputs])
    elif any(find_column(column.name, rows.columns) is None for column in model.inputs):
        return model  # whose scoring names the lacking column
    try:
        refuse_doubtful_marks(model, rows)
    except UserError:
        if not body.comma_separated:
            raise
        # A comma-separated body has decimal points, unless its own values say otherwise.
        model = served.by_decimal["."]
        refuse_doubtful_marks(model, rows)
    return model


def _may_be_read_two_ways(records: list[Record]) -> bool:
    texts = [value for record in records for value in record.values() if type(value) is str]
    if not _THREE_DIGITS.search("  ".join(texts)):
        return False
    marked = filter(_THREE_DIGITS.search, texts)
    return any(abs(read_number(text, ".") - read_number(text, ",")) > 0 for text in marked)
