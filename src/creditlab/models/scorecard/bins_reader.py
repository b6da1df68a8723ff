"""Reading a bins file. Every mistake gets its line.

The file is walked as YAML nodes, which know their lines and keep a category such as `no` or `01` as it was written.
"""

import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ...errors import UserError, listing, unknown
from ...prepare.learn import POOLED_LEVEL
from ...prepare.sample import CodedRows
from ...scoring.columns import Column
from ...scoring.values import level_key
from .partition import TRENDS, Trend
from .rule import BinRule, JoinBin, Place

FORMAT_VERSION = 1
_MOST_BYTES = 2**20


class _Mistake(Exception):
    def __init__(self, node: Node, message: object) -> None:
        super().__init__(f"line {node.start_mark.line + 1}: {message}")


def load_bins(path: Any) -> bytes:
    if not isinstance(path, str) or not Path(path).is_file():
        raise UserError(f"model.params.bins names '{path}', which is not a file. Write one with `creditlab bins`.")
    if Path(path).stat().st_size > _MOST_BYTES:
        raise UserError(f"'{path}' is over 1 MB, too large for a bins file. Write one with `creditlab bins`.")
    return Path(path).read_bytes()


def parse_bins(content: bytes, path: str, rows: CodedRows) -> dict[str, BinRule]:
    """Return the rule of each column that the file names, checked against the columns of `rows`."""
    try:
        document = yaml.compose(content, yaml.BaseLoader)
        if document is None:
            raise UserError(f"'{path}' is empty. Write one with `creditlab bins`.")
        return _rules(document, rows)
    except _Mistake as mistake:
        raise UserError(f"{path}, {mistake}") from None
    except yaml.MarkedYAMLError as error:
        lines = sorted({mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark})
        raise UserError(
            f"{path}, line {' to '.join(map(str, lines))}: this is not valid YAML ({error.problem}). "
            "Indent with spaces, like the lines around it, and close every bracket and quotation mark."
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise UserError(f"'{path}' is not YAML text. Save it as UTF-8.") from None


def _rules(document: Node, rows: CodedRows) -> dict[str, BinRule]:
    top = _entries(document, "key", ("format_version", "columns", "original"))
    if "format_version" in top and _number(top["format_version"]) > FORMAT_VERSION:
        raise _Mistake(top["format_version"], "this file has a newer format. Upgrade creditlab to read it.")
    if "columns" not in top:
        raise _Mistake(document, "there is no `columns:`. Put each feature's bins under it.")
    readers = {column.name: _ColumnReader(column, j in rows.ordered) for j, column in enumerate(rows.columns)}
    rules = {name: readers[name].rule(node) for name, node in _entries(top["columns"], "column", readers).items()}
    originals = _entries(top["original"], "column") if "original" in top else {}
    for name in rules.keys() & originals.keys():
        # On other data, the original may no longer fit. The edit is then measured against automatic bins.
        with suppress(_Mistake):
            rules[name] = replace(rules[name], original=readers[name].rule(originals[name]))
    return rules


@dataclass(frozen=True)
class _ColumnReader:
    column: Column
    ordered: bool
    rare: tuple[str, ...] = ()  # the categories that `(rare)` stands for, once the groups have been read

    def rule(self, node: Node) -> BinRule:
        if not self.column.nominal:
            what, keys = "numeric", ["trend", "cuts", "special", "missing"]
        elif self.ordered:
            what, keys = "ordered", ["trend", "groups", "missing", "unseen"]
        else:
            what, keys = "categorical", ["groups", "missing", "unseen"]
        entries = _entries(node, f"key for the {what} feature '{self.column.name}':", keys)
        groups, rare = self._groups(entries.pop("groups")) if "groups" in entries else (None, [])
        place = replace(self, rare=tuple(rare))._place
        readers = {"trend": _trend, "cuts": _cuts, "special": self._special, "missing": place, "unseen": place}
        fields: dict[str, Any] = {key: readers[key](value) for key, value in entries.items()}
        return BinRule(groups=groups, rare=frozenset(rare), **fields)

    def _groups(self, node: Node) -> tuple[list[list[str]], list[str]]:
        """Return the groups with every category in them, and the categories that `(rare)` stood for."""
        lines: dict[str, int] = {}
        groups = []
        for group in _items(node, "groups must be a list with one line for each bin, as in `- [rent, family]`."):
            members = group.value if isinstance(group, SequenceNode) else [group]
            if not members:
                raise _Mistake(group, "this group is empty. Delete its line.")
            groups.append([POOLED_LEVEL if self._is_rare(member) else self._level(member) for member in members])
            for level, member in zip(groups[-1], members, strict=True):
                if level in lines:
                    raise _Mistake(member, f"'{level}' is also on line {lines[level]}. Keep it in one group.")
                lines[level] = member.start_mark.line + 1
        unnamed = [level for level in self.column.levels if level not in lines]
        if POOLED_LEVEL in lines and POOLED_LEVEL not in self.column.levels:
            [pool] = [group for group in groups if POOLED_LEVEL in group]
            pool.remove(POOLED_LEVEL)
            pool += unnamed
            groups = [group for group in groups if group]
        elif unnamed:
            absent = listing(f"'{level}'" for level in unnamed)
            raise _Mistake(node, f"no group of '{self.column.name}' holds {absent}. Add each to a group.")
        if not groups:
            raise _Mistake(node, "there are no groups. Delete this key.")
        return groups, unnamed

    def _is_rare(self, node: Node) -> bool:
        return _text(node) == POOLED_LEVEL and POOLED_LEVEL not in self.column.levels

    def _level(self, node: Node) -> str:
        if self.rare and self._is_rare(node):
            return self.rare[0]
        text = _text(node)
        if text in self.column.levels:
            return text
        for level in self.column.levels:
            if level_key(level) == level_key(text):
                return level
        raise _Mistake(
            node, unknown(f"category in the training rows of '{self.column.name}':", text, self.column.levels)
        )

    def _special(self, node: Node) -> dict[float, Place]:
        if isinstance(node, SequenceNode):
            return dict.fromkeys(map(_number, node.value), "own")
        places = _entries(node, "code").values()
        codes = [_number(code) for code, _ in node.value]
        return dict(zip(codes, map(self._place, places), strict=True))

    def _place(self, node: Node) -> Place:
        if isinstance(node, ScalarNode) and node.value in ("own", "neutral", "worst"):
            return cast(Place, node.value)
        if isinstance(node, MappingNode) and (value := _entries(node, "key", ["with"]).get("with")):
            return JoinBin(self._level(value) if self.column.nominal else _number(value))
        raise _Mistake(node, "write own, neutral, worst, or {with: VALUE} for the bin that holds that value.")


def _trend(node: Node) -> Trend:
    if _text(node) not in TRENDS:
        raise _Mistake(node, unknown("trend", node.value, TRENDS))
    return cast(Trend, node.value)


def _cuts(node: Node) -> list[float]:
    cuts: list[float] = []
    for item in _items(node, "cuts must be a list of numbers, as in [25, 40]; [] gives one bin."):
        cut = _number(item)
        if cuts and cut <= cuts[-1]:
            raise _Mistake(item, f"the cut {item.value} is not above the one before it. List cuts in rising order.")
        cuts.append(cut)
    return cuts


def _entries(node: Node, what: str, valid: Collection[str] | None = None) -> dict[str, Node]:
    if isinstance(node, ScalarNode) and not node.value:
        return {}
    if not isinstance(node, MappingNode):
        raise _Mistake(node, "expected lines of the form `name: value`. Check the colon and the indentation.")
    entries: dict[str, Node] = {}
    for key, value in node.value:
        name = _text(key)
        if valid is not None and name not in valid:
            raise _Mistake(key, unknown(what, name, valid))
        if name in entries:
            raise _Mistake(key, f"'{name}' appears twice. Delete one.")
        entries[name] = value
    return entries


def _items(node: Node, form: str) -> list[Node]:
    # Deleting the last line of a list leaves nothing after the colon.
    if isinstance(node, ScalarNode) and not node.value:
        return []
    if not isinstance(node, SequenceNode):
        raise _Mistake(node, form)
    return node.value


def _text(node: Node) -> str:
    if not isinstance(node, ScalarNode):
        raise _Mistake(node, "expected a single value. If it has a colon or a bracket, put it in quotation marks.")
    return node.value


def _number(node: Node) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(_text(node))):
            return number
    raise _Mistake(node, f"'{node.value}' is not a number. Write it like 1250.5, without units or separators.")
