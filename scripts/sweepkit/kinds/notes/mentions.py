"""Which notes does a text point at? A mention resolves against the citing file, then the root, then a unique suffix."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from typing import Collection, Iterable, Iterator
from urllib.parse import unquote

from sweepkit.kinds.notes import places

_SUFFIX = re.compile(r"\.(?:md|markdown|MD|MARKDOWN|Md)(?![\w-]|\.\w)")
_STOPS = r"\s\"'`<>()\[\]|,;=*\u201c\u2018\uff08\uff1a\u3001\uff0c"
_REVERSED_WORD = re.compile(rf"[^{_STOPS}]*")
_HAS_STOP = re.compile(rf"[{_STOPS}]")
_WIKI_LINK = re.compile(r"\[\[([^\]\[|#\n]{1,200})")
_LINK_OR_CODE = re.compile(r"\]\(<?([^)>#\s]{1,300})|`([^`\s]{1,300})`")
_BARE_FOLDER = re.compile(r"(?<![^\s(@])([\w.-]{1,80}(?:/[\w.-]{1,80}){1,9})/?(?![\w/])")
_HOSTED = re.compile(r"https?://.*?/(?:blob|tree|raw|edit)/[^/]+/(.*)")
_FOLDED_HEADING = re.compile(r"(?m)^#+ Folded in from .*")
_LONGEST = 400


class Resolver:
    def __init__(self, paths: Collection[str], notes: Collection[str], root: str) -> None:
        """`paths` is all markdown, since a mention of a document must not land on a note of the same name."""
        self._root = root
        self._runs: dict[str, list[str]] = defaultdict(list)
        for path in notes:
            if run := places.run_folder(path):
                self._runs[run].append(path)
        self._files = _Index(paths)
        self._folders = _Index(self._runs)
        self._note_endings = {_last_word(path).rpartition("/")[2] for path in notes}
        # A path with spaces or brackets shows only its last word, so its longer endings are tried in full.
        self._awkward: dict[str, set[str]] = defaultdict(set)
        for path in filter(_HAS_STOP.search, paths):
            self._awkward[_last_word(path)].update(ending for ending in _endings(path) if _HAS_STOP.search(ending))

    def cited(self, citing: str, text: str) -> set[str]:
        folder, is_markdown = posixpath.dirname(citing), places.is_markdown(citing)
        if "Folded in from" in text:
            text = _FOLDED_HEADING.sub("", text)
        found = {self._files.resolve(self._cleaned(mention), folder) for mention in set(self._file_mentions(text))}
        if is_markdown:
            found.update(self._other_links(text, folder))
        return found - {"", citing}

    def _file_mentions(self, text: str) -> Iterator[str]:
        for match in _SUFFIX.finditer(text):
            before = text[max(match.start() - _LONGEST, 0) : match.end()]
            word = _last_word(before)
            longer = [ending for ending in self._awkward.get(word, ()) if before.endswith(ending)]
            if longer:
                ending = max(longer, key=len)
                yield _last_word(before[: -len(ending)]) + ending
            elif (
                "%" in word
                or word.replace("\\", "/").rpartition("/")[2].rpartition(":")[2].lstrip("@") in self._note_endings
            ):
                yield word

    def _other_links(self, text: str, folder: str) -> Iterator[str]:
        for name in set(_WIKI_LINK.findall(text)):
            yield from (self._files.resolve(name.strip() + suffix, folder) for suffix in places.SUFFIXES)
        targets = set(_LINK_OR_CODE.findall(text))
        for link in (link for link, _ in targets if link and not places.is_markdown(link)):
            yield self._files.resolve(self._cleaned(link) + ".md", folder)
        if self._runs:
            bare = (path.rstrip(".") for path in _BARE_FOLDER.findall(text))
            # One plain word in backticks is too weak a sign: runs have names such as "auth".
            for mention in {*(link or code for link, code in targets if link or "/" in code or "-" in code), *bare}:
                yield from self._runs.get(self._folders.resolve(self._cleaned(mention).rstrip("/"), folder), ())

    def _cleaned(self, mention: str) -> str:
        mention = unquote(mention).replace("\\_", "_").replace("\\", "/")
        if mention.startswith(("http://", "https://")):
            hosted = _HOSTED.match(mention)
            return f"/{hosted[1]}" if hosted else ""
        mention = mention.rpartition(f"{self._root}/")[2].lstrip("@")
        first, _, rest = mention.partition("/")
        if rest and ("$" in first or "}" in first):  # $ROOT/docs/x.md
            return re.sub(r"^(\.\./)+", "", rest)
        return mention if mention in self._files.paths else first.rpartition(":")[2] + mention[len(first) :]


class _Index:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = set(paths)
        self._by_ending: dict[str, str] = {}
        for path in self.paths:
            for ending in _endings(path):
                self._by_ending[ending] = "" if ending in self._by_ending else path

    def resolve(self, mention: str, folder: str) -> str:
        """Empty if it names nothing, or could name several things."""
        beside, from_root = (
            posixpath.normpath(path) for path in (posixpath.join(folder, mention), mention.lstrip("/"))
        )
        return next((path for path in (beside, from_root) if path in self.paths), self._by_ending.get(from_root, ""))


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _last_word(text: str) -> str:
    match = _REVERSED_WORD.match(text[::-1])
    return match[0][::-1] if match else ""
