"""The check for numeric features that are probably codes."""

import re
from collections.abc import Iterator

import numpy as np

from ..dataset import Dataset
from .finding import WARNING, Finding

_CODE_NAME = re.compile(
    r"(?i)(?:^|[^a-z])(?:branch|code|cd|id)$|[a-z](?-i:Code)$"
    # These are often cut short, as in zip3 and postcode_prefix.
    r"|(?:^|[^a-z]|(?-i:(?<=[a-z])(?=[A-Z])))(?:zip|post(?=[\W_]?code)|postal|plz|cep|sic|naics|nace|mcc)"
    r"(?:[\W_]*(?:\d|code|prefix|first|digits?))*$"
)


def code_as_number(dataset: Dataset) -> Iterator[Finding]:
    """Find features of whole numbers whose name, such as `postcode` or `branch`, suggests that they are codes."""
    for column, values in zip(dataset.train.columns, dataset.train.coded.T, strict=True):
        if column.nominal or column.name in dataset.table.data.numeric or not _CODE_NAME.search(column.name):
            continue
        distinct = np.unique(values[~np.isnan(values)])
        if len(distinct) > 2 and (distinct == np.rint(distinct)).all():
            message = (
                f"'{column.name}' is used as a number, but its name suggests a code. "
                "Add it to data.nominal if its order means nothing, and otherwise to data.numeric."
            )
            yield Finding(WARNING, column.name, message)
