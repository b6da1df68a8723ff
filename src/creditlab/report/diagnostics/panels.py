"""Many small charts, a page at a time."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any, TypeVar

from ...display.pictures.plots import Margins, add_axes, new_figure, png
from ..artifacts.artifact import Artifact

T = TypeVar("T")
_ACROSS = 3
_PER_PAGE = 12
_WIDTH = 3.7  # inches, of a panel


def panel_pages(
    name: str,
    title: str,
    items: Sequence[T],
    draw: Callable[[Any, T], None],
    *,
    height: float,
    margins: Margins,
    note: str = "",
) -> list[Artifact]:
    """Draw a panel of the given height for each item, on pages named `name_1.png` and so on."""
    pages: list[Artifact] = []
    for start in range(0, len(items), _PER_PAGE):
        shown = items[start : start + _PER_PAGE]
        rows = ceil(len(shown) / _ACROSS)
        figure = new_figure(_WIDTH * _ACROSS, height * rows)
        for position, item in enumerate(shown):
            row, column = divmod(position, _ACROSS)
            draw(add_axes(figure, margins, (column * _WIDTH, (rows - 1 - row) * height, _WIDTH, height)), item)
        pages.append(Artifact(f"{name}_{len(pages) + 1}.png", title, png(figure), note))
    return pages
