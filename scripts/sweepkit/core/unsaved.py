"""Does this checkout hold work that is in no commit? One answer, for every capability that empties a checkout."""

from __future__ import annotations

from sweepkit.core.verdicts import BLOCKED, Finding
from sweepkit.host.checkout import Contents
from sweepkit.text import some_of


def unsaved_work(contents: Contents) -> list[Finding]:
    checks = (
        (contents.changed, "uncommitted", "uncommitted changes in {}; commit, stash or discard them"),
        (contents.untracked, "untracked", "untracked: {}; commit, move or delete first"),
        (
            contents.hidden_edits,
            "hidden-edit",
            "assume-unchanged or skip-worktree hides an edit in {}; save or undo it",
        ),
        (contents.unseen, "unseen", "git does not see {}; move or delete it"),
        (
            contents.submodules,
            "submodules",
            "git does not remove populated submodules ({}); check them, then remove it by hand",
        ),
    )
    findings = [Finding(BLOCKED, code, text.format(some_of(paths))) for paths, code, text in checks if paths]
    if contents.index_locked:
        findings.append(Finding(BLOCKED, "index-locked", "a git command is running in it, or left index.lock behind"))
    return findings
