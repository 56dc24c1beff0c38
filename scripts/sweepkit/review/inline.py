"""Markdown within a line, as HTML. Every character of the source is escaped, and no tag made here loads anything."""

from __future__ import annotations

import html
import re

_TOKEN = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?<!`)(?P<ticks>`{1,4})(?!`)(?P<code>.{1,1000}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?P<bang>!?)\[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,400})\]"
    r"\(\s*<?(?P<target>(?:[^\s()<>]|\([^\s()]{0,200}\)){0,1000})>?(?:\s+\"[^\"]{0,200}\")?\s*\)"
    r"|<(?P<bracketed>https?://[^\s<>]{1,1000})>|\b(?P<url>https?://[^\s<>`]{0,1000}[^\s<>`.,;:!?)\]'\"*_])"
    r"|(?P<entity>&#?\w{2,10};)"
    r"|(?P<mark>\*{1,3}|~~|(?<!\w)_{1,3}|_{1,3}(?!\w))"
    r"|(?P<br><br\s*/?>|(?<! ) {2,}\n|\\\n)",
    re.DOTALL,
)
_SAFE_LINK = re.compile(r"(?:https?://|mailto:)", re.IGNORECASE)
_EMPHASIS = {1: ("<em>", "</em>"), 2: ("<strong>", "</strong>"), 3: ("<strong><em>", "</em></strong>")}
# Direction overrides and controls could make a note read as something that it is not.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape(text: str) -> str:
    return html.escape(_INVISIBLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text))


def render_inline(text: str, in_link: bool = False) -> str:
    parts: list[str] = []
    unclosed: dict[str, int] = {}  # emphasis mark -> its place in `parts`, innermost last
    position = 0
    for token in _TOKEN.finditer(text):
        parts.append(escape(text[position : token.start()]))
        position, mark = token.end(), token["mark"]
        if not mark:
            parts.append(_element(token, in_link))
        elif mark in unclosed and text[token.start() - 1].strip():
            opened = unclosed[mark]
            unclosed = {other: place for other, place in unclosed.items() if place < opened}
            parts[opened], closing = ("<del>", "</del>") if mark == "~~" else _EMPHASIS[len(mark)]
            parts.append(closing)
        else:
            if text[position : position + 1].strip():
                unclosed[mark] = len(parts)
            parts.append(mark)
    return "".join(parts) + escape(text[position:])


def _element(token: re.Match[str], in_link: bool) -> str:
    if token["code"]:
        return f"<code>{escape(token['code'].strip())}</code>"
    if token["br"]:
        return "<br>"
    if token["escaped"] or token["entity"]:
        return escape(token["escaped"] or html.unescape(token["entity"]))
    if token["bang"]:
        description = escape(token["label"] or token["target"])
        return f'<span class="image" title="{escape(token["target"])}">image: {description}</span>'
    target = token["url"] or token["bracketed"] or token["target"]
    label = escape(target) if token["label"] is None else render_inline(token["label"], in_link=True)
    if in_link or not _SAFE_LINK.match(target):
        return f'<span class="link" title="{escape(target)}">{label}</span>'
    return f'<a href="{escape(target)}" target="_blank" rel="noopener noreferrer">{label}</a>'
