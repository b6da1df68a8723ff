"""What every verb returns: a result that describes itself in blocks."""

from collections.abc import Iterable
from typing import Any, ClassVar

import pandas as pd

from .blocks import Block
from .json_form import describe, json_value
from .text import to_text


class Result:
    """The base of every verb's result. A subclass lists its `FIELDS` and writes `blocks`.

    A dataclass that derives from it needs `repr=False`, so that it keeps the text form.
    """

    FIELDS: ClassVar[tuple[str, ...]] = ()  # the documented attributes that JSON gives

    def blocks(self) -> Iterable[Block]:
        """Describe the result for people."""
        raise NotImplementedError

    def raise_if_failed(self) -> None:
        """Raise `Refused` where the command exits with status 3."""

    def as_text(self, details: bool = False) -> str:
        """Return what the command prints.

        Args:
            details: Whether to include what the command shows only with `--details`.
        """
        return to_text(self.blocks(), details)

    def as_json(self) -> dict[str, Any]:
        """Return `result`, `answer`, `warnings` and `next`, as the command prints them with `--json`."""
        return {"result": {name: json_value(getattr(self, name)) for name in self.FIELDS}} | describe(self.blocks())

    def __repr__(self) -> str:
        return self.as_text()

    def _repr_html_(self) -> str:
        from .html.page import render_fragment  # commands need no template engine

        return render_fragment(self.blocks())


class FrameResult(Result, pd.DataFrame):
    """A result that is also a data frame. Any frame that is made from it is a plain one.

    pandas needs a subclass to name its other attributes in `_metadata`.
    """

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self)
