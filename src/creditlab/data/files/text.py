"""Opening a text file."""

from pathlib import Path
from typing import BinaryIO, TextIO

from charset_normalizer import from_bytes

from ...errors import UserError
from ..sources.limits import check_line, check_shape
from .request import Request

# Strictest first: almost any bytes pass as Windows-1252, and the library's own ranking can prefer it to valid UTF-8.
_ENCODINGS = ["utf_16", "utf_8", "cp1252"]
_JUDGED_BYTES = 2**26  # so that scoring a large file does not hold all of it


def open_text(path: Path, request: Request) -> TextIO:
    encoding = request.encoding or request.usual_encoding
    if encoding != request.encoding:
        request.notes.append(f"Read the text as {encoding}, as in training. For another, set data.encoding.")
    with path.open("rb") as stream:
        check_lines(stream)
        stream.seek(0)
        head = stream.read(_JUDGED_BYTES)
    if encoding is None:
        if len(head) == _JUDGED_BYTES:
            # Cut at a line's end and an even length, so that no character is split.
            head = head[: head.rfind(b"\n") // 2 * 2]
        matches = from_bytes(head, cp_isolation=_ENCODINGS, threshold=1.0)
        if not matches:
            raise UserError(
                "The file is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding with data.encoding."
            )
        encoding = min((match.encoding for match in matches), key=_ENCODINGS.index)
        if encoding != "utf_8":
            request.notes.append(
                f"Read the text as {encoding}, which is a guess. If names or levels look wrong, set data.encoding."
            )
    try:
        stream_of_text = path.open(encoding=encoding, newline="")
    except LookupError:
        raise UserError(f"data.encoding={encoding} is no encoding. Try utf-8, cp1252, cp1250 or latin-1.") from None
    if stream_of_text.read(1) != "\N{BYTE ORDER MARK}":
        stream_of_text.seek(0)
    return stream_of_text


def check_lines(stream: BinaryIO) -> None:
    """Refuse too many lines or too long a one, before any is held in memory."""
    feeds = returns = unended = 0
    while block := stream.read(2**20):
        feeds += block.count(b"\n")
        returns += block.count(b"\r")
        check_shape(rows=(feeds or returns) - 1)
        last_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
        unended = unended + len(block) if last_end < 0 else len(block) - last_end
        check_line(unended)
