"""Is this a note about work, or a document? And what kind of note?"""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from sweepkit.kinds.notes import places
from sweepkit.kinds.notes.reader import Document

PLAN = "plan"
SPEC = "spec"
REPORT = "report"
QUEUE = "queue"
HANDOFF = "handoff"
BRIEF = "brief"
NOTE = "note"

_SURE = 3  # by default, this much is enough to make a file a note


class _Meaning(NamedTuple):
    """What a word in a name or a title says."""

    kind: str
    weight: int  # how surely it means a work note


def _meaning(kind: str, weight: int, words: str) -> dict[str, _Meaning]:
    return dict.fromkeys(words.split(), _Meaning(kind, weight))


_NAME_WORDS = {
    **_meaning(HANDOFF, 3, "handoff handover checkpoint"),
    **_meaning(PLAN, 3, "plan"),
    **_meaning(PLAN, 2, "proposal tasks task roadmap refactor refactoring phase sprint prd"),
    **_meaning(SPEC, 1, "spec design requirements implementation"),
    **_meaning(REPORT, 3, "summary report findings audit investigation retrospective recap"),
    **_meaning(REPORT, 2, "analysis review results complete completed completion"),
    **_meaning(REPORT, 2, "fix fixes fixed applied verification assessment improvements done"),
    **_meaning(QUEUE, 3, "todo todos backlog"),
    **_meaning(QUEUE, 2, "queue status progress"),
    **_meaning(BRIEF, 3, "brief"),
    **_meaning(NOTE, 3, "scratch scratchpad wip brainstorm worklog"),
    **_meaning(NOTE, 2, "notes note research draft ideas issues"),
}
_MANUAL_WORDS = {
    "guide", "guidelines", "checklist", "setup", "install", "installation", "reference", "schema",
    "tutorial", "faq", "howto", "how", "manual", "quickstart", "quick", "started", "conventions",
    "policy", "runbook", "playbook", "troubleshooting", "usage", "glossary", "standards", "process",
    "procedure", "onboarding", "architecture", "overview", "testing", "tests", "deployment",
    "readme", "instructions", "releasing", "documentation",
}  # fmt: skip
_MANUAL_HEADING = re.compile(
    r"[\W\d_]*"  # a number or an emoji may come first
    r"(?:install(?:ation|ing)?|usage|prerequisites|quick ?start|getting started|troubleshooting|faq"
    r"|configuration|api reference|parameters|options|examples?|how it works|see also"
    r"|best practices)\W*$",
    re.IGNORECASE,
)
_WORK_PHRASES = (
    "next steps", "deferred", "follow-up", "follow up", "working notes", "handoff",
    "where we left off", "acceptance criteria", "success criteria", "phase 2", "open questions",
    "remaining work", "root cause", "files changed", "files modified", "files created",
    "changes made", "what was done", "blocked on", "out of scope", "non-goals", "action items",
    "implementation plan",
)  # fmt: skip
# 2025-01-31, 2025_01_31, 2025.01.31 or 20250131, and not within a longer number.
_DATE = re.compile(r"(?<!\d)20\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?!\d)")


def kind_of(path: str, document: Document) -> str:
    """The kind comes from the note's name, else from its title, else from its folder."""
    singular_folder = os.path.basename(os.path.dirname(path))[:-1]  # "plans" says "plan"
    for name in (places.stem(path), _title_text(document), singular_folder):
        meaning = _strongest_meaning(places.words(name))
        if meaning:
            return meaning.kind
    return NOTE


def _strongest_meaning(words: list[str]) -> _Meaning | None:
    """Of two that weigh the same, the later wins: a "plan summary" is a summary."""
    strongest = None
    for word in words:
        meaning = _NAME_WORDS.get(word)
        if meaning and (strongest is None or meaning.weight >= strongest.weight):
            strongest = meaning
    return strongest


def work_signal(path: str, document: Document) -> int:
    """The signal adds up the signs of a work note, and takes off those of a manual."""
    name_words = places.words(places.stem(path))
    title_words = places.words(_title_text(document))
    among_notes = places.in_scratch(path) or bool(places.collection(path))
    is_parked = document.banner is not None

    naming = max(_weight(name_words), _weight(title_words) - 1)
    signal = naming + _signal_of_content(document)
    if among_notes:
        signal += 3
    if is_parked:
        signal += 3
    if _DATE.search(os.path.basename(path)):
        signal += 2
    if among_notes or is_parked:
        return signal

    # A manual has boxes and "next steps" too, but they are for each reader, not for its author.
    if _is_named_as_manual(name_words, title_words):
        signal -= 5
    if naming < _SURE:
        signal -= min(_count_manual_sections(document), 3)
    return signal


def _signal_of_content(document: Document) -> int:
    prose = document.prose.lower()
    phrases = sum(phrase in prose for phrase in _WORK_PHRASES)
    signal = min(phrases, 3)
    if document.open_boxes:
        signal += 3
    elif document.boxes:
        signal += 2
    if document.status:
        signal += 1
    return signal


def _is_named_as_manual(name_words: list[str], title_words: list[str]) -> bool:
    if _weight(name_words[-1:]) >= 2:  # a "deployment plan" is a plan
        return False
    return not _MANUAL_WORDS.isdisjoint(name_words + title_words[-1:])


def _count_manual_sections(document: Document) -> int:
    return sum(1 for heading in document.headings if _MANUAL_HEADING.match(heading.text))


def _title_text(document: Document) -> str:
    title = document.title
    return title.text if title else ""


def _weight(words: list[str]) -> int:
    total = 0
    for word in set(words):
        if word in _NAME_WORDS:
            total += _NAME_WORDS[word].weight
    return min(total, _SURE)
