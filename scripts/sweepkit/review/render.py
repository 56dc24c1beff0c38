"""A note as HTML: headings, nested lists, boxes, tables, code and quotes. HTML in the note stays text."""

from __future__ import annotations

import re
from typing import Callable, Optional, Tuple

from sweepkit.core import markdown
from sweepkit.core.markdown import FENCE, HEADING, UNDERLINE
from sweepkit.review.inline import escape, render_inline

_DEEPEST = 12
_ITEM = re.compile(r"( *)([-*+]|\d{1,9}[.)])(?: +|$)")
_BOX = re.compile(r"\[([ xX~/-])\]\*?(?: +|$)")
_QUOTE = re.compile(r" {0,3}> ?")
_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,} *$")
_DIVIDER_CELL = re.compile(r":?-+:?")
_ALIGNMENT = {(True, True): ' class="center"', (False, True): ' class="right"'}

# The HTML of the block that starts at a line, and the line after it; None if no block of that type starts there.
Block = Optional[Tuple[str, int]]


def render(text: str) -> str:
    lines = text.expandtabs(4).split("\n")
    start = markdown.front_matter_length(lines)
    front = _preformatted(lines[1 : start - 1], "front-matter") if start else ""
    return front + _Blocks(lines[start:], 0).html()


def _preformatted(lines: list[str], style: str = "code") -> str:
    return f'<pre class="{style}">' + escape("\n".join(lines)) + "</pre>"


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _cells(line: str) -> list[str]:
    return [
        cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line.strip()))
    ]


