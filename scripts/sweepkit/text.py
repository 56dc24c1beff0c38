"""Turning names and sizes into text that is safe to show."""

from __future__ import annotations

import re
import shlex
import unicodedata
from typing import Sequence

# https://USER:PASSWORD@host
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
# ?access_token=VALUE
_URL_SECRET_PARAMETER = re.compile(r"(?i)([?&][\w-]{0,30}(?:token|key|secret|password)=)[^&\s'\"]+")
_SECRET_NAME = (
    r"[\w.-]{0,40}"
    r"(?:token|key|secret|pass(?:w(?:or)?d)?|pwd|pat|auth|authorization|credentials?|bearer)"
)
# A flag whose value is in the words that follow it.
_SECRET_FLAG = re.compile(rf"(?i)-{_SECRET_NAME}|--header|(?-i:-H)|--user")
_SECRET_IN_URL = re.compile(
    r"(?<=://)\S*(?=@)"  # credentials, even with a slash in them
    r"|(?<=/)(?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{20,}(?=/(?:mcp|sse))"  # a key in an MCP server's path
)
# The first group, where it matches, is the label before the secret.
_SECRET_VALUE = re.compile(
    r"(?i)(?<![\w.-])("
    rf"{_SECRET_NAME}(?:\\?[\"']? ?[=:] ?\\?[\"']?(?:bearer |basic |token )?)"  # NAME=, or "NAME":
    rf"|-{_SECRET_NAME} |bearer "
    r")[^\s\"']+"
    r"|\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox\w)[-_][\w-]{12,}"  # a key with a known prefix
)
_MAY_HOLD_A_SECRET = re.compile(r"(?i)[-_=:@]|bearer")
_MOST_CHARACTERS = 2000
_MOST_WORDS = 200

_UNITS_OF_TIME = {"d": 86400, "h": 3600, "min": 60}


def printable(text: str) -> str:
    """Escape what is invisible, so that a name cannot forge a line or move the cursor."""
    if text.isprintable():
        return text
    return "".join(map(_printable_character, text))


def _printable_character(char: str) -> str:
    if char.isprintable():
        return char
    if _is_undecoded_byte(char):
        return f"\\x{ord(char) - 0xDC00:02x}"
    return char.encode("unicode_escape").decode("ascii")


def _is_undecoded_byte(char: str) -> bool:
    """Python uses these for bytes that are not valid in the file system's encoding."""
    return "\udc80" <= char <= "\udcff"


def redact(text: str) -> str:
    """Hide the credentials and secret parameters of any URL in the text."""
    text = _URL_CREDENTIALS.sub("***@", text)
    return _URL_SECRET_PARAMETER.sub(r"\1***", text)


def redact_command(words: Sequence[str]) -> str:
    """The start of a command line, without what looks like a secret."""
    line = " ".join(words)[:_MOST_CHARACTERS]
    if not _MAY_HOLD_A_SECRET.search(line):
        return line
    line = " ".join(_hide_values_of_secret_flags(words[:_MOST_WORDS]))[:_MOST_CHARACTERS]
    line = redact(_SECRET_IN_URL.sub("***", line))
    return _SECRET_VALUE.sub(_label_and_stars, line)


def _hide_values_of_secret_flags(words: Sequence[str]) -> list[str]:
    """Everything up to the next flag is hidden, since ps splits a value at its spaces."""
    shown = []
    is_after_secret_flag = False
    for word in words:
        if word.startswith("-"):
            is_after_secret_flag = bool(_SECRET_FLAG.fullmatch(word))
            shown.append(word)
        elif is_after_secret_flag:
            shown.append("***")
        else:
            shown.append(word)
    return shown


def _label_and_stars(secret: re.Match[str]) -> str:
    label = secret[1] or ""
    return f"{label}***"


def shell_command(*words: str) -> str:
    """One printable line that a shell reads back as these words."""
    return " ".join(map(_shell_word, words))


def _shell_word(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    quoted = ""
    is_after_escape = False
    for char in word:
        # ksh would take a hex digit after \xHH as part of it.
        would_join_escape = is_after_escape and char in "0123456789abcdefABCDEF"
        if not char.isprintable() or char in "\\'!" or would_join_escape:
            quoted += _hex_escapes(char)
            is_after_escape = True
        else:
            quoted += char
            is_after_escape = False
    return f"$'{quoted}'"


def _hex_escapes(char: str) -> str:
    errors = "surrogateescape" if _is_undecoded_byte(char) else "replace"
    return "".join(f"\\x{byte:02x}" for byte in char.encode(errors=errors))


def display_width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    width = 0
    for char in text:
        if unicodedata.combining(char):
            continue
        is_wide = unicodedata.east_asian_width(char) in ("W", "F")
        width += 2 if is_wide else 1
    return width


def shortened(text: str, length: int) -> str:
    """At most this many characters, ending in an ellipsis if any were cut."""
    if len(text) <= length:
        return text
    return text[: length - 1] + "\u2026"


def natural_order(name: str) -> list[tuple[str, int, str]]:
    """A sort key by which part-2 comes before part-10."""
    key = []
    for letters, digits in re.findall(r"([^0-9]*)([0-9]*)", name):
        number = digits.lstrip("0")
        key.append((letters, len(number), number))
    return key


def human_size(size: float) -> str:
    """Bytes as "512 B", "1.5 kB" or "20 MB"."""
    for unit in ("B", "kB", "MB", "GB"):
        if size < 9.95 and unit != "B":
            return f"{size:.1f} {unit}"
        if size < 999.5:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} TB"


def human_age(seconds: float) -> str:
    """A time in the largest unit of which it holds at least two, as "36 h" or "2 d"."""
    for unit, length in _UNITS_OF_TIME.items():
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{seconds // 1:.0f} s"


def whole_days(days: float) -> str:
    return counted(int(days), "day") if days >= 1 else "less than a day"


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, as "1 file" or "1,200 files"."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def some_of(names: Sequence[str], limit: int = 3) -> str:
    """The first few names, as "a, b, c and 4 more"."""
    shown = ", ".join(names[:limit])
    if len(names) <= limit:
        return shown
    return f"{shown} and {len(names) - limit:,} more"
