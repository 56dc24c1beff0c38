"""Parking: a banner that says the note is kept on purpose."""

from __future__ import annotations

from sweepkit.core import markdown
from sweepkit.kinds.notes import reader
from sweepkit.kinds.notes.textfile import TextFile
from sweepkit.text import printable

_USUAL_REASON = "kept for reference; no work is planned on it"


def parked(data: bytes, date: str, reason: str) -> bytes:
    """The banner goes after the front matter and the title. One that is there stays, unless there is a new reason."""
    file = TextFile.parse(data)
    document = reader.read(file.text)
    words = printable(" ".join(reason.split())).replace("<", "&lt;")
    banner = f"> Parked {date} \u2014 {words or _USUAL_REASON}\n"
    if document.banner is not None:
        return file.with_lines(document.banner, document.banner + 1, banner) if words else data
    line = document.title.last_line + 1 if document.title else markdown.front_matter_length(document.lines)
    while document.kinds[line : line + 1] == [markdown.COMMENT] and "<!--" not in document.lines[line]:
        line += 1  # a comment that opened on the title's line
    has_gap_after = not "".join(document.lines[line : line + 1]).strip()
    return file.with_lines(line, line, ("\n" if line else "") + banner + ("" if has_gap_after else "\n"))
