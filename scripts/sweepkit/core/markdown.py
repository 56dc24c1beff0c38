"""Which lines of a markdown file are prose. The reader, the editors and the renderer all go by this."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

PROSE, FRONT_MATTER, CODE, COMMENT = range(4)

BOX = re.compile(r"([ \t>]*)(?:[-*+]|\d{1,9}[.)])[ \t]+\[([ xX~/-])\]\*?(?:[ \t]|$)")
HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+(.*))?$")
UNDERLINE = re.compile(r" {0,3}(=+|-{2,})[ \t]*$")
FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})")
_FRONT_MATTER_KEY = re.compile(r"[\w\"'\[][^:=]*[:=\]]")
_CODE_SPAN = re.compile(r"`[^`]*`")


class Layout(NamedTuple):
    kinds: list[int]  # one for each line
    open_fence: str  # the fence that the file never closes, else ""


def front_matter_length(lines: Sequence[str]) -> int:
    opening = lines[0].rstrip() if lines else ""
    if opening not in ("---", "+++"):
        return 0
    end = next((n for n in range(1, len(lines)) if lines[n].rstrip() in (opening, "...")), 0)
    content = next((line for line in lines[1:end] if line.strip() and not line.startswith("#")), "")
    return end + 1 if end == 1 or _FRONT_MATTER_KEY.match(content) else 0  # else it is a horizontal rule


def closes(fence: str, line: str) -> bool:
    bare = line.strip(" \t>")
    return bare.startswith(fence) and not bare.strip(fence[0])


def layout(lines: Sequence[str]) -> Layout:
    kinds = [FRONT_MATTER] * front_matter_length(lines)
    last_comment_end = next((n for n in range(len(lines) - 1, -1, -1) if "-->" in lines[n]), -1)
    fence, in_comment = "", False
    for number in range(len(kinds), len(lines)):
        line, kind = lines[number], PROSE
        if fence:
            kind, fence = CODE, "" if fence in line and closes(fence, line) else fence
        elif in_comment:
            kind, in_comment = COMMENT, "-->" not in line or (_opens_comment(line) and number < last_comment_end)
        elif ("```" in line or "~~~" in line) and (opening := FENCE.match(line)):
            kind, fence = CODE, opening[1]
        elif "<!--" in line:
            in_comment = _opens_comment(line) and number < last_comment_end  # one that never ends hides nothing
            kind = (
                COMMENT if line.lstrip().startswith("<!--") and (in_comment or line.rstrip().endswith("-->")) else PROSE
            )
        kinds.append(kind)
    return Layout(kinds, fence)


def _opens_comment(line: str) -> bool:
    outside_code = _CODE_SPAN.sub("", line)
    return outside_code.rfind("<!--") > outside_code.rfind("-->")


def heading_text(raw: str | None) -> str:
    """Without the closing hashes that a heading may have."""
    text = (raw or "").strip()
    bare = text.rstrip("#")
    return bare.rstrip() if not bare or bare[-1] in " \t" else text
