"""Giving each column a name of its own."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from ...display.formats import counted
from ...errors import UserError, listing
from ...scoring.columns import find_column
from .header import filled
from .request import Request


def has_doubles(names: Collection[str]) -> bool:
    return len(set(map(str.strip, names))) < len(names)


def unique_names(header: Sequence[Any], request: Request) -> list[str]:
    """Return a unique name for each cell of a header, and add a note if any had to be renamed."""
    names = [str(cell).strip() if filled([cell]) else f"Unnamed: {j}" for j, cell in enumerate(header)]
    if not has_doubles(names):
        return names
    needed = {find_column(name, names) for name in request.needed}
    taken = set(names)
    seen = Counter[str]()
    renamed = []
    for j, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            numbered = (f"{name} ({n})" for n in range(seen[name], 2 * len(names) + 2))
            names[j] = next(new for new in numbered if new not in taken)
            # Only a model whose training file had the name twice knows which of the two it reads.
            if name in needed and find_column(names[j], request.wanted) is None:
                raise UserError(f"Column '{name}' appears twice. Remove or rename one.")
            taken.add(names[j])
            renamed.append(f"column {j + 1} is '{names[j]}'")
    if renamed:
        request.notes.append(f"Renamed {counted(len(renamed), 'column')} with a duplicate name: {listing(renamed, 3)}.")
    return names
