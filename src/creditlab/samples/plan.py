"""A recipe matched to its tables: every name is found, and every formula is built, before any table is read whole."""

from dataclasses import dataclass
from typing import Any

from ..config import DataConfig
from ..data.formulas.trees import Type, Typed, build_tree, names_in
from ..data.schema.column_names import names_a_customer
from ..data.schema.times import Duration
from ..errors import UserError, unknown
from ..scoring.columns import find_column
from ..scoring.formulas import Tree
from .recipe import History, Join, KeyPairs, Outcome, Recipe
from .tables import RecipeTable

OUTCOME = "outcome"
AS_OF = "cl_as_of"  # the time of the decision, in a history's formulas


@dataclass(frozen=True)
class Link:
    """A table, and the key that ties its rows to the sample's."""

    table: RecipeTable
    key: KeyPairs


@dataclass(frozen=True)
class HistoryPlan(Link):
    known_at: str
    within: Duration | None
    features: dict[str, Tree]

    @property
    def other_dates(self) -> list[str]:
        """The dates besides `known_at` that the features use."""
        return [name for name, reader in self.table.readers.items() if reader.date_format and name != self.known_at]

    @property
    def months_of_a_row(self) -> int:
        """The months that one row covers if `known_at` names only a month or a quarter, and otherwise 0."""
        form = self.table.readers[self.known_at].date_format
        return 0 if form is None or "DD" in form.pattern else 3 if form.words == "quarters" else 1


@dataclass(frozen=True)
class OutcomePlan(Link):
    period: str
    horizon: Duration
    texts: dict[str, str]  # the formulas as they are written
    trees: dict[str, Tree]


class SamplePlan:
    """The tables of a recipe, and the sample's columns.

    Args:
        recipe: The recipe.
        features: Whether the history is needed.
        labels: Whether outcomes are needed. Snapshots need their table either way.
    """

    def __init__(self, recipe: Recipe, *, features: bool = True, labels: bool = True) -> None:
        self.recipe = recipe
        self.labels = labels and recipe.outcome is not None
        self.tables: list[RecipeTable] = []
        self.owners: dict[str, RecipeTable] = {}  # of the columns that are copied into the sample, in their order
        is_panel = bool(recipe.observe_every)
        self.base = self._open(
            recipe.source, [recipe.as_of, *filter(None, [recipe.id])], words_are_missing=not is_panel
        )
        self.as_of = self.base.date_column(recipe.as_of, "period" if is_panel else "as_of", keeps_time=not is_panel)
        self._copy(self.base, self.base.columns)
        self.columns = list(self.owners)
        self.joins = list(map(self._join, recipe.joins))
        self.histories = list(map(self._history, recipe.histories if features else ()))
        self.outcome = self._outcome(recipe.outcome) if recipe.outcome and (labels or is_panel) else None
        self.row_key = [self.base.key(recipe.id)] if recipe.id else [*self.loan_key, self.as_of]
        self.group = self._own_column(recipe.group) if recipe.group else self._customer()
        if self.labels:
            self._add_column(OUTCOME, "The recipe's outcome", "Rename that column, or remove outcome from the recipe.")

    @property
    def loan_key(self) -> list[str]:
        return [ours for ours, _ in self.outcome.key] if self.outcome else []

    def data_keys(self) -> dict[str, Any]:
        """Return the `data.` keys that a search of the sample should have."""
        keys: dict[str, Any] = {"target": OUTCOME, "positive": ["bad"], "negative": ["good"]} if self.labels else {}
        keys |= {"id": self.row_key[0] if self.recipe.id else None, "group": self.group, "time": self.as_of}
        if self.recipe.observe_every and self.outcome:
            keys["time_gap"] = self.outcome.horizon.setting
        elif self.group:
            keys["time_gap"] = "0"  # each application has an outcome of its own, so no two windows share a default
        keys["day_first"] = self.recipe.source.day_first
        return {key: value for key, value in keys.items() if value is not None}

    def _open(self, source: DataConfig, wanted: list[str], words_are_missing: bool = True) -> RecipeTable:
        self.tables.append(RecipeTable(source, wanted, f"cl_table_{len(self.tables)}", words_are_missing))
        return self.tables[-1]

    def _copy(self, table: RecipeTable, names: list[str]) -> None:
        for name in names:
            if find_column(name, self.owners) is not None:
                raise UserError(
                    f"{table.name} has '{name}', which the sample has already. Rename it, or list the columns to "
                    "take in that join's 'columns'."
                )
            self.owners[name] = table
        table.copied = names

    def _add_column(self, name: str, what: str, fix: str) -> None:
        if find_column(name, self.columns) is not None:
            raise UserError(f"{what} would be the column '{name}', which the sample has already. {fix}")
        self.columns.append(name)

    def _own_column(self, given: str) -> str:
        if (name := find_column(given, self.owners)) is None:
            raise unknown(f"column of {self.base.name} or its joins", given, self.owners)
        return str(name)

    def _key(self, table: RecipeTable, key: KeyPairs) -> KeyPairs:
        ours = [self._own_column(name) for name, _ in key]
        return [(self.owners[own].key(own), table.key(name)) for own, (_, name) in zip(ours, key, strict=True)]

    def _join(self, join: Join) -> Link:
        table = self._open(join.source, [theirs for _, theirs in join.key])
        key = self._key(table, join.key)
        self._copy(table, [name for name in map(table.column, join.columns or table.columns) if name not in table.keys])
        self.columns += table.copied
        return Link(table, key)

    def _history(self, history: History) -> HistoryPlan:
        table = self._open(history.source, [history.known_at, *(theirs for _, theirs in history.key)])

        def lookup(given: str, assumed: Type) -> Typed:
            is_as_of = find_column(given, table.columns) is None and find_column(given, ["as_of", self.as_of])
            return Typed(["column", AS_OF], "date") if is_as_of else table.lookup(given, assumed)

        key, known_at = self._key(table, history.key), table.date_column(history.known_at, "known_at")
        features = {}
        for name, text in history.features.items():
            self._add_column(name, f"The feature {name}", "Give it another name.")
            features[name] = build_tree(f"The feature {name}", text, lookup, summarises=True, unsummarised=[AS_OF]).tree
        return HistoryPlan(table, key, known_at, history.within, features)

    def _outcome(self, outcome: Outcome) -> OutcomePlan:
        wanted = [outcome.period, *(theirs for _, theirs in outcome.key), *names_in(outcome.formulas["bad"])]
        table = self.base if self.recipe.observe_every else self._open(outcome.source, wanted, words_are_missing=False)
        key, period = self._key(table, outcome.key), table.date_column(outcome.period, "period", keeps_time=False)
        trees = {
            name: build_tree(
                f"The outcome's {name}", text, table.lookup, "number" if name == "state" else "condition"
            ).tree
            for name, text in outcome.formulas.items()
        }
        return OutcomePlan(table, key, period, outcome.horizon, outcome.formulas, trees)

    def _customer(self) -> str | None:
        """Return the key that is named as a customer's, or else a panel's loan. A branch's key would be no customer."""
        keys = [link.key[0][0] for link in (*self.histories, *self.joins) if len(link.key) == 1]
        customers = [name for name in keys if names_a_customer(name) and name not in (*self.row_key, *self.loan_key)]
        loans = self.loan_key if self.recipe.observe_every and len(self.loan_key) == 1 else []
        return next(iter([*customers, *loans]), None)
