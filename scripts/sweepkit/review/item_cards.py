"""How everything but a note looks in a reviewer: a yes or a later, with the evidence."""

from __future__ import annotations

import os
from typing import Any, Iterator, Sequence

from sweepkit.core.item import LATER, Item
from sweepkit.core.plan import Fields, Plan
from sweepkit.core.verdicts import ASK, SAFE
from sweepkit.host.paths import short_path
from sweepkit.review.cards import Card, Choice, Sheet
from sweepkit.text import human_age, human_size, printable, some_of

APPROVE = "approve"
# Kind -> its name, what approving is called, what that does, and what of it cannot be undone.
_KINDS = {
    "worktree": ("worktree", "Remove", "", ""),
    "branch": ("branch", "Delete", "The branch is deleted.", ""),
    "remote-branch": ("remote branch", "Delete", "It is deleted from the remote, which others will see.", ""),
    "stray-dir": ("stray folder", "Remove", "The folder goes to the trash.", ""),
    "process": ("process", "End", "The whole tree is ended.", "ending it"),
    "cache": ("browser cache", "Delete", "The folder is deleted.", "deleting it"),
    "pool-slot": ("pool slot", "Remove", "The slot goes.", "deleting its caches"),
    "output-base": ("output base", "Delete", "The next build there starts cold.", "deleting it"),
}
KINDS = tuple(_KINDS)
_LISTS = (
    ("ignored", "Saved to the trash"),
    ("saved", "Saved to the trash"),
    ("unaccounted", "Saved to the trash, from among the build output"),
    ("rebuildable", "Build output that is deleted for good"),
    ("dashboards", "Dashboards"),
)
_MOST_LINES = 200


def title_of(item: Item) -> str:
    fields = item.fields
    if item.kind == "process":
        return f"{fields.text('category')}, pid {fields['root']}"
    if "path" in fields:
        return short_path(fields.text("path"))
    return f"{fields['remote']}/{fields.text('branch')}" if "remote" in fields else fields.text("branch")


def item_card(_: Plan, item: Item) -> Card:
    fields, (name, verb, effect, final) = item.fields, _KINDS[item.kind]
    if item.kind == "worktree":
        effect = _effect_on_worktree(fields)
    elif item.kind == "pool-slot" and fields.get("output_base"):
        effect = "The slot goes, with its output base."
    is_offered = item.verdict in (SAFE, ASK)
    doomed = [*fields.texts("rebuildable"), *(f"its viewer, pid {each['pid']}" for each in fields.get("viewers", ()))]
    final = final or (f"losing {some_of(doomed)}" if doomed else "")
    refusal = "" if is_offered else f"It is {item.verdict}, so it cannot be approved."
    waits = " It waits until its note is deleted or folded." if fields.get("waits_for") else ""
    waits += " The leaked process in it must be ended too." if fields.get("after") else ""
    standing = ASK if fields.get("needs_approval") else item.verdict
    return Card(
        item=item,
        title=title_of(item),
        aside=", ".join(filter(None, (name, os.path.basename(fields.text("repo")) if "repo" in fields else ""))),
        badge=_size(fields) if is_offered else item.verdict,
        reasons=[reason.text for reason in item.reasons],
        suggestion=APPROVE if standing == SAFE else LATER,
        why={SAFE: "it is proved finished", ASK: "only you can settle its doubt"}.get(standing, "it must stay"),
        choices=[
            Choice(APPROVE, "d", verb, effect + waits, refusal),
            Choice(LATER, "l", "Later", "It is left alone.", refusal),
        ],
        destinations=[],
        sheets=[Sheet(title_of(item), "\n".join(_evidence(fields)), _tags(item))],
        warning=f"Cannot be undone: {final}." if final and is_offered else "",
    )


def _effect_on_worktree(fields: Fields) -> str:
    has_branch = bool(fields.get("branch"))
    if fields.get("state") == "missing":
        return "Git's entry for it is cleared." + (" Its branch stays." if has_branch else "")
    return "It goes, with its branch." if has_branch else "It goes."


def _size(fields: Fields) -> str:
    size = fields.get("bytes") or fields.get("memory")
    return ("" if fields.get("bytes_complete", True) else "over ") + human_size(size) if size else ""


def _tags(item: Item) -> list[str]:
    fields = item.fields
    tags = (
        item.verdict,
        _size(fields)
        and _size(fields) + (" apparent" if fields.get("apparent") else " of memory" * ("memory" in fields)),
        "path" in fields and fields.get("branch") and f"branch {fields['branch']}",
        fields.get("tool"),
        "age_seconds" in fields and f"running for {human_age(fields['age_seconds'])}",
        "idle_ms" in fields and f"idle for {human_age(fields['idle_ms'] / 1000)}",
    )
    return [str(tag) for tag in tags if tag]


def _evidence(fields: Fields) -> Iterator[str]:
    commits = [
        f"{label:<10} {fields[name]}"
        for name, label in (("commit", "tip"), ("landed_as", "landed as"))
        if fields.get(name)
    ]
    yield from _block("Commits", [*commits, *filter(None, [fields.get("landed_subject")])])
    for name, title in _LISTS:
        yield from _block(title, fields.texts(name))
    yield from _block("Process tree", list(_tree_lines(fields.get("tree", []))))
    if "signals" in fields and "grace_seconds" in fields:
        yield from _block(
            "Signals", [f"{', then '.join(fields.texts('signals'))} to {' '.join(map(str, fields['pids']))}"]
        )
    for name, title in (("reinstall", "To get it back"), ("workspace", "Workspace"), ("output_base", "Output base")):
        yield from _block(title, [fields.text(name)] if fields.get(name) else [])


def _block(title: str, lines: Sequence[str]) -> list[str]:
    """Indented, so that no name can be read as markdown."""
    shown = [*lines[:_MOST_LINES], *([f"and {len(lines) - _MOST_LINES:,} more"] if lines[_MOST_LINES:] else [])]
    return [f"### {title}", "", *(f"    {printable(line)}" for line in shown), ""] if lines else []


def _tree_lines(tree: Sequence[Any]) -> Iterator[str]:
    pids = {each["pid"] for each in tree}
    pending = [(0, each) for each in reversed(tree) if each["parent"] not in pids]
    for _ in tree:
        if pending:
            depth, member = pending.pop()
            yield f"{'  ' * depth}{member['pid']}  {member['command'][:100]}"
            pending += ((depth + 1, each) for each in reversed(tree) if each["parent"] == member["pid"])
