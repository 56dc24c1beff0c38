"""Printing a report: titled tables, closing lines, then the SUMMARY line."""

from __future__ import annotations

import os
import shutil
import sys
import textwrap
from typing import Mapping, NamedTuple, Sequence, TextIO

from sweepkit.core.item import AnyItem
from sweepkit.text import display_width, human_size, printable

GREEN, YELLOW, RED, BOLD, DIM = "1;32", "1;33", "1;31", "1", "2"
_BUDGET = 7500  # an agent is shown only the start of long output
_WIDEST_COLUMN = 44
_LONGEST_TEXT = 600
_MOST_NOTICES = 12


class Row(NamedTuple):
    cells: Sequence[str]  # the last one is free text
    details: Sequence[str] = ()


class Section(NamedTuple):
    title: str
    colour: str
    rows: Sequence[Row]
    is_counted: bool = True


class Report(NamedTuple):
    heading: str
    notices: Sequence[str]
    sections: Sequence[Section]
    closing: Sequence[str]
    summary: Mapping[str, object]
    overflow: str = "only in the plan"  # where the rows that do not fit can be found


def wants_colour(stream: TextIO | None = None) -> bool:
    return (stream or sys.stdout).isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def painted(text: str, colour: str) -> str:
    return f"\033[{colour}m{text}\033[0m"


def print_report(report: Report) -> None:
    on_terminal = sys.stdout.isatty()
    coloured = wants_colour()
    width = shutil.get_terminal_size().columns if on_terminal else 0

    def paint(text: str, colour: str) -> str:
        return f"\033[{colour}m{text}\033[0m" if coloured else text

    notices = [f"Note: {_clip(notice)}" for notice in report.notices]
    if len(notices) > _MOST_NOTICES and not on_terminal:
        notices[_MOST_NOTICES:] = [f"Note: {len(notices) - _MOST_NOTICES} more notes are {report.overflow}"]
    lines = [paint(printable(report.heading), BOLD), *notices]
    ending = ["", *map(printable, report.closing), summary_line(report.summary)]
    sections = [section for section in report.sections if section.rows]
    tables = [_table(section.rows, width) for section in sections]
    room = _BUDGET - len("\n".join(lines + ending)) - sum(len(section.title) + 60 for section in sections)
    counts = [len(table) for table in tables] if on_terminal else _share(tables, room)
    for section, table, count in zip(sections, tables, counts):
        title = f"{section.title} ({len(table):,})" if section.is_counted else section.title
        lines += ["", *([paint(title, section.colour)] if section.title else []), *table[:count]]
        if count < len(table):
            lines.append(f"  ... {len(table) - count:,} more rows are {report.overflow}")
    print("\n".join(lines + ending))


def summary_line(summary: Mapping[str, object]) -> str:
    return " ".join(["SUMMARY", *(f"{key}={value}" for key, value in summary.items())])


def size_of(items: Sequence[AnyItem]) -> str:
    is_complete = all(item.size is None or item.size.bytes_complete for item in items)
    return size_text(sum(item.bytes for item in items), is_complete)


def size_text(size: int, is_complete: bool) -> str:
    if is_complete:
        return human_size(size)
    return f"over {human_size(size)}"


def _clip(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 3] + "..."


def _table(rows: Sequence[Row], width: int) -> list[str]:
    """One string a row. On a terminal, free text that does not fit goes on lines of its own."""
    cells = [[_clip(cell) for cell in row.cells] for row in rows]
    widths = [min(max(map(display_width, column)), _WIDEST_COLUMN) for column in zip(*cells)][:-1]
    table = []
    for row, (*fixed, text) in zip(rows, cells):
        start = "  " + "".join(
            cell + " " * max(size - display_width(cell), 0) + "  " for cell, size in zip(fixed, widths) if size
        )
        details = [_clip(detail) for detail in row.details]
        if width and display_width(start + text) > width:
            text, details = "", [text, *details]
        wrapped = (line for detail in details for line in _wrap(detail, width - 6))
        table.append("\n      ".join([(start + text).rstrip(), *wrapped]))
    return table


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False) if width > 20 else [text]


def _share(tables: Sequence[Sequence[str]], room: int) -> list[int]:
    """How many rows of each table fit. They take turns, so that a long one cannot push out the others."""
    counts = [0] * len(tables)
    for turn in range(max(map(len, tables), default=0)):
        for number, table in enumerate(tables):
            if counts[number] == turn < len(table) and len(table[turn]) < room:
                room -= len(table[turn]) + 1
                counts[number] += 1
    return counts
