"""Which notes does a text point at?

A *mention* is a path as someone wrote it: in a link, in code or in plain text. It is resolved
against the citing file's folder, then against the root, then as the ending of just one path.
A mention of the folder of a series counts for every note in it, and one of any folder for
the documents directly in it.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from typing import Collection, Iterable, Iterator

from sweepkit.kinds.notes import places

# The end of a markdown file's name, but not of "a.mdx" or "a.md.bak".
_SUFFIX = re.compile(r"\.(?:md|markdown|MD|MARKDOWN|Md)(?![\w-]|\.\w)")
# A word ends at a space, a quote, a bracket or punctuation, curly and full-width forms included.
_WORD_BREAKS = r"\s\"'`<>()\[\]|,;=*\u201c\u2018\uff08\uff1a\u3001\uff0c"
_WORD = re.compile(rf"[^{_WORD_BREAKS}]*")
_WORD_BREAK = re.compile(rf"[{_WORD_BREAKS}]")
# The name in [[name]], [[name|label]] or [[name#section]].
_WIKI_LINK = re.compile(r"\[\[([^\]\[|#\n]{1,200})")
# The first group is the target of [label](target), and the second is a `word` in backticks.
_LINK_OR_CODE = re.compile(r"\]\(<?([^)>#\s]{1,300})|`([^`\s]{1,300})`")
_BARE_FOLDER = re.compile(
    r"(?<![^\s(@])"  # it starts a word
    r"([\w.-]{1,80}(?:/[\w.-]{1,80}){1,9})"  # two to ten names with slashes between
    r"/?(?![\w/])"
)
# The path in a forge's address for a file: https://host/owner/repo/blob/BRANCH/PATH.
_FORGE_ADDRESS = re.compile(r"https?://.*?/(?:blob|tree|raw|edit)/[^/]+/(.*)")
_LEADING_PARENTS = re.compile(r"^(\.\./)+")
# A fold names the note that it came from, which is no reason to keep that note.
_FOLDED_HEADING = re.compile(r"(?m)^#+ Folded in from .*")
_LONGEST_MENTION = 400


class Resolver:
    def __init__(self, paths: Collection[str], notes: Collection[str], root: str, prose: Collection[str] = ()) -> None:
        """`paths` has all markdown, lest a mention of a document land on a note of the same name.

        `prose` has the other files that are worth finding, since they may lead on to a note.
        """
        self._root = root
        self._in_folder: dict[str, list[str]] = defaultdict(list)  # what a mention of each folder leads to
        self._note_names = set()  # of a name with spaces, only the last word
        for path in notes:
            self._note_names.add(_last_word(path).rpartition("/")[2])
            series = places.series_folder(path)
            if series:
                self._in_folder[series].append(path)
        self._plain_texts = [path for path in prose if not places.is_markdown(path)]
        for path in prose:
            self._note_names.add(_last_word(path).rpartition("/")[2])
            self._in_folder[posixpath.dirname(path)].append(path)
        self._files = _PathIndex(paths)
        self._folders = _PathIndex(filter(None, self._in_folder))
        # In a text, nothing shows where a path with spaces or brackets begins. So its endings are
        # filed under their last word, and each is tried in full.
        self._multiword_endings: dict[str, set[str]] = defaultdict(set)
        for path in filter(_WORD_BREAK.search, paths):
            endings = filter(_WORD_BREAK.search, endings_of(path))
            self._multiword_endings[_last_word(path)].update(endings)

    def cited(self, citing: str, text: str) -> set[str]:
        """These are the paths that the text of the file `citing` points at."""
        folder = posixpath.dirname(citing)
        if "Folded in from" in text:
            text = _FOLDED_HEADING.sub("", text)
        found = set()
        for mention in set(self._file_mentions(text)):
            found.add(self._files.resolve(self._as_path(mention), folder))
        if places.is_markdown(citing):
            links_and_code = set(_LINK_OR_CODE.findall(text))
            found.update(self._linked_without_suffix(text, links_and_code, folder))
            found.update(self._in_named_folders(text, links_and_code, folder))
        found.update(path for path in self._plain_texts if posixpath.basename(path) in text)
        return found - {"", citing}

    def _file_mentions(self, text: str) -> Iterator[str]:
        """Each is found by its suffix and read backwards, which is far quicker than forwards."""
        for suffix in _SUFFIX.finditer(text):
            before = text[max(suffix.start() - _LONGEST_MENTION, 0) : suffix.end()]
            word = _last_word(before)
            longest = ""
            for ending in self._multiword_endings.get(word, ()):
                if len(ending) > len(longest) and before.endswith(ending):
                    longest = ending
            if longest:
                yield _last_word(before[: -len(longest)]) + longest
            elif self._may_name_a_note(word):
                yield word

    def _may_name_a_note(self, word: str) -> bool:
        if "%" in word:  # it has to be decoded first
            return True
        name = word.replace("\\", "/").rpartition("/")[2]
        return name.rpartition(":")[2].lstrip("@") in self._note_names

    def _linked_without_suffix(self, text: str, links_and_code: set[tuple[str, str]], folder: str) -> Iterator[str]:
        for name in set(_WIKI_LINK.findall(text)):
            for suffix in places.SUFFIXES:
                yield self._files.resolve(name.strip() + suffix, folder)
        for link, _ in links_and_code:
            if link and not places.is_markdown(link):
                yield self._files.resolve(self._as_path(link) + ".md", folder)

    def _in_named_folders(self, text: str, links_and_code: set[tuple[str, str]], folder: str) -> Iterator[str]:
        if not self._in_folder:
            return
        with_slashes = " ".join(word for word in text.split() if "/" in word)  # only for speed
        mentions = {path.rstrip(".") for path in _BARE_FOLDER.findall(with_slashes)}
        for link, code in links_and_code:
            if link:
                mentions.add(link)
            elif "/" in code or "-" in code:  # one plain word, such as `auth`, is too weak a sign
                mentions.add(code)
        for mention in mentions:
            named = self._folders.resolve(self._as_path(mention).rstrip("/"), folder)
            if named:
                yield from self._in_folder[named]

    def _as_path(self, mention: str) -> str:
        """This takes off escapes, and whatever comes before the path within the repository."""
        if "%" in mention:
            from urllib.parse import unquote  # it is slow to load, and seldom needed

            mention = unquote(mention)
        mention = mention.replace("\\_", "_").replace("\\", "/")
        if mention.startswith(("http://", "https://")):
            address = _FORGE_ADDRESS.match(mention)
            return f"/{address[1]}" if address else ""
        mention = mention.rpartition(f"{self._root}/")[2].lstrip("@")
        first, slash, rest = mention.partition("/")
        if rest and ("$" in first or "}" in first):  # $ROOT/docs/x.md
            return _LEADING_PARENTS.sub("", rest)
        if mention in self._files.paths:
            return mention
        return first.rpartition(":")[2] + slash + rest  # see:docs/x.md


class _PathIndex:
    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = set(paths)
        self._by_ending: dict[str, str] = {}  # "" for an ending that several paths share
        for path in self.paths:
            for ending in endings_of(path):
                self._by_ending[ending] = "" if ending in self._by_ending else path

    def resolve(self, mention: str, folder: str) -> str:
        """The result is empty if the mention names nothing, or could name several things."""
        from_folder = posixpath.normpath(posixpath.join(folder, mention))
        if from_folder in self.paths:
            return from_folder
        from_root = posixpath.normpath(mention.lstrip("/"))
        if from_root in self.paths:
            return from_root
        return self._by_ending.get(from_root, "")


def endings_of(path: str) -> list[str]:
    """For a/b/c.md they are itself, b/c.md and c.md."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _last_word(text: str) -> str:
    backwards = _WORD.match(text[::-1])
    return backwards[0][::-1] if backwards else ""
