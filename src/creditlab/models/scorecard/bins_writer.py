"""A scorecard's bins as a file for a person to edit."""

import math
import re
import textwrap
from dataclasses import dataclass

import yaml

from ...prepare.learn import POOLED_LEVEL
from ...scoring import StoredModel
from ...scoring.scorers.scorecard import Placement
from ..bins.names import bin_names, categories_by_bin, number_text, unseen_bin
from .bins_reader import FORMAT_VERSION
from .card import CardColumn, card_columns, rates
from .partition import trend_of

_HEADER = """\
# A scorecard's bins. Edit them, then add model.params.bins=THIS_FILE to the same run command.
#
#   cuts, groups   are used exactly as written. Delete a cut to merge two bins. A value on a cut is in the bin above.
#                  Delete the whole key, or the feature, to have its bins found automatically.
#                  In groups, (rare) stands for every category of the training rows that no group names.
#   trend          of the bad rate: rising, falling, peak, valley or any. Automatic bins follow it;
#                  your own bins are only checked against it.
#   special, missing, unseen
#                  say where special codes (as in {-7: own}), missing values and new categories go: own (a bin of
#                  their own), neutral (0 points), worst (the feature's lowest points), or {with: VALUE} (the bin
#                  that holds that value).
#
# Comments give each bin's share of the training rows and its bad rate."""
_COMMENTS_AT = 34
_PLAIN = re.compile(r"\w(?:[\w ./+-]*\w)?")


def bins_text(model: StoredModel) -> str:
    columns = card_columns(model)
    writers = [_ColumnWriter(column) for column in columns if column.on_card]
    lines = [_HEADER, "", f"format_version: {FORMAT_VERSION}", "columns:"]
    for writer in writers:
        lines += [*writer.commented(), ""]
    if others := [_quoted(column.name) for column in columns if not column.on_card]:
        lines += textwrap.wrap(
            f"Not on the card: {', '.join(others)}", 110, initial_indent="# ", subsequent_indent="# "
        )
        lines.append("")
    lines += ["# The effect of your edits is measured against these original bins. Do not change them.", "original:"]
    lines += [writer.compact() for writer in writers]
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    if _PLAIN.fullmatch(text) or text == POOLED_LEVEL:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=math.inf).strip()


def _listed(items: list[str]) -> str:
    return f"[{', '.join(items)}]"


def _line(text: str, comment: str) -> str:
    return f"{text:<{_COMMENTS_AT}}  # {comment}"


@dataclass(frozen=True)
class _ColumnWriter:
    of: CardColumn

    def commented(self) -> list[str]:
        part = self.of.part
        lines = [_line(f"  {_quoted(self.of.name)}:", f"information value {part['information_value']:.3f}")]
        lines += [f"    trend: {trend}" for trend in self._trend()]
        if self.of.feature.levels:
            lines.append("    groups:")
            held = categories_by_bin(part, self.of.feature, self.of.column)
            for b, group in enumerate(self._groups()):
                rare = f"; {held[b].names()[-1]}" if held[b].rare else ""
                lines.append(_line(f"      - {group}", self._statistics(b) + rare))
        else:
            names = bin_names(part, self.of.feature, self.of.column)
            comments = [f"{self._statistics(b)}: {names[b]}" for b in range(part["ordinary"])]
            lines.append(_line("    cuts:" if self._cuts() else "    cuts: []", comments[0]))
            lines += [_line(f"      - {cut}", text) for cut, text in zip(self._cuts(), comments[1:], strict=True)]
            if special := self._special():
                lines.append("    special:")
                lines += [
                    _line(f"      {text}", self._statistics(b)) for b, text in enumerate(special, part["ordinary"])
                ]
        lines.append(_line(f"    missing: {self._place(len(part['woe']) - 1)}", self._statistics(-1)))
        return lines + [f"    unseen: {place}" for place in self._unseen()]

    def compact(self) -> str:
        entries = [f"trend: {trend}" for trend in self._trend()]
        if self.of.feature.levels:
            entries.append(f"groups: {_listed(self._groups())}")
        else:
            entries.append(f"cuts: {_listed(self._cuts())}")
        if special := self._special():
            entries.append(f"special: {{{', '.join(special)}}}")
        entries.append(f"missing: {self._place(len(self.of.part['woe']) - 1)}")
        entries += [f"unseen: {place}" for place in self._unseen()]
        return f"  {_quoted(self.of.name)}: {{{', '.join(entries)}}}"

    def _statistics(self, position: int) -> str:
        shares, bad_rates = rates(self.of.part["weights"])
        return f"{shares[position]:5.1%} of rows, {bad_rates[position]:5.1%} bad" if shares[position] else "no rows"

    def _trend(self) -> list[str]:
        """Return the trend as a list of one entry, or an empty list for categories without an order."""
        if self.of.feature.levels and not self.of.feature.ordered:
            return []
        return [trend_of(self.of.part["woe"][: self.of.part["ordinary"]])]

    def _cuts(self) -> list[str]:
        return [number_text(edge) for edge in self.of.part["edges"]]

    def _levels(self) -> list[list[str]]:
        """Return each bin's categories, with `(rare)` for the rare ones unless a real category has that name."""
        held = categories_by_bin(self.of.part, self.of.feature, self.of.column)[: self.of.part["ordinary"]]
        if POOLED_LEVEL in self.of.column.levels or sum(bool(one.rare) for one in held) > 1:
            return [one.common + one.rare for one in held]
        return [[*one.common, POOLED_LEVEL] if one.rare else one.common for one in held]

    def _groups(self) -> list[str]:
        return [_listed([_quoted(level) for level in levels]) for levels in self._levels()]

    def _special(self) -> list[str]:
        codes = [] if self.of.feature.levels else self.of.part["special"]
        return [f"{number_text(code)}: {self._place(b)}" for b, code in enumerate(codes, self.of.part["ordinary"])]

    def _unseen(self) -> list[str]:
        """Return the place of unseen categories as a list of one entry, or an empty list for a numeric feature."""
        if not self.of.feature.levels:
            return []
        position = unseen_bin(self.of.part, self.of.feature)
        # Format 1 can send them to the missing, which a file cannot say.
        return ["neutral" if position == len(self.of.part["woe"]) - 1 else self._place(position)]

    def _place(self, position: int) -> str:
        part = self.of.part
        placements: list[Placement] = [*range(part["ordinary"]), *part["placements"]]
        placement = placements[position]
        return f"{{with: {self._value_in(placement)}}}" if isinstance(placement, int) else placement

    def _value_in(self, position: int) -> str:
        if self.of.feature.levels:
            return _quoted(self._levels()[position][0])
        edges = self.of.part["edges"]
        if position:
            return number_text(edges[position - 1])
        return number_text(math.ceil(edges[0]) - 1) if len(edges) else "0"
