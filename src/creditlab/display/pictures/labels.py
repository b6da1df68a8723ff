"""Users' names in pictures: shortened but still distinct, measured, and drawn in a font that has their letters."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text

_USUAL_FONT = "DejaVu Sans"
_POINTS_AN_INCH = 72


def literal(text: object, most: int = 60) -> str:
    """Escape a text from Matplotlib's mathematics. A long text loses its middle, since names often differ at an end."""
    text = str(text)
    if len(text) > most:
        tail = (most - 1) // 2
        text = f"{text[: most - 1 - tail]}…{text[-tail:]}"
    return text.replace("$", r"\$")


def distinct_literals(texts: Iterable[object], most: int) -> list[str]:
    """Apply `literal` to each text, keeping more letters if two texts would otherwise look the same."""
    whole = [str(text) for text in texts]
    while len({literal(text, most) for text in whole}) < len(set(whole)):
        most += 4
    return [literal(text, most) for text in whole]


def inches_for(labels: Sequence[str], size: float) -> float:
    """Return the width of the widest label, in inches, at a font size in points."""
    ruler = RendererAgg(1, 1, _POINTS_AN_INCH)

    def width(label: str) -> float:
        font = font_manager.FontProperties(family=_families(label), size=size)
        return ruler.get_text_width_height_descent(label, font, ismath=False)[0]

    return 1.04 * max(map(width, labels), default=0) / _POINTS_AN_INCH


def choose_fonts(figure: Any) -> None:
    """Give each text of a Matplotlib figure the fonts that have its letters."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            text.set_fontfamily(_families(text.get_text()))


def _families(text: str) -> list[str]:
    others = {_family_with(letter) for letter in text if not letter.isascii()}
    return [_USUAL_FONT, *sorted(others - {_USUAL_FONT})]


@cache
def _family_with(letter: str) -> str:
    """Return a font that has this letter: the usual one if it does, or if no installed font does."""
    if _has(font_manager.findfont(_USUAL_FONT), letter):
        return _USUAL_FONT
    return next((name for path, name in _installed_fonts().items() if _has(path, letter)), _USUAL_FONT)


def _has(path: str, letter: str) -> bool:
    return bool(font_manager.get_font(path).get_char_index(ord(letter)))


@cache
def _installed_fonts() -> dict[str, str]:
    """Return font families by their files. Matplotlib's own list lacks fonts installed after its first use."""
    manager = font_manager.FontManager()
    known = {font.fname for font in font_manager.fontManager.ttflist}
    font_manager.fontManager.ttflist += [font for font in manager.ttflist if font.fname not in known]
    # The last resort draws a box for every letter.
    usable = (font for font in manager.ttflist if not font.name.startswith("Last Resort"))
    return {font.fname: font.name for font in sorted(usable, key=lambda font: font.fname)}
