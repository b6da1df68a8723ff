"""Self-contained pages. Everything is escaped, and pictures and scripts are embedded."""

import base64
import hashlib
import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import groupby
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..blocks import Block, Section, Table, split_answer
from ..charts import Figure
from ..columns import text_columns
from ..formats import cell_text, columns_table, count_text, metric_name, share_text, stored_table
from .glossary import TERMS, GlossaryTerm
from .tables import figure_parts, table_parts

_MARKUP = re.compile(r"<(script|pre|code).*?</\1>|<[^>]*>", re.DOTALL)


@dataclass
class PageState:
    """What the macros of `parts.html` note while one page is written."""

    contents: dict[str, str] = field(default_factory=dict)  # the sections' titles, by their anchors
    unexplained: list[GlossaryTerm] = field(default_factory=lambda: list(TERMS))
    is_fragment: bool = False  # a notebook runs no scripts of ours, and has its own styles
    has_figures: bool = False
    script_files: list[str] = field(default_factory=lambda: ["page.js"])

    def add_section(self, title: str) -> str:
        anchor = re.sub(r"\W+", "-", title.lower()).strip("-")
        while anchor in self.contents:
            anchor += "-"
        self.contents[anchor] = title
        return anchor

    def add_script(self, file: str) -> str:
        if file not in self.script_files:
            self.script_files.append(file)
        return ""

    def add_figure(self, figure: Figure) -> dict[str, Any]:
        self.has_figures = True
        return figure.to_dict()

    def new_terms(self, markup: str) -> list[GlossaryTerm]:
        text = html.unescape(_MARKUP.sub(" ", markup))
        terms = [term for term in self.unexplained if term.is_in(text)]
        self.unexplained = [term for term in self.unexplained if term not in terms]
        return terms

    def scripts(self) -> list[str]:
        templates = files(__package__) / "templates"
        scripts = [(templates / file).read_text("utf-8") for file in self.script_files]
        if self.has_figures:
            from plotly.offline import get_plotlyjs

            scripts += [get_plotlyjs(), (templates / "figures.js").read_text("utf-8")]
        # A browser hashes a script after reading its line ends so.
        return [script.replace("\r\n", "\n") for script in scripts]


def _script_hash(script: str) -> str:
    """The page's security policy lets only the scripts with these hashes run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def render_page(title: str, blocks: Iterable[Block]) -> str:
    """Return a self-contained page. It opens with the blocks before the first section, and then the answer."""
    body, answer = split_answer(blocks)
    first = next((place for place, block in enumerate(body) if isinstance(block, Section)), len(body))
    return render("result.html", page_title=title, opening_blocks=[*body[:first], *answer], body_blocks=body[first:])


def render_fragment(blocks: Iterable[Block]) -> str:
    """Return the blocks as HTML for a notebook, without charts, pictures or the glossary."""
    body, answer = split_answer(blocks)
    return render("fragment.html", PageState(unexplained=[], is_fragment=True), shown=[*body[:1], *answer, *body[1:]])


def _runs_of(blocks: Iterable[Block]) -> list[tuple[str, list[Block]]]:
    """Group neighbouring blocks by the name of their type, since answers and pictures are laid out together."""
    names = {"NextStep": "Answer"}
    runs = groupby(blocks, lambda block: names.get(type(block).__name__, type(block).__name__))
    return [(name, list(run)) for name, run in runs]


def render(template: str, page: PageState | None = None, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["page"] = page or PageState()
    environment.filters |= {
        "cell": cell_text,
        "share": share_text,
        "whole": count_text,
        "columns_table": columns_table,
        "embedded": lambda content: "data:image/png;base64," + base64.b64encode(content).decode(),
        "from_csv": stored_table,
        "metric_name": metric_name,
        "frame": pd.DataFrame,
        "figure_parts": figure_parts,
        "table_parts": table_parts,
        "text_columns": text_columns,
        "table_block": Table,
        "runs_of": _runs_of,
        "script_hash": _script_hash,
    }
    return environment.get_template(template).render(**values)
