"""Reading a note: its headings, boxes, status and banner. Fences, comments and front matter hold none of those."""

from __future__ import annotations

import re
from typing import NamedTuple

from sweepkit.core import markdown
from sweepkit.core.markdown import BOX, FRONT_MATTER, HEADING, PROSE, UNDERLINE

_BANNER = re.compile(r" {0,3}> *(?:\*\*)?Parked\b(?:\*\*)?:? *(?:\d{4}-\d\d-\d\d|[\u2014-]|$)")
_FIELD = re.compile(r"""["']?([\w-]+)["']? *[:=] *(.*)""")
_STATUS = re.compile(r"(?i)[\W_]{0,12}(?:current |overall |implementation |project )?status[*_ ]*[:|][*_ ]*(\S.*)")
_FINISHED = re.compile(
    r"(?i)[\W_]*(?:all |fully |100% )?(?:done|complete|completed|shipped|implemented|merged|resolved|closed|fixed"
    r"|archived|superseded|obsolete|passed|landed|released|finished|verified|deployed)\b"
)
_QUALIFIED = re.compile(r"(?i)\b(?:except|but|pending|partial|partially|awaiting|remaining|in progress|not)\b")
_LIST_OR_BLOCK = re.compile(r"\s*(?:[-*+] |\d+[.)] |[>|#])| {4}|\t")
_STATUS_LINES = 30


class Heading(NamedTuple):
    line: int
    last_line: int  # an underlined heading takes two
    level: int
    text: str


class Box(NamedTuple):
    line: int
    is_open: bool


class Document(NamedTuple):
    lines: list[str]
    kinds: list[int]
    fields: dict[str, str]  # of the front matter
    headings: list[Heading]
    boxes: list[Box]
    banner: int | None  # the line of a Parked banner
    status: str

    @property
    def open_boxes(self) -> int:
        return sum(box.is_open for box in self.boxes)

    @property
    def title(self) -> Heading | None:
        """A heading that nothing but front matter, comments and a banner comes before."""
        first = self.headings[0] if self.headings else None
        before = range(first.line if first else 0)
        has_text = any(
            self.kinds[n] in (PROSE, markdown.CODE) and self.lines[n].strip() and n != self.banner for n in before
        )
        return None if has_text else first

    @property
    def prose(self) -> str:
        return "\n".join(line for line, kind in zip(self.lines, self.kinds) if kind == PROSE)

    @property
    def is_marked_finished(self) -> bool:
        return bool(_FINISHED.match(self.status)) and not _QUALIFIED.search(self.status)

    @property
    def is_marked_unfinished(self) -> bool:
        return bool(self.status) and not self.is_marked_finished


def read(text: str) -> Document:
    lines = text.split("\n")
    kinds = markdown.layout(lines).kinds
    fields: dict[str, str] = {}
    headings, boxes, banner = [], [], None
    for number, (line, kind) in enumerate(zip(lines, kinds)):
        if kind == FRONT_MATTER and (field := _FIELD.match(line)):
            fields[field[1].lower()] = field[2].strip("\"' ")
        if kind != PROSE or not line:
            continue
        if "[" in line and (box := BOX.match(line)):
            boxes.append(Box(number, box[2] not in "xX"))
        elif heading := _heading_ending_at(lines, kinds, number):
            headings.append(heading)
        elif banner is None and "Parked" in line and _BANNER.match(line):
            banner = number
    return Document(lines, kinds, fields, headings, boxes, banner, fields.get("status") or _stated_status(lines, kinds))


def _heading_ending_at(lines: list[str], kinds: list[int], number: int) -> Heading | None:
    line = lines[number]
    if line[0] not in "#=- ":
        return None
    if match := HEADING.match(line):
        return Heading(number, number, len(match[1]), markdown.heading_text(match[2]))
    if not number or not UNDERLINE.match(line):
        return None
    above = lines[number - 1]
    stands_alone = number == 1 or kinds[number - 2] != PROSE or not lines[number - 2].strip()
    if kinds[number - 1] == PROSE and above.strip(" -=") and stands_alone and not _LIST_OR_BLOCK.match(above):
        return Heading(number - 1, number, 1 if "=" in line else 2, above.strip())
    return None


def _stated_status(lines: list[str], kinds: list[int]) -> str:
    """From a line such as `**Status:** Draft` near the top."""
    start = markdown.front_matter_length(lines)
    top = (line for line, kind in zip(lines[start : start + _STATUS_LINES], kinds[start:]) if kind == PROSE)
    return next((match[1].strip("*_| ") for match in map(_STATUS.match, top) if match), "")
