"""Text files as editors save them, read so that they can be written back the same way."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_LINE_END = re.compile(r"\r\n|\r|\n")


class TextFile(NamedTuple):
    raw_text: str  # with its own line ends
    encoding: str = "utf-8"
    mark: bytes = b""

    @classmethod
    def parse(cls, data: bytes) -> TextFile:
        """Raises ValueError for what is not text."""
        mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", ""))
        body = data[len(mark) :]
        if not mark and b"\0" in body:
            encoding = _unmarked_utf16(body)
        for candidate in [encoding] if encoding else ["utf-8", _legacy(body), "latin-1"]:
            try:
                text = body.decode(candidate)
            except UnicodeDecodeError:
                continue
            if "\0" not in text:
                return cls(text, candidate, mark)
        raise ValueError("it is binary, or not in the encoding that it declares")

    @property
    def text(self) -> str:
        return _LINE_END.sub("\n", self.raw_text) if "\r" in self.raw_text else self.raw_text

    def encode(self, addition: str) -> bytes:
        """New text, in this file's encoding and line ends."""
        first_end = _LINE_END.search(self.raw_text)
        addition = addition.replace("\n", first_end[0] if first_end else "\n")
        if self.encoding == "latin-1":
            addition = addition.replace("\u2014", "-")
        return addition.encode(self.encoding, errors="xmlcharrefreplace")  # markdown reads those references

    def with_lines(self, start: int, end: int, replacement: str) -> bytes:
        """The file with lines `start` to `end` replaced. Every other byte stays."""
        offsets = [0, *(match.end() for match in _LINE_END.finditer(self.raw_text))]
        first, last = (offsets[line] if line < len(offsets) else len(self.raw_text) for line in (start, end))
        before, after = (part.encode(self.encoding) for part in (self.raw_text[:first], self.raw_text[last:]))
        return self.mark + before + self.encode(("\n" if start >= len(offsets) else "") + replacement) + after


def _unmarked_utf16(body: bytes) -> str:
    even, odd = body[0::2].count(0), body[1::2].count(0)
    if max(even, odd) * 4 < len(body) or min(even, odd) * 10 > max(even, odd):
        return "utf-8"  # and its zero bytes then show it to be binary
    return "utf-16-be" if even > odd else "utf-16-le"


def _legacy(body: bytes) -> str:
    return "cp1252" if re.search(rb"[\x80-\x9f]", body) else "latin-1"


def decode(data: bytes) -> str:
    """For files that are only read: whatever is not text becomes replacement characters."""
    try:
        return TextFile.parse(data).text
    except ValueError:
        return data.decode("utf-8", errors="replace")
