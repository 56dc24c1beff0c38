"""Is this a note about work, or a document? And what kind of note?"""

from __future__ import annotations

import os
import re

from sweepkit.kinds.notes import places
from sweepkit.kinds.notes.reader import Document

PLAN, SPEC, REPORT, QUEUE, HANDOFF, BRIEF, NOTE = "plan", "spec", "report", "queue", "handoff", "brief", "note"

# Word in a name -> (kind, how surely it means a work note). Three is enough alone.
_NAME_WORDS = {
    word: (kind, weight)
    for kind, weight, listing in (
        (HANDOFF, 3, "handoff handover checkpoint"),
        (PLAN, 3, "plan"),
        (PLAN, 2, "proposal tasks task roadmap refactor refactoring phase sprint prd"),
        (SPEC, 1, "spec design requirements implementation"),
        (REPORT, 3, "summary report findings audit investigation retrospective recap"),
        (REPORT, 2, "analysis review results complete completed completion fix fixes fixed applied verification"),
        (REPORT, 2, "assessment improvements done"),
        (QUEUE, 3, "todo todos backlog"),
        (QUEUE, 2, "queue status progress"),
        (BRIEF, 3, "brief"),
        (NOTE, 3, "scratch scratchpad wip brainstorm worklog"),
        (NOTE, 2, "notes note research draft ideas issues"),
    )
    for word in listing.split()
}
_MANUAL_WORDS = {
    *("guide", "guidelines", "checklist", "setup", "install", "installation", "reference", "schema", "tutorial"),
    *("faq", "howto", "how", "manual", "quickstart", "quick", "started", "conventions", "policy", "runbook"),
    *("playbook", "troubleshooting", "usage", "glossary", "standards", "process", "procedure", "onboarding"),
    *("architecture", "overview", "testing", "tests", "deployment", "readme", "instructions", "releasing"),
    "documentation",
}
_MANUAL_HEADING = re.compile(
    r"(?i)[\W\d_]*(?:install(?:ation|ing)?|usage|prerequisites|quick ?start|getting started|troubleshooting|faq"
    r"|configuration|api reference|parameters|options|examples?|how it works|see also|best practices)\W*$"
)
_PHRASES = (
    *("next steps", "deferred", "follow-up", "follow up", "working notes", "handoff", "where we left off"),
    *("acceptance criteria", "success criteria", "phase 2", "open questions", "remaining work", "root cause"),
    *("files changed", "files modified", "files created", "changes made", "what was done", "blocked on"),
    *("out of scope", "non-goals", "action items", "implementation plan"),
)
_DATE = re.compile(r"(?<!\d)20\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?!\d)")


def kind_of(path: str, document: Document) -> str:
    """By the last telling word of its name, else of its title, else of its folder."""
    title = document.title
    for name in (places.stem(path), title.text if title else "", os.path.basename(os.path.dirname(path))[:-1]):
        if telling := [_NAME_WORDS[word] for word in places.words(name) if word in _NAME_WORDS]:
            return max(reversed(telling), key=lambda found: found[1])[0]
    return NOTE


def work_signal(path: str, document: Document) -> int:
    title, prose = document.title, document.prose.lower()
    name_words, title_words = places.words(places.stem(path)), places.words(title.text if title else "")
    among_notes = places.in_scratch(path) or bool(places.collection(path))
    shape = max(_weight(name_words), _weight(title_words) - 1)
    signal = shape + min(sum(phrase in prose for phrase in _PHRASES), 3)
    signal += 3 * (document.open_boxes > 0) or 2 * bool(document.boxes)
    signal += 3 * among_notes + 3 * (document.banner is not None) + 2 * bool(_DATE.search(os.path.basename(path)))
    signal += bool(document.status)
    if among_notes or document.banner is not None:
        return signal
    # A manual has boxes and "next steps" too, but they are for each reader, not for its author.
    named_as_manual = _weight(name_words[-1:]) < 2 and not _MANUAL_WORDS.isdisjoint(name_words + title_words[-1:])
    manual_sections = sum(bool(_MANUAL_HEADING.match(heading.text)) for heading in document.headings)
    return signal - 5 * named_as_manual - (min(manual_sections, 3) if shape < 3 else 0)


def _weight(words: list[str]) -> int:
    return min(sum(_NAME_WORDS[word][1] for word in set(words) if word in _NAME_WORDS), 3)
