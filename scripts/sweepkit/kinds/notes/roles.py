"""Markdown that has a job to do, and so is never a candidate. Rules go by role and structure."""

from __future__ import annotations

import os
import re
from typing import Iterable, Iterator

from sweepkit.kinds.notes import places
from sweepkit.kinds.notes.reader import Document

OTHER_PEOPLES = {
    *("node_modules", "bower_components", "vendor", "vendored", "third_party", "third-party", "thirdparty"),
    *("site-packages", ".venv", "venv", ".tox", ".nox", "pods", ".git", ".yarn", ".bundle", ".terraform"),
}
_STANDARD_NAME = re.compile(
    r"(?:readme|license|licence|copying|changelog|contributing|agents|claude|gemini)(?:[._-]\w\w(?:[_-]\w\w)?|\..*)?"
    r"|(?:changes|history|news|notice|authors|contributors|maintainers|security|support|governance|citation|credits)"
    r"|(?:code[_-]of[_-]conduct|release[_-]?notes.*|skill|agent|warp|qwen|crush|conventions|copilot-instructions)"
    r"|.*\.(?:prompt|instructions|agent|chatmode)|(?:adr|rfc|pep|kep)[_-]?\d+.*|_?index|_sidebar|\.aider\..*"
)
_CONFIGURATION = {
    *("rules", "commands", "command", "prompts", "workflows", "skills", "agents", "agent", "steering", "settings"),
    *("templates", "memory", "memories", "hooks", "instructions", "output-styles", "chatmodes", "plugins"),
}
_TOOL_FOLDER = re.compile(
    r"(?:^|/)(?:\.github|\.gitlab|\.gitea|\.specify|\.changeset|\.clinerules|\.?_?bmad-core|memory-bank|\.loose-ends"
    r"|openspec/specs|\.planning(?!/(?:phases|quick|debug|milestones)/))/|(?:^|/)openspec/[^/]+$"
)
_DATA_WORDS = {
    *(word + ending for word in ("fixture", "template", "example", "benchmark", "snapshot") for ending in ("", "s")),
    *("testdata", "golden", "samples", "corpus", "prompts"),
}
_TEMPLATE_NAME = re.compile(r"^template|templates?$")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:(?:tests?|__tests__)/[^/]+|test[_-](?:cases|data|files))/")
_PUBLISHED_FOLDERS = {
    *("rfc", "rfcs", "adr", "adrs", "decisions", "decision-records", "peps", "keps", "posts", "_posts", "_drafts"),
    *("blog", "articles", "news", "changelog", "changelogs", "changelog.d", "releases", "release-notes", "man"),
}
# A site generator's file -> where its pages are, from the folder of that file.
_SITES = (
    (re.compile(r"mkdocs\.ya?ml|docusaurus\.config\.\w+"), ("docs/", "versioned_docs/", "i18n/")),
    (re.compile(r"book\.toml"), ("src/",)),
    (re.compile(r"(?:astro|nuxt|contentlayer)\.config\.\w+|hugo\.\w+|gatsby-config\.\w+"), ("content/", "src/")),
    (re.compile(r"_config\.ya?ml|conf\.py|mint\.json|docs\.json|_sidebar\.md|\.gitbook\.ya?ml|_toc\.yml"), ("",)),
)
_PAGE_FIELDS = {"layout", "permalink", "slug", "sidebar", "sidebar_position", "sidebar_label", "nav_order", "weight"}
_INSTRUCTION_FIELDS = {"allowed-tools", "argument-hint", "alwaysapply", "globs", "applyto", "inclusion"}


class Roles:
    def __init__(self, paths: Iterable[str]) -> None:
        """`paths` are all the files around, since a folder's role can lie in what else it holds."""
        self._skills: set[str] = set()
        self._sites: set[str] = set()
        self._states: set[str] = set()
        any_site = re.compile("|".join(f"(?:{marker.pattern})" for marker, _ in _SITES))
        for path in paths:
            name = path.rpartition("/")[2]
            folder = path[: -len(name)]
            if name == "SKILL.md":
                self._skills.add(folder)
            elif name == "STATE.md" and os.path.basename(folder[:-1]).startswith("."):
                self._states.add(folder)
            elif any_site.fullmatch(name):
                self._sites.update(
                    folder + page for marker, pages in _SITES if marker.fullmatch(name) for page in pages
                )
            elif folder.endswith((".vitepress/", ".vuepress/")):
                self._sites.add(folder[: folder.rindex(".")])
        self._sites.discard("")  # a site at the root shares its folder with everything else

    def has_role(self, path: str) -> bool:
        lower, above = path.lower(), list(_folders_above(path))
        if _STANDARD_NAME.fullmatch(places.stem(lower)) or _TOOL_FOLDER.search(lower) or above[-1] in self._states:
            return True
        if is_other_peoples(path) or _is_agent_configuration(lower.split("/")[:-1]):
            return True
        collection = places.collection(path)
        among_notes = bool(collection) or places.in_scratch(path)
        if any(folder in self._skills and (folder or not among_notes) for folder in above):
            return True
        # Below a folder of notes, a name is a subject, and may well be "fix-the-templates".
        if _is_data_or_record(collection or path):
            return True
        if collection:
            return _is_data_or_record(path, whole_names=True)
        return not among_notes and any(folder in self._sites for folder in above)


def is_other_peoples(path: str) -> bool:
    return not OTHER_PEOPLES.isdisjoint(path.lower().split("/"))


def declares_role(path: str, document: Document) -> bool:
    """By its front matter: a site's page, or an agent's command or prompt."""
    fields = document.fields.keys()
    if places.in_scratch(path) or places.collection(path):
        return not fields.isdisjoint({"layout", "permalink"})
    is_described = "description" in fields and ("name" in fields or not _CONFIGURATION.isdisjoint(path.split("/")))
    return is_described or not fields.isdisjoint(_PAGE_FIELDS | _INSTRUCTION_FIELDS)


def _folders_above(path: str) -> Iterator[str]:
    yield ""
    yield from (path[: end + 1] for end, char in enumerate(path) if char == "/")


def _is_agent_configuration(folders: list[str]) -> bool:
    hidden = next((depth for depth, name in enumerate(folders) if name.startswith(".")), len(folders))
    return any(name in _CONFIGURATION or name.startswith("rules-") for name in folders[hidden + 1 :])


def _is_data_or_record(path: str, whole_names: bool = False) -> bool:
    *folders, name = path.split("/")
    lowered = {folder.lower() for folder in folders}
    folder_words = lowered if whole_names else {word for folder in folders for word in places.words(folder)}
    is_template = bool(_TEMPLATE_NAME.search(places.stem(name).lower()))
    is_data = not _DATA_WORDS.isdisjoint(folder_words) or bool(_TEST_FOLDER.search(path.lower()))
    return is_template or is_data or not _PUBLISHED_FOLDERS.isdisjoint(lowered)
