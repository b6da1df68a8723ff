"""Opening a text file in its encoding."""

from pathlib import Path
from typing import BinaryIO, TextIO

from charset_normalizer import from_bytes

from ...errors import UserError
from ..sources.limits import MAX_LINE_BYTES, check_line, check_shape
from .request import Request

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 2**26  # so that scoring a large file does not hold all of it in memory


def open_text(path: Path, request: Request) -> TextIO:
    """Open a text file in the requested, remembered or detected encoding, and skip its byte-order mark."""
    encoding = request.encoding or request.usual_encoding
    if encoding != request.encoding:
        request.notes.append(f"Read the text as {encoding}, as in training. For another encoding, set data.encoding.")
    with path.open("rb") as stream:
        check_lines(stream, request.streaming)
    if encoding is None:
        # Empty chunks turn off the library's scoring of how much the text looks like prose. On a table, that score
        # takes UTF-8 with a £ for Windows-1252, and rejects Windows-1252 with a € in every row.
        match = from_bytes(_sample(path), cp_isolation=_ENCODINGS, chunk_size=0, preemptive_behaviour=False).best()
        if match is None:
            raise UserError("The file is not UTF-8, UTF-16 or Windows-1252 text. Name its encoding with data.encoding.")
        encoding = match.encoding
        if encoding != "utf_8":
            request.notes.append(
                f"Read the text as {encoding}, which is a guess. If names or categories look wrong, set data.encoding."
            )
    try:
        text = path.open(encoding=encoding, newline="")
    except LookupError:
        raise UserError(f"Unknown data.encoding '{encoding}'. Try utf-8, cp1252, cp1250 or latin-1.") from None
    if text.read(1) != "\N{BYTE ORDER MARK}":
        text.seek(0)
    return text


def _sample(path: Path) -> bytes:
    """Return the whole of a small file, or the first lines of a large one."""
    with path.open("rb") as stream:
        head = stream.read(_SAMPLE_BYTES)
    if len(head) < _SAMPLE_BYTES:
        return head
    # Cut just before or just after a line end, whichever gives an even length, so that no character is split.
    line_end = max(head.rfind(b"\n"), head.rfind(b"\r"))
    return head[: line_end + line_end % 2]


def check_lines(stream: BinaryIO, streaming: bool = False) -> None:
    """Refuse a file that has too many lines or a line that is too long. If `streaming`, only its start is checked."""
    feeds = returns = unended = 0
    while (block := stream.read(2**20)) and not (streaming and stream.tell() > 2 * MAX_LINE_BYTES):
        feeds += block.count(b"\n")
        returns += block.count(b"\r")
        check_shape(rows=0 if streaming else (feeds or returns) - 1)
        last_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
        unended = unended + len(block) if last_end < 0 else len(block) - last_end
        check_line(unended)
