"""The author's Markdown as part of a page."""

from markdown_it import MarkdownIt

_DEEPEST_HEADING = 6


def notes_html(notes: str) -> str:
    """Raw HTML stays text. A picture becomes a link, since the page must load nothing."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    tokens = markdown.parse(notes)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            # Below the document's own title and sections.
            token.tag = f"h{min(int(token.tag[1]) + 2, _DEEPEST_HEADING)}"
    return str(markdown.renderer.render(tokens, markdown.options, {}))
