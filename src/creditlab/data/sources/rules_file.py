"""Reading a lender's policy rules, and matching them to the columns of a search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

import yaml

from ...config.yaml_text import load_yaml
from ...errors import UserError, require_choice, unknown
from ...invocation import option
from ...scoring import StoredModel
from ...scoring.columns import Column, find_column
from ...scoring.decisions import Rule
from ...scoring.derived import DerivedColumn, FormulaInput
from ...scoring.formulas import columns_in
from ..checks.protected import is_never_allowed
from ..formulas.inputs import as_type, with_compared_texts
from ..formulas.trees import Type, Typed, build_tree
from ..schema.column_stats import USUAL_MISSING
from .policy_tables import NONE

RulesSource: TypeAlias = Path | str | Sequence[Mapping[str, Any]]
MOST_RULES = 100
_KEYS = ("when", "then", "reason", "code", "new_columns")
_MAX_BYTES = 2**20


@dataclass(frozen=True)
class WrittenRule:
    """A rule as the user wrote it."""

    when: str
    then: Literal["decline", "refer"]
    reason: str
    code: str
    new_columns: list[str]  # those that the search's table did not have


def read_rules(source: RulesSource) -> list[WrittenRule]:
    """Read a YAML file of rules, or a list of mappings. The word none is no rules."""
    if source == NONE:
        return []
    entries = _load(Path(source).expanduser()) if isinstance(source, str | Path) else list(source)
    if not isinstance(entries, list) or not 0 < len(entries) <= MOST_RULES:
        raise UserError(
            f"{option('rules')} needs a list of 1 to {MOST_RULES} rules, each of which starts with '- when:'."
        )
    return [_written(entry, f"Rule {number}") for number, entry in enumerate(entries, start=1)]


def _load(path: Path) -> Any:
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise UserError(f"'{path}' has over 1 MiB, so it is no list of rules. Name the YAML file.")
        return load_yaml(path.read_bytes(), _KEYS, unique_keys=True)
    except OSError as error:
        raise UserError(f"The rules '{path}' cannot be read: {error.strerror}. Check the path.") from None
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        raise UserError(f"'{path}' is not valid YAML: {cause}. Put quotes around a text that has a colon.") from None


def _written(entry: Any, name: str) -> WrittenRule:
    if not isinstance(entry, Mapping):
        raise UserError(f"{name} needs the keys when, then and reason.")
    for key in entry:
        require_choice(f"key in {name.lower()}", key, _KEYS)
    for key in ("when", "then", "reason"):
        if not isinstance(entry.get(key), str) or not entry[key].strip():
            raise UserError(f"{name} needs '{key}', with one text. Add it.")
    require_choice(f"'then' in {name.lower()}", entry["then"], ["decline", "refer"])
    new = entry.get("new_columns") or []
    code = "" if entry.get("code") is None else str(entry["code"])
    when, reason = entry["when"].strip(), entry["reason"].strip()
    return WrittenRule(
        when, entry["then"], reason, code, [str(one) for one in (new if isinstance(new, list) else [new])]
    )


def match_rules(
    written: Sequence[WrittenRule], model: StoredModel, kinds: Mapping[str, str], readers: Mapping[str, Column]
) -> list[Rule]:
    """Build rules that read each column as the search did.

    `kinds` has the kind of every column of its table, and `readers` those of its benchmarks and protected columns.
    """
    columns = _SearchColumns(model, kinds, readers, [name for rule in written for name in rule.new_columns])
    trees = [
        build_tree(f"Rule {n}", rule.when, columns.lookup, "condition").tree for n, rule in enumerate(written, start=1)
    ]
    rules = []
    for number, (rule, tree) in enumerate(zip(written, trees, strict=True), start=1):
        sources = [
            with_compared_texts(columns.inputs[name], trees, columns.spellings(name)) for name in columns_in(tree)
        ]
        if not sources:
            raise UserError(f'Rule {number} ({rule.when}) uses no column. Put a name with spaces in "double quotes".')
        condition = DerivedColumn(f"rule {number}", nominal=False, formula=rule.when, tree=tree, sources=sources)
        rules.append(Rule(condition, rule.then, rule.reason, rule.code))
    return rules


class _SearchColumns:
    def __init__(
        self, model: StoredModel, kinds: Mapping[str, str], readers: Mapping[str, Column], new: Sequence[str]
    ) -> None:
        self._model = model
        self._kinds = dict.fromkeys(new, "new") | dict(kinds)
        self._known = dict(readers) | {column.name: column for column in model.known_inputs}
        self._derived = {one.name: one for one in model.columns if isinstance(one, DerivedColumn)}
        self.inputs: dict[str, FormulaInput] = {one.name: one for own in self._derived.values() for one in own.sources}

    def spellings(self, name: str) -> list[str]:
        known = self._known.get(name)
        return [*known.levels, *known.spellings] if known else []

    def lookup(self, given: str, assumed: Type) -> Typed:
        if (found := find_column(given, self._kinds)) is None:
            raise UserError(f"{unknown('column', given, self._kinds)} List one that the search lacked in new_columns.")
        name = str(found)
        if name in self._derived:
            return Typed(self._derived[name].tree, "text" if self._derived[name].gives_text else "number")
        kind, known = self._kinds[name], self._known.get(name)
        if kind in ("target", "event time", "weight"):
            raise UserError(f"'{name}' is the {kind}, which is not known at the decision. Remove it.")
        if is_never_allowed(name) or (kind == "protected" and known and known.nominal):
            raise UserError(f"'{name}' is a protected attribute. Remove it.")
        if name not in self.inputs:
            value_type: Type = "date" if kind == "date" else assumed
            if known is None and value_type == "any":
                return Typed(["column", name], "any")
            unknown_reader = FormulaInput(name, nominal=True, missing=list(USUAL_MISSING))
            self.inputs[name] = self._as_input(known) if known else as_type(unknown_reader, value_type)
        return Typed(["column", name], self.inputs[name].value_type, self.inputs[name].decimal)

    def _as_input(self, column: Column) -> FormulaInput:
        plain = FormulaInput(**{part.name: getattr(column, part.name) for part in fields(Column)})
        typical = self._model.typical_cell(column) if column in self._model.columns else None
        return replace(plain, levels=[], spellings=[], examples=[] if typical is None else [typical])
