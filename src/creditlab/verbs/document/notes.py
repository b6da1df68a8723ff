"""The author's Markdown as part of a page."""

from markdown_it import MarkdownIt

from ...display.blocks import Widget

_DEEPEST_HEADING = 6


def notes_widget(notes: str) -> Widget:
    """Convert Markdown. Raw HTML stays text, and a picture becomes a link, because the page must load nothing."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    tokens = markdown.parse(notes)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            # Below the document's own title and sections.
            token.tag = f"h{min(int(token.tag[1]) + 2, _DEEPEST_HEADING)}"
    return Widget("notes.html", {"html": markdown.renderer.render(tokens, markdown.options, {})})
