"""How new rows are read for a model, whether they come from a file, a query, a data frame or a request."""

from dataclasses import dataclass, field, replace

from ...config.rules import require
from ...errors import require_choice
from ...scoring import StoredModel
from ..files import Request


@dataclass(frozen=True)
class ReadingKeys:
    """The `data.` keys that new rows may be given. For one that is left out, the model's own counts."""

    url: str | None = field(default=None, repr=False)
    query: str | None = None
    header: bool | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.decimal is not None:
            require_choice("data.decimal", self.decimal, ".,")
        require(isinstance(self.header, bool | None), "data.header", self.header, "true or false")


def request_for(model: StoredModel, keys: ReadingKeys, notes: list[str]) -> Request:
    """Return what a reader needs to find the model's columns. It adds to `notes` what it skips, renames or guesses."""
    trained = model.reading
    return Request(
        wanted=[column.name for column in model.known_inputs],
        header=trained.get("header") if keys.header is None else keys.header,
        sheet=keys.sheet,
        usual_sheet=trained.get("sheet"),
        separator=keys.separator,
        usual_separator=trained.get("separator"),
        encoding=keys.encoding,
        usual_encoding=trained.get("encoding"),
        scoring=True,
        needed=[column.name for column in model.inputs],
        levels={column.name: column.levels for column in model.known_inputs if column.nominal},
        notes=notes,
    )


def with_decimal(model: StoredModel, mark: str) -> StoredModel:
    """Return a model that reads a number such as 1,234 with this decimal mark, whichever its training file had."""
    decisions = model.policy.decisions
    rules = [replace(rule, condition=rule.condition.with_decimal(mark)) for rule in decisions.rules]
    policy = replace(model.policy, decisions=replace(decisions, rules=rules))
    return replace(model, columns=[column.with_decimal(mark) for column in model.columns], policy=policy)
