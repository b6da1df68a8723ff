"""Choosing the decimal mark with which a request's texts are read."""

import re

from ..data.later.mismatches import refuse_doubtful_marks
from ..errors import UserError
from ..scoring import StoredModel
from ..scoring.records import frame_of_records
from ..scoring.values import read_number
from .bodies import RequestBody
from .follower import ServedVersion

_THREE_DIGITS = re.compile(r"\d\D\d{3}(?!\d)")


def model_for(served: ServedVersion, body: RequestBody, stated: str | None) -> StoredModel:
    """Return the model that reads the body's numbers. As in `predict`, a doubtful mark is refused unless `stated`."""
    if stated:
        return served.by_decimal[stated]
    model, rows = served.model, body.rows
    if isinstance(rows, list):
        if not any(_has_two_readings(value) for record in rows for value in record.values() if type(value) is str):
            return model  # which spares one record the cost of a frame
        rows = frame_of_records(rows, [column.name for column in model.inputs])
    else:
        model.inspect(rows[:0])  # names a lacking column
    try:
        refuse_doubtful_marks(model, rows)
    except UserError:
        if not body.comma_separated:
            raise
        # A comma-separated body has decimal points, unless its own values say otherwise.
        model = served.by_decimal["."]
        refuse_doubtful_marks(model, rows)
    return model


def _has_two_readings(text: str) -> bool:
    return bool(_THREE_DIGITS.search(text)) and abs(read_number(text, ".") - read_number(text, ",")) > 0
