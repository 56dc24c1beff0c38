"""Markdown within a line, as HTML. Every character of the source is escaped, and no tag made here loads anything."""

from __future__ import annotations

import html
import re

# Most repeats have a bound, so that no text can make the search slow.
_TOKEN = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?<!`)(?P<ticks>`{1,4})(?!`)(?P<code>.{1,1000}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?P<bang>!?)\[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,400})\]"
    r"\(\s*<?(?P<target>(?:[^\s()<>]|\([^\s()]{0,200}\)){0,1000})>?(?:\s+\"[^\"]{0,200}\")?\s*\)"
    r"|<(?P<bracketed>https?://[^\s<>]{1,1000})>"
    r"|\b(?P<url>https?://[^\s<>`]{0,1000}[^\s<>`.,;:!?)\]'\"*_])"
    r"|(?P<entity>&#?\w{2,10};)"
    r"|(?P<mark>\*{1,3}|~~|(?<!\w)_{1,3}|_{1,3}(?!\w))"
    r"|(?P<br><br\s*/?>|(?<! ) {2,}\n|\\\n)",
    re.DOTALL,
)
_SAFE_LINK = re.compile(r"(?:https?://|mailto:)", re.IGNORECASE)
_EMPHASIS_TAGS = {  # by the length of the mark
    1: ("<em>", "</em>"),
    2: ("<strong>", "</strong>"),
    3: ("<strong><em>", "</em></strong>"),
}
# Direction overrides and controls could make a text read as something that it is not.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape(text: str) -> str:
    return html.escape(_INVISIBLE.sub(_spelt_out, text))


def render_inline(text: str, in_link: bool = False) -> str:
    parts: list[str] = []
    unclosed: dict[str, int] = {}  # emphasis mark -> its index in `parts`
    position = 0
    for token in _TOKEN.finditer(text):
        parts.append(escape(text[position : token.start()]))
        position = token.end()
        mark = token["mark"]
        if not mark:
            parts.append(_element(token, in_link))
        elif mark in unclosed and _is_visible(text, token.start() - 1):
            _close_emphasis(mark, parts, unclosed)
        else:
            if _is_visible(text, token.end()):
                unclosed[mark] = len(parts)
            parts.append(mark)  # it stays plain text unless a later mark closes it
    parts.append(escape(text[position:]))
    return "".join(parts)


def _spelt_out(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def _is_visible(text: str, index: int) -> bool:
    return index < len(text) and not text[index].isspace()


def _close_emphasis(mark: str, parts: list[str], unclosed: dict[str, int]) -> None:
    """Marks that were opened inside this one are forgotten, so that tags never overlap."""
    opened_at = unclosed[mark]
    for other, index in list(unclosed.items()):
        if index >= opened_at:
            del unclosed[other]
    if mark == "~~":
        opening, closing = "<del>", "</del>"
    else:
        opening, closing = _EMPHASIS_TAGS[len(mark)]
    parts[opened_at] = opening
    parts.append(closing)


def _element(token: re.Match[str], in_link: bool) -> str:
    if token["code"]:
        return f"<code>{escape(token['code'].strip())}</code>"
    if token["br"]:
        return "<br>"
    if token["escaped"]:
        return escape(token["escaped"])
    if token["entity"]:
        return escape(html.unescape(token["entity"]))
    if token["bang"]:
        description = escape(token["label"] or token["target"])
        return f'<span class="image" title="{escape(token["target"])}">image: {description}</span>'
    return _link(token, in_link)


def _link(token: re.Match[str], in_link: bool) -> str:
    target = token["url"] or token["bracketed"] or token["target"]
    label = escape(target)
    if token["label"] is not None:
        label = render_inline(token["label"], in_link=True)
    if in_link or not _SAFE_LINK.match(target):
        return f'<span class="link" title="{escape(target)}">{label}</span>'
    return f'<a href="{escape(target)}" target="_blank" rel="noopener noreferrer">{label}</a>'
