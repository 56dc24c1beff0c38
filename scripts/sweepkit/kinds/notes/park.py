"""Parking: a banner that says the note is kept on purpose."""

from __future__ import annotations

from sweepkit.core import markdown
from sweepkit.kinds.notes import reader
from sweepkit.kinds.notes.reader import Document
from sweepkit.kinds.notes.textfile import TextFile
from sweepkit.text import printable

_USUAL_REASON = "kept for reference; no work is planned on it"


def parked(data: bytes, date: str, reason: str) -> bytes:
    """The file gets a banner. One that is there already stays, unless there is a new reason."""
    file = TextFile.parse(data)
    document = reader.read(file.text)
    reason = printable(" ".join(reason.split())).replace("<", "&lt;")
    banner = f"> Parked {date} \u2014 {reason or _USUAL_REASON}\n"
    if document.banner is not None:
        if not reason:
            return data
        return file.with_lines(document.banner, document.banner + 1, banner)

    line = _line_for_banner(document)
    if line > 0:
        banner = "\n" + banner
    if line < len(document.lines) and document.lines[line].strip():
        banner += "\n"
    return file.with_lines(line, line, banner)


def _line_for_banner(document: Document) -> int:
    """The banner goes after the front matter and the title."""
    title = document.title
    line = title.last_line + 1 if title else markdown.front_matter_length(document.lines)
    while _continues_comment(document, line):  # one may open on the title's line
        line += 1
    return line


def _continues_comment(document: Document, line: int) -> bool:
    if line >= len(document.lines):
        return False
    return document.kinds[line] == markdown.COMMENT and "<!--" not in document.lines[line]
