"""Which lines of a markdown file are prose. The reader, the editors and the renderer go by this."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

# The kinds of line.
PROSE, FRONT_MATTER, CODE, COMMENT = range(4)

LIST_MARKER = r"(?:[-*+]|\d{1,9}[.)])[ \t]+"  # "- " or "1. ", as part of a pattern

# "- [x] ". The groups are the margin, with any quote marks, and the mark in the box.
BOX = re.compile(r"([ \t>]*)" + LIST_MARKER + r"\[([ xX~/-])\]\*?(?:[ \t]|$)")
# "## Text". The groups are the hashes and the text.
HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+(.*))?$")
# "===" or "---", which makes a heading of the line above.
UNDERLINE = re.compile(r" {0,3}(=+|-{2,})[ \t]*$")
# The group is the fence that opens a block of code. With more backticks after it, it is a span.
FENCE = re.compile(r"[ \t>]*(?:" + LIST_MARKER + r")?(`{3,}(?=[^`]*$)|~{3,})")
# "key:", "key =" or "[table]".
_FRONT_MATTER_KEY = re.compile(r"[\w\"'\[][^:=]*[:=\]]")
_CODE_SPAN = re.compile(r"`[^`]*`")


class Layout(NamedTuple):
    kinds: list[int]  # one for each line
    open_fence: str  # the fence that the file never closes, else ""


def front_matter_length(lines: Sequence[str]) -> int:
    """The length includes both delimiters. It is 0 where the first line is only a rule."""
    if not lines:
        return 0
    opening = lines[0].rstrip()
    if opening not in ("---", "+++"):
        return 0
    for end in range(1, len(lines)):
        if lines[end].rstrip() in (opening, "..."):
            is_empty = end == 1
            return end + 1 if is_empty or _starts_with_a_key(lines[1:end]) else 0
    return 0


def _starts_with_a_key(lines: Sequence[str]) -> bool:
    for line in lines:
        if line.strip() and not line.startswith("#"):
            return bool(_FRONT_MATTER_KEY.match(line))
    return False


def closes(fence: str, line: str) -> bool:
    """A line closes a fence if it has only the fence's character, at least as many times."""
    bare = line.strip(" \t>")
    return bare.startswith(fence) and not bare.strip(fence[0])


def layout(lines: Sequence[str]) -> Layout:
    """This runs for every line of every note, so a test with `in` comes before each pattern."""
    kinds = [FRONT_MATTER] * front_matter_length(lines)
    fence = ""
    in_comment = False
    last_comment_end = _last_comment_end(lines)  # a comment that never ends hides nothing
    for number in range(len(kinds), len(lines)):
        line = lines[number]
        kind = PROSE
        if fence:
            kind = CODE
            if fence in line and closes(fence, line):
                fence = ""
        elif in_comment:
            kind = COMMENT
            if "-->" in line:
                in_comment = _opens_comment(line) and number < last_comment_end
        elif ("```" in line or "~~~" in line) and (opening := FENCE.match(line)):
            kind = CODE
            fence = opening[1]
        elif "<!--" in line:
            in_comment = _opens_comment(line) and number < last_comment_end
            ends_in_comment = in_comment or line.rstrip().endswith("-->")
            if ends_in_comment and line.lstrip().startswith("<!--"):
                kind = COMMENT
        kinds.append(kind)
    return Layout(kinds, fence)


def _last_comment_end(lines: Sequence[str]) -> int:
    for number in reversed(range(len(lines))):
        if "-->" in lines[number]:
            return number
    return -1


def _opens_comment(line: str) -> bool:
    """This says whether a comment is still open at the end of the line."""
    outside_code = _CODE_SPAN.sub("", line)
    return outside_code.rfind("<!--") > outside_code.rfind("-->")


def heading_text(raw: str | None) -> str:
    """A heading may close with hashes, which are no part of its text. The one in "C#" is."""
    text = (raw or "").strip()
    bare = text.rstrip("#")
    if not bare or bare[-1] in " \t":
        return bare.rstrip()
    return text
