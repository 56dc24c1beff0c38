"""Markdown as HTML: headings, nested lists, boxes, tables, code and quotes. HTML in the source stays text."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweepkit.core import markdown
from sweepkit.core.markdown import FENCE, HEADING, UNDERLINE
from sweepkit.review import markdown_tables
from sweepkit.review.inline import escape, render_inline

_DEEPEST = 12
_CODE_INDENT = 4
_ITEM = re.compile(r"(?P<indent> *)(?:[-*+]|(?P<number>\d{1,9})[.)])(?: +|$)")
_BOX = re.compile(r"\[(?P<mark>[ xX~/-])\]\*?(?: +|$)")
_QUOTE = re.compile(r" {0,3}> ?")
_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,} *$")
_BREAK_BEFORE_FIELD = re.compile(r"\n(?=\*\*[^*\n]{1,40}(?::\*\*|\*\*:))")


class _Block(NamedTuple):
    html: str
    end: int  # the index of the line after it


def render(text: str) -> str:
    lines = text.expandtabs(4).split("\n")
    start = markdown.front_matter_length(lines)
    body = _Reader(lines[start:], depth=0).html()
    if start:
        return _preformatted(lines[1 : start - 1], "front-matter") + body
    return body


class _Reader:
    """Each method that is named after a type of block returns None if no such block starts at that line."""

    def __init__(self, lines: list[str], depth: int) -> None:
        self._lines = lines
        self._depth = depth
        self._last_comment_end = -1  # so that comments that never end do not each cost a search
        for index, line in enumerate(lines):
            if "-->" in line:
                self._last_comment_end = index

    def html(self) -> str:
        if self._depth > _DEEPEST:
            return _preformatted(self._lines)
        parts = []
        index = 0
        while index < len(self._lines):
            if _is_blank(self._lines[index]):
                index += 1
                continue
            block = self._block_at(index)
            parts.append(block.html)
            index = block.end
        return "".join(parts)

    def _block_at(self, start: int) -> _Block:
        return (
            self._fenced_code(start)
            or self._comment(start)
            or self._heading(start)
            or self._rule(start)
            or self._quote(start)
            or self._list(start)
            or self._table(start)
            or self._indented_code(start)
            or self._underlined_heading(start)
            or self._paragraph(start)
        )

    def _nested(self, lines: list[str]) -> str:
        return _Reader(lines, self._depth + 1).html()

    def _fenced_code(self, start: int) -> _Block | None:
        first = self._lines[start]
        opening = FENCE.match(first)
        # A fence behind a bullet or a quote mark belongs to the block inside that.
        if not opening or not first.lstrip().startswith(("`", "~")):
            return None
        code = []
        end = start + 1
        while end < len(self._lines) and not markdown.closes(opening[1], self._lines[end]):
            code.append(_dedented(self._lines[end], _indent(first)))
            end += 1
        return _Block(_preformatted(code), end + 1)

    def _comment(self, start: int) -> _Block | None:
        if not _opens_comment(self._lines[start]) or start > self._last_comment_end:
            return None
        last = start
        while "-->" not in self._lines[last]:
            last += 1
        return _Block(_preformatted(self._lines[start : last + 1], "comment"), last + 1)

    def _heading(self, start: int) -> _Block | None:
        heading = HEADING.match(self._lines[start])
        if not heading:
            return None
        hashes, text = heading.groups()
        return _Block(_heading_html(len(hashes), markdown.heading_text(text)), start + 1)

    def _underlined_heading(self, start: int) -> _Block | None:
        underline = UNDERLINE.match(self._line_after(start))
        if not underline:
            return None
        level = 1 if "=" in underline[1] else 2
        return _Block(_heading_html(level, self._lines[start].strip()), start + 2)

    def _rule(self, start: int) -> _Block | None:
        if not _RULE.match(self._lines[start]):
            return None
        return _Block("<hr>", start + 1)

    def _quote(self, start: int) -> _Block | None:
        quoted = []
        end = start
        while end < len(self._lines) and _QUOTE.match(self._lines[end]):
            quoted.append(_QUOTE.sub("", self._lines[end], count=1))
            end += 1
        if not quoted:
            return None
        return _Block(f"<blockquote>{self._nested(quoted)}</blockquote>", end)

    def _list(self, start: int) -> _Block | None:
        first = _ITEM.match(self._lines[start])
        if not first:
            return None
        items = []
        end = start
        while end < len(self._lines) and not _RULE.match(self._lines[end]):
            marker = _ITEM.match(self._lines[end])
            if not marker or bool(marker["number"]) != bool(first["number"]):
                break
            item = self._list_item(end, marker)
            items.append(item.html)
            end = item.end
        if first["number"]:
            return _Block(f'<ol start="{int(first["number"])}">{"".join(items)}</ol>', end)
        return _Block(f"<ul>{''.join(items)}</ul>", end)

    def _list_item(self, start: int, marker: re.Match[str]) -> _Block:
        end = self._item_end(start, len(marker["indent"]))
        first = self._lines[start][marker.end() :]
        rest = _without_margin(self._lines[start + 1 : end], marker)
        box = _BOX.match(first)
        if not box:
            return _Block(f"<li>{self._nested([first, *rest])}</li>", end)
        state = "done" if box["mark"] in "xX" else "open"
        picture = f'<span class="box" role="img" aria-label="{state}"></span>'
        body = self._nested([first[box.end() :], *rest])
        return _Block(f'<li class="task {state}">{picture}{body}</li>', end)

    def _item_end(self, start: int, indent: int) -> int:
        fence = _fence_opened_by(self._lines[start])
        for index in range(start + 1, len(self._lines)):
            line = self._lines[index]
            if fence:
                if markdown.closes(fence, line):
                    fence = None
            elif _is_blank(line) or _indent(line) > indent:
                fence = _fence_opened_by(line)
            elif _is_blank(self._lines[index - 1]) or self._starts_block(index):
                return index
        return len(self._lines)

    def _table(self, start: int) -> _Block | None:
        if not self._starts_table(start):
            return None
        end = start + 2
        while end < len(self._lines) and "|" in self._lines[end]:
            end += 1
        return _Block(markdown_tables.render_table(self._lines[start:end]), end)

    def _indented_code(self, start: int) -> _Block | None:
        code = []
        end = start
        while end < len(self._lines) and _may_be_indented_code(self._lines[end]):
            code.append(self._lines[end][_CODE_INDENT:])
            end += 1
        if not code:
            return None
        return _Block(_preformatted(["\n".join(code).rstrip()]), end)

    def _paragraph(self, start: int) -> _Block:
        end = start + 1
        while end < len(self._lines) and not _is_blank(self._lines[end]) and not self._starts_block(end):
            end += 1
        text = "\n".join(line.lstrip() for line in self._lines[start:end])
        # People often stack `**Field:** value` lines, and mean each to stand alone.
        text = _BREAK_BEFORE_FIELD.sub("<br>", text)
        return _Block(f"<p>{render_inline(text)}</p>", end)

    def _starts_block(self, index: int) -> bool:
        """Tells whether the line ends a paragraph that comes just before it."""
        line = self._lines[index]
        for pattern in (HEADING, FENCE, _QUOTE, _RULE, _ITEM):
            if pattern.match(line):
                return True
        return _opens_comment(line) or self._starts_table(index)

    def _starts_table(self, index: int) -> bool:
        return markdown_tables.is_start(self._lines[index], self._line_after(index))

    def _line_after(self, index: int) -> str:
        if index + 1 < len(self._lines):
            return self._lines[index + 1]
        return ""


def _is_blank(line: str) -> bool:
    return not line.strip()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _dedented(line: str, margin: int) -> str:
    return line[min(margin, _indent(line)) :]


def _without_margin(lines: list[str], marker: re.Match[str]) -> list[str]:
    """The later lines of a list item may be indented less than its first text is."""
    margin = marker.end()
    for line in lines:
        if not _is_blank(line) and _indent(line) > len(marker["indent"]):
            margin = min(margin, _indent(line))
    return [_dedented(line, margin) for line in lines]


def _may_be_indented_code(line: str) -> bool:
    return _is_blank(line) or _indent(line) >= _CODE_INDENT


def _opens_comment(line: str) -> bool:
    return line.lstrip().startswith("<!--")


def _fence_opened_by(line: str) -> str | None:
    opening = FENCE.match(line)
    if not opening:
        return None
    return opening[1]


def _preformatted(lines: list[str], style: str = "code") -> str:
    text = escape("\n".join(lines))
    return f'<pre class="{style}">{text}</pre>'


def _heading_html(level: int, text: str) -> str:
    return f"<h{level}>{render_inline(text)}</h{level}>"
