"""The judge of browser leftovers, over facts that are written down here."""

import pytest

from sweepkit.core.verdicts import BLOCKED, Finding
from sweepkit.host.processes.model import Process
from sweepkit.kinds.caches.facts import CacheFacts, Content, Folder, Need, Target
from sweepkit.kinds.caches.judge import judge

RUNNING = [Process(12, 1, 1000, "start", "node", ("node",))]


def facts_of(content, **fields):
    return CacheFacts(Target("/cache/x", "tool", content, **fields), folder=Folder())


def build(**need):
    return facts_of(Content.PLAYWRIGHT_BUILD, reinstall="install", need=Need(**need))


def outcome(facts):
    result = judge(facts)
    return result.verdict, result.reasons[0].code


THROWAWAY = facts_of(Content.THROWAWAY)._replace(idle_seconds=7200)
CLONE = facts_of(Content.CLONE, app="com.google.Chrome")
OFFERED = [
    (build(), "safe", "unneeded"),
    (build(packages=["/app/pw"]), "ask", "installed"),
    (build(missing=["~/gone"]), "ask", "installed"),
    (build()._replace(pinned_by=["/app"], pinned_by_names=["app"]), "ask", "installed"),
    (facts_of(Content.DOWNLOAD), "ask", "installed"),
    (facts_of(Content.BROWSER_CACHE), "ask", "browser-cache"),
    (THROWAWAY, "safe", "throwaway"),
    (THROWAWAY._replace(folder=Folder(holds_profile=True)), "safe", "throwaway"),
    (CLONE, "safe", "app-stopped"),
]


@pytest.mark.parametrize(("facts", "verdict", "code"), OFFERED)
def test_what_is_offered_and_what_include_installed_adds(facts, verdict, code):
    assert outcome(facts) == (verdict, code)
    with_installed = "safe" if code == "installed" else verdict
    assert outcome(facts._replace(include_installed=True)) == (with_installed, code)


@pytest.mark.parametrize(
    ("facts", "code"),
    [
        (facts_of(Content.LOGINS), "refused"),
        (facts_of(Content.HOME), "refused"),
        (facts_of(Content.FOREIGN_CLONE, app="com.example.Other"), "refused"),
        (build()._replace(folder=Folder(is_linked=True)), "refused"),
        (build()._replace(folder=Folder(is_folder=False)), "refused"),
        (build()._replace(folder=Folder(holds_home=True)), "refused"),
        (build()._replace(folder=Folder(overlaps_real_profile=True)), "refused"),
        (build()._replace(folder=Folder(is_other_users=True)), "refused"),
        (build()._replace(folder=Folder(is_checkout=True)), "refused"),
        (build()._replace(folder=Folder(holds_checkout=True)), "refused"),
        (build()._replace(folder=Folder(holds_profile=True)), "refused"),
        (build()._replace(uses=[Finding(BLOCKED, "in-use", "in use")]), "in-use"),
        (build()._replace(needed_by=RUNNING), "in-use"),
        (build(is_installing=True), "in-use"),
        (CLONE._replace(running_app=RUNNING), "in-use"),
        (THROWAWAY._replace(idle_seconds=7199), "recent"),
        (build(unreadable="bad JSON"), "unreadable"),
        (build()._replace(unreadable="permission denied"), "unreadable"),
        (build()._replace(folder=None), "unreadable"),
    ],
)
def test_what_blocks_even_when_pinned_and_included(facts, code):
    assert outcome(facts) == ("blocked", code)
    insisted = facts._replace(include_installed=True, pinned_by=["/app"], pinned_by_names=["app"])
    assert outcome(insisted) == ("blocked", code)
