"""Does this checkout hold work that is in no commit? One answer, for everything that empties a checkout."""

from __future__ import annotations

from sweepkit.core.verdicts import BLOCKED, Finding
from sweepkit.host.checkout import Contents
from sweepkit.text import some_of


def unsaved_work(contents: Contents) -> list[Finding]:
    findings = []
    if contents.changed:
        text = f"uncommitted changes in {some_of(contents.changed)}; commit, stash or discard them"
        findings.append(Finding(BLOCKED, "uncommitted", text))
    if contents.untracked:
        text = f"untracked: {some_of(contents.untracked)}; commit, move or delete first"
        findings.append(Finding(BLOCKED, "untracked", text))
    if contents.hidden_edits:
        paths = some_of(contents.hidden_edits)
        text = f"assume-unchanged or skip-worktree hides an edit in {paths}; save or undo it"
        findings.append(Finding(BLOCKED, "hidden-edit", text))
    if contents.unseen:
        text = f"git does not see {some_of(contents.unseen)}; move or delete it"
        findings.append(Finding(BLOCKED, "unseen", text))
    if contents.submodules:
        paths = some_of(contents.submodules)
        text = f"git does not remove populated submodules ({paths}); check them, then remove it by hand"
        findings.append(Finding(BLOCKED, "submodules", text))
    if contents.index_locked:
        text = "a git command is running in it, or left index.lock behind"
        findings.append(Finding(BLOCKED, "index-locked", text))
    return findings
