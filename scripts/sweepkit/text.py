"""Turning names and sizes into text that is safe to show."""

from __future__ import annotations

import re
import shlex
import string
import unicodedata
from typing import Sequence

_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_URL_SECRET_PARAMETER = re.compile(r"(?i)([?&][\w-]{0,30}(?:token|key|secret|password)=)[^&\s'\"]+")
_SECRET_NAME = r"[\w.-]{0,40}(?:token|key|secret|pass(?:w(?:or)?d)?|pwd|pat|auth|authorization|credentials?|bearer)"
_SECRET_FLAG = re.compile(rf"(?i)-{_SECRET_NAME}|--header|(?-i:-H)|--user")
_SECRET_IN_URL = re.compile(r"(?<=://)\S*(?=@)|(?<=/)(?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{20,}(?=/(?:mcp|sse))")
_SECRET_VALUE = re.compile(
    rf"(?i)(?<![\w.-])({_SECRET_NAME}(?:\\?[\"']? ?[=:] ?\\?[\"']?(?:bearer |basic |token )?)"
    rf"|-{_SECRET_NAME} |bearer )[^\s\"']+"
    r"|\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox\w)[-_][\w-]{12,}"
)
_MAY_HOLD_A_SECRET = re.compile(r"(?i)[-_=:@]|bearer")
_MOST_TO_REDACT = 2000


def printable(text: str) -> str:
    """Escape control and invisible characters, so that a name cannot forge a line or move the cursor."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escape(char) for char in text)


def _escape(char: str) -> str:
    if "\udc80" <= char <= "\udcff":  # a byte that was not valid in the file system's encoding
        return f"\\x{ord(char) - 0xDC00:02x}"
    return char.encode("unicode_escape").decode("ascii")


def redact(text: str) -> str:
    return _URL_SECRET_PARAMETER.sub(r"\1***", _URL_CREDENTIALS.sub("***@", text))


def redact_command(words: Sequence[str]) -> str:
    """The start of a command line, without what looks like a secret."""
    line = " ".join(words)[:_MOST_TO_REDACT]
    if not _MAY_HOLD_A_SECRET.search(line):
        return line
    kept, is_secret = [], False
    for word in words[:200]:  # ps splits a value at its spaces, so all is hidden up to the next flag
        kept.append("***" if is_secret and not word.startswith("-") else word)
        is_secret = bool(_SECRET_FLAG.fullmatch(word)) if word.startswith("-") else is_secret
    line = redact(_SECRET_IN_URL.sub("***", " ".join(kept)[:_MOST_TO_REDACT]))
    return _SECRET_VALUE.sub(lambda match: f"{match[1] or ''}***", line)


def shell_command(*words: str) -> str:
    return " ".join(_shell_word(word) for word in words)


def _shell_word(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    escaped, is_after_byte = "", False
    for char in word:
        # ksh would take a hex digit after \xHH as part of it.
        is_after_byte = not char.isprintable() or char in "\\'!" or (is_after_byte and char in string.hexdigits)
        raw = char.encode(errors="surrogateescape" if "\udc80" <= char <= "\udcff" else "replace")
        escaped += "".join(f"\\x{byte:02x}" for byte in raw) if is_after_byte else char
    return f"$'{escaped}'"


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def human_size(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.1f} {unit}" if size < 9.95 and unit != "B" else f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} TB"


def human_age(seconds: float) -> str:
    unit, length = next((pair for pair in (("d", 86400), ("h", 3600), ("min", 60)) if seconds >= 2 * pair[1]), ("s", 1))
    return f"{seconds // length:.0f} {unit}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_of(names: Sequence[str], limit: int = 3) -> str:
    rest = len(names) - limit
    return ", ".join(names[:limit]) + (f" and {rest:,} more" if rest > 0 else "")
