"""Text files as editors save them, read so that they can be written back the same way."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

_ENCODING_BY_MARK = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_LINE_END = re.compile(r"\r\n|\r|\n")
# These bytes are control characters in Latin-1, and curly quotes and dashes on Windows.
_WINDOWS_PUNCTUATION = re.compile(rb"[\x80-\x9f]")


class TextFile(NamedTuple):
    raw_text: str  # with its own line ends
    encoding: str = "utf-8"
    mark: bytes = b""  # its byte order mark

    @classmethod
    def parse(cls, data: bytes) -> TextFile:
        """This raises ValueError for what is not text."""
        mark = _mark_of(data)
        body = data[len(mark) :]
        for encoding in _possible_encodings(mark, body):
            try:
                text = body.decode(encoding)
            except UnicodeDecodeError:
                continue
            if "\0" not in text:
                return cls(text, encoding, mark)
        raise ValueError("it is binary, or not in the encoding that it declares")

    @property
    def text(self) -> str:
        """Every line end is a plain newline here."""
        if "\r" not in self.raw_text:
            return self.raw_text
        return _LINE_END.sub("\n", self.raw_text)

    def encode(self, addition: str) -> bytes:
        """The new text takes this file's encoding and line ends."""
        first_line_end = _LINE_END.search(self.raw_text)
        if first_line_end:
            addition = addition.replace("\n", first_line_end[0])
        if self.encoding == "latin-1":
            addition = addition.replace("\u2014", "-")
        # What the encoding lacks becomes a reference such as &#8212;, which markdown reads.
        return addition.encode(self.encoding, errors="xmlcharrefreplace")

    def with_lines(self, start: int, end: int, replacement: str) -> bytes:
        """The lines from `start` up to `end` are replaced. Every other byte stays."""
        line_starts = [0] + [line_end.end() for line_end in _LINE_END.finditer(self.raw_text)]
        if start < len(line_starts):
            before = self.raw_text[: line_starts[start]]
        else:
            before = self.raw_text
            replacement = "\n" + replacement  # the last line has no end of its own
        after = self.raw_text[line_starts[end] :] if end < len(line_starts) else ""
        head = self.mark + before.encode(self.encoding)
        return head + self.encode(replacement) + after.encode(self.encoding)


def _mark_of(data: bytes) -> bytes:
    for mark in _ENCODING_BY_MARK:
        if data.startswith(mark):
            return mark
    return b""


def _possible_encodings(mark: bytes, body: bytes) -> list[str]:
    """The likeliest comes first. A binary file has none."""
    if mark:
        return [_ENCODING_BY_MARK[mark]]
    if b"\0" in body:
        return _unmarked_utf16(body)
    if _WINDOWS_PUNCTUATION.search(body):
        return ["utf-8", "cp1252", "latin-1"]
    return ["utf-8", "latin-1"]


def _unmarked_utf16(body: bytes) -> list[str]:
    """In UTF-16, mostly Latin text has many zero bytes, nearly all on one side of each pair."""
    zeros_first, zeros_second = body[0::2].count(0), body[1::2].count(0)
    fewer, more = sorted((zeros_first, zeros_second))
    if more * 4 < len(body) or fewer * 10 > more:
        return []
    if zeros_first > zeros_second:
        return ["utf-16-be"]
    return ["utf-16-le"]


def decode(data: bytes) -> str:
    """This is for files that are only read: what is not text becomes replacement characters."""
    try:
        return TextFile.parse(data).text
    except ValueError:
        return data.decode("utf-8", errors="replace")
