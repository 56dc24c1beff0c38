"""Styled lines for a terminal, and fitting them to its width."""

from __future__ import annotations

from typing import List, NamedTuple, Sequence

from sweepkit.reports.report import painted
from sweepkit.text import display_width, printable


class Span(NamedTuple):
    text: str
    style: str = ""


Line = List[Span]


def drawn(line: Line, columns: int, coloured: bool) -> str:
    """Returns as much of the line as fits."""
    result = ""
    for span in line:
        text = _beginning(printable(span.text), columns)
        columns -= display_width(text)
        if coloured and span.style and text:
            text = painted(text, span.style)
        result += text
    return result


def wrapped(text: str, columns: int) -> list[str]:
    return flowed(printable(text).split(" "), columns, gap=" ")


def flowed(words: Sequence[str], columns: int, gap: str) -> list[str]:
    """A word is broken only if it is wider than a whole line."""
    lines = []
    line = ""
    for word in words:
        if not line:
            line = word
        elif display_width(line + gap + word) <= columns:
            line += gap + word
        else:
            lines.append(line)
            line = word
        while columns > 1 and display_width(line) > columns:
            lines.append(_beginning(line, columns))
            line = line[len(lines[-1]) :]
    return [*lines, line]


def ending(text: str, columns: int) -> str:
    """Cuts the text from the front, since the end of a path says the most."""
    if display_width(text) <= columns:
        return text
    backwards = _beginning(text[::-1], columns - 1)
    return "\u2026" + backwards[::-1]


def _beginning(text: str, columns: int) -> str:
    width = 0
    for length, char in enumerate(text):
        width += display_width(char)
        if width > columns:
            return text[:length]
    return text
