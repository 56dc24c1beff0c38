"""Folding: the open items of a note, under their headings, as a block to add to another file."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from sweepkit.core import markdown
from sweepkit.core.markdown import PROSE
from sweepkit.kinds.notes import reader
from sweepkit.kinds.notes.reader import Document, Heading
from sweepkit.text import printable

_BULLET = re.compile(r"[ \t>]*(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[[xX]\] +)?(\S.{0,200})")
_DEEPEST = 8


class OpenItem(NamedTuple):
    headings: tuple[str, ...]
    lines: tuple[str, ...]


class Extract(NamedTuple):
    items: list[OpenItem]
    left_behind: int  # lines of text that follow an open box without being nested in it

    @property
    def length(self) -> int:
        return sum(len(item.lines) for item in self.items)


def extract(document: Document) -> Extract:
    headings = {heading.line: heading for heading in document.headings}
    boxes = {box.line: box.is_open for box in document.boxes}
    above: list[Heading] = []
    parents: list[tuple[int, str]] = []  # the list items around this line, which say what an open one is about
    items, left_behind, follows_item, number = [], 0, False, 0
    while number < len(document.lines):
        line, end = document.lines[number], number + 1
        if line.strip(" \t>") and document.kinds[number] == PROSE:
            indent = _indent(line)
            parents = [each for each in parents[:_DEEPEST] if each[0] < indent]
        if heading := headings.get(number):
            above, follows_item = [*(each for each in above if each.level < heading.level), heading], False
        elif boxes.get(number):
            end, follows_item = _item_end(document, number), True
            context = (*(each.text for each in above), *(text for _, text in parents))
            items.append(OpenItem(context, _outdented(document.lines[number:end])))
        elif number in boxes:
            follows_item = False
        elif follows_item and line.strip(" \t-*_"):
            left_behind += 1
        if not boxes.get(number) and document.kinds[number] == PROSE and (bullet := _BULLET.match(line)):
            parents.append((_indent(line), bullet[1].replace("<", "&lt;")))
        number = end
    return Extract(items, left_behind)


def _indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip(" >"))


def _item_end(document: Document, start: int) -> int:
    """The item takes the lines nested in it, and the whole of any fence or comment that opens in those."""
    lines, kinds, end = document.lines, document.kinds, start + 1
    fence, margin = "", _indent(lines[start])
    for number in range(start + 1, len(lines)):
        line = lines[number]
        in_comment = kinds[number] == markdown.COMMENT and "<!--" not in line and end == number
        if fence:
            fence = "" if markdown.closes(fence, line) else fence
        elif not in_comment and not line.strip(" \t>"):
            continue
        elif not in_comment and _indent(line) <= margin:
            break
        elif kinds[number] == markdown.CODE and (opening := markdown.FENCE.match(line)):
            fence = opening[1]
        end = number + 1 if line.strip() or kinds[number] != PROSE else end
    return end


def _outdented(lines: Sequence[str]) -> tuple[str, ...]:
    margin = lines[0][: len(lines[0]) - len(lines[0].lstrip(" \t"))]
    return tuple(line[len(margin) :] if line.startswith(margin) else line for line in lines)


def block(source: str, items: Sequence[OpenItem], date: str) -> str:
    lines = [f"## Folded in from {printable(source).replace('<', '&lt;')} ({date})"]
    shown: tuple[str, ...] | None = None
    for item in items:
        if item.headings != shown:
            same = next(
                (n for n, pair in enumerate(zip(shown or (), item.headings)) if pair[0] != pair[1]), len(shown or ())
            )
            for depth in range(max(min(same, len(item.headings) - 1), 0), len(item.headings)):
                lines += ["", f"{'#' * min(depth + 3, 6)} {item.headings[depth]}"]
            lines.append("")
            shown = item.headings
        lines += item.lines
    text = "\n".join(lines) + "\n"
    return text + _closing_fence(text)


def addition(destination: str, new_block: str) -> str:
    """What to put after the destination's text, so that the block stands on its own."""
    line_end = "\n" if destination and not destination.endswith("\n") else ""
    closing = _closing_fence(destination)
    needs_gap = bool(closing) or (destination.strip() and not destination.endswith("\n\n"))
    return line_end + closing + ("\n" if needs_gap else "") + new_block


def not_yet_in(destination: str, items: Sequence[OpenItem]) -> list[OpenItem]:
    """A twin often holds the very same items, under the very same headings."""
    # An earlier fold put its own heading above them.
    present = {
        OpenItem(item.headings[start:], item.lines)
        for item in extract(reader.read(destination)).items
        for start in range(max(len(item.headings), 1))
    }
    return [item for item in items if item not in present]


def _closing_fence(text: str) -> str:
    fence = markdown.layout(text.split("\n")).open_fence
    return fence and fence + "\n"
