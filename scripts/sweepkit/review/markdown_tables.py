"""A markdown table as HTML."""

from __future__ import annotations

import re
from typing import Sequence

from sweepkit.review.inline import render_inline

_DIVIDER_CELL = re.compile(r":?-+:?")
_BAR = re.compile(r"(?<!\\)\|")
_OUTER_BAR = re.compile(r"^\||(?<!\\)\|$")


def is_start(head: str, divider: str) -> bool:
    if "|" not in head or "|" not in divider:
        return False
    return all(map(_DIVIDER_CELL.fullmatch, _cells(divider)))


def render_table(lines: Sequence[str]) -> str:
    head, divider, *body = lines
    alignments = [_alignment(cell) for cell in _cells(divider)]
    rows = [_row(head, "th", alignments)]
    for line in body:
        rows.append(_row(line, "td", alignments))
    return f'<div class="table"><table>{"".join(rows)}</table></div>'


def _cells(line: str) -> list[str]:
    inner = _OUTER_BAR.sub("", line.strip())
    return [cell.strip().replace("\\|", "|") for cell in _BAR.split(inner)]


def _alignment(divider_cell: str) -> str:
    """Returns the attribute for the cells of that column."""
    if not divider_cell.endswith(":"):
        return ""
    if divider_cell.startswith(":"):
        return ' class="center"'
    return ' class="right"'


def _row(line: str, tag: str, alignments: Sequence[str]) -> str:
    cells = []
    for column, text in enumerate(_cells(line)):
        alignment = alignments[column] if column < len(alignments) else ""
        cells.append(f"<{tag}{alignment}>{render_inline(text)}</{tag}>")
    return f"<tr>{''.join(cells)}</tr>"