class _Blocks:
    def __init__(self, lines: list[str], depth: int) -> None:
        self._lines, self._depth = lines, depth
        self._last_comment_end = max((n for n, line in enumerate(lines) if "-->" in line), default=-1)

    def html(self) -> str:
        if self._depth > _DEEPEST:
            return _preformatted(self._lines)
        readers = (self._fence, self._comment, self._one_liner, self._quote, self._list, self._table, self._indented)
        parts, at = [], 0
        while at < len(self._lines):
            if self._lines[at].strip():
                part, at = next(filter(None, (read(at) for read in readers)), None) or self._paragraph(at)
                parts.append(part)
            else:
                at += 1
        return "".join(parts)

    def _until(self, start: int, stops: Callable[[str], object]) -> int:
        return next((n for n in range(start, len(self._lines)) if stops(self._lines[n])), len(self._lines))

    def _nested(self, lines: list[str]) -> str:
        return _Blocks(lines, self._depth + 1).html()

    def _fence(self, at: int) -> Block:
        opening = self._lines[at].lstrip().startswith(("`", "~")) and FENCE.match(self._lines[at])
        if not opening:
            return None
        fence, margin = opening[1], _indent(self._lines[at])
        end = self._until(at + 1, lambda line: markdown.closes(fence, line))
        return _preformatted([line[min(margin, _indent(line)) :] for line in self._lines[at + 1 : end]]), end + 1

    def _comment(self, at: int) -> Block:
        if not self._lines[at].lstrip().startswith("<!--") or at > self._last_comment_end:
            return None
        end = self._until(at, lambda line: "-->" in line) + 1
        return _preformatted(self._lines[at:end], "comment"), end

    def _one_liner(self, at: int) -> Block:
        if heading := HEADING.match(self._lines[at]):
            return _heading(len(heading[1]), markdown.heading_text(heading[2])), at + 1
        return ("<hr>", at + 1) if _RULE.match(self._lines[at]) else None

    def _quote(self, at: int) -> Block:
        end = self._until(at, lambda line: not _QUOTE.match(line))
        quoted = [_QUOTE.sub("", line, count=1) for line in self._lines[at:end]]
        return (f"<blockquote>{self._nested(quoted)}</blockquote>", end) if quoted else None

    def _list(self, at: int) -> Block:
        first = _ITEM.match(self._lines[at])
        if not first:
            return None
        is_numbered, items = first[2][0].isdigit(), []
        while at < len(self._lines) and (item := _ITEM.match(self._lines[at])) and not _RULE.match(self._lines[at]):
            if item[2][0].isdigit() != is_numbered:
                break
            end = self._item_end(at, len(item[1]))
            rest = self._lines[at + 1 : end]
            margin = min(
                [item.end(), *(_indent(line) for line in rest if _indent(line) > len(item[1]) and line.strip())]
            )
            items.append(
                self._item([self._lines[at][item.end() :], *(line[min(margin, _indent(line)) :] for line in rest)])
            )
            at = end
        tags = (f'<ol start="{int(first[2][:-1])}">', "</ol>") if is_numbered else ("<ul>", "</ul>")
        return tags[0] + "".join(items) + tags[1], at

    def _item_end(self, at: int, indent: int) -> int:
        fence = opening[1] if (opening := FENCE.match(self._lines[at])) else ""
        for number in range(at + 1, len(self._lines)):
            line = self._lines[number]
            if fence:
                fence = "" if markdown.closes(fence, line) else fence
            elif line.strip() and _indent(line) <= indent:
                if not self._lines[number - 1].strip() or self._interrupts(number):
                    return number
            elif opening := FENCE.match(line):
                fence = opening[1]
        return len(self._lines)

    def _item(self, lines: list[str]) -> str:
        box = _BOX.match(lines[0])
        if not box:
            return f"<li>{self._nested(lines)}</li>"
        state, body = "done" if box[1] in "xX" else "open", self._nested([lines[0][box.end() :], *lines[1:]])
        return f'<li class="task {state}"><span class="box" role="img" aria-label="{state}"></span>{body}</li>'

    def _is_table(self, at: int) -> bool:
        head, divider = [*self._lines[at : at + 2], ""][:2]
        return "|" in head and "|" in divider and all(map(_DIVIDER_CELL.fullmatch, _cells(divider)))

    def _table(self, at: int) -> Block:
        if not self._is_table(at):
            return None
        end = self._until(at + 2, lambda line: "|" not in line)
        aligned = [_ALIGNMENT.get((cell[0] == ":", cell[-1] == ":"), "") for cell in _cells(self._lines[at + 1])]

        def row(line: str, tag: str) -> str:
            cells = _cells(line)
            styled = zip(cells, aligned + [""] * len(cells))
            return "<tr>" + "".join(f"<{tag}{style}>{render_inline(cell)}</{tag}>" for cell, style in styled) + "</tr>"

        body = "".join(row(line, "td") for line in self._lines[at + 2 : end])
        return f'<div class="table"><table>{row(self._lines[at], "th")}{body}</table></div>', end

    def _indented(self, at: int) -> Block:
        end = self._until(at, lambda line: line.strip() and _indent(line) < 4)
        code = "\n".join(line[4:] for line in self._lines[at:end]).rstrip()
        return (_preformatted([code]), end) if end > at else None

    def _interrupts(self, at: int) -> bool:
        line = self._lines[at]
        starts = (HEADING, FENCE, _QUOTE, _RULE, _ITEM)
        return line.lstrip().startswith("<!--") or any(start.match(line) for start in starts) or self._is_table(at)

    def _paragraph(self, at: int) -> tuple[str, int]:
        end = at + 1
        if end < len(self._lines) and (underline := UNDERLINE.match(self._lines[end])):
            return _heading(1 if "=" in underline[1] else 2, self._lines[at].strip()), end + 1
        while end < len(self._lines) and self._lines[end].strip() and not self._interrupts(end):
            end += 1
        # Notes often stack `**Field:** value` lines, and mean each to stand alone.
        text = re.sub(
            r"\n(?=\*\*[^*\n]{1,40}(?::\*\*|\*\*:))", "<br>", "\n".join(line.lstrip() for line in self._lines[at:end])
        )
        return f"<p>{render_inline(text)}</p>", end


def _heading(level: int, text: str) -> str:
    return f"<h{level}>{render_inline(text)}</h{level}>"
