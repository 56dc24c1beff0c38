"""Applying the kinds `worktree` and `stray-dir`."""

from __future__ import annotations

import os
import signal
from typing import Sequence

from sweepkit.core import pins, trash
from sweepkit.core.discard import discard
from sweepkit.core.handler import Handler, Setting
from sweepkit.core.item import Item
from sweepkit.core.journal import Entry
from sweepkit.core.outcome import Action, file_counter
from sweepkit.core.plan import blocked
from sweepkit.core.undo import IRREVERSIBLE
from sweepkit.errors import SweepkitError
from sweepkit.host import disk
from sweepkit.host.ignored import prove_folders
from sweepkit.host.processes import signals
from sweepkit.host.repo import HEADS
from sweepkit.host.worktree_list import list_worktrees, remembered_commits
from sweepkit.kinds.worktrees import abandoned
from sweepkit.kinds.worktrees.branch_step import delete_branch
from sweepkit.kinds.worktrees.conductor import archive_advice
from sweepkit.kinds.worktrees.facts import MISSING, UNLINKED
from sweepkit.kinds.worktrees.revisit import Revisit
from sweepkit.kinds.worktrees.strays import find_strays, fingerprint
from sweepkit.kinds.worktrees.worktree_step import remove_worktree
from sweepkit.text import some_of

_VIEWER_GRACE_SECONDS = 5.0


class _FolderHandler(Handler):
    def __init__(self, revisit: Revisit, setting: Setting) -> None:
        self._revisit = revisit
        self._setting = setting

    def label(self, item: Item) -> str:
        item.fields.path("repo")
        return item.fields.path("path")

    def unshown(self, shown: Item, fresh: Item) -> list[str]:
        doomed = set(shown.fields.texts("rebuildable"))
        listed = doomed.union(shown.fields.texts("ignored"))
        seen = shown.fields.get("viewers")
        unshown = [path for path in fresh.fields.texts("ignored") if not _is_under(path, listed)]
        for path in fresh.fields.texts("rebuildable"):
            if not _is_under(path, doomed):
                unshown.append(f"that {path} would be deleted")
        for viewer in fresh.fields["viewers"]:
            if not isinstance(seen, list) or viewer not in seen:
                unshown.append(f"pid {viewer['pid']}")
        return unshown

    def _stop_viewers(self, item: Item, entry: Entry) -> Item:
        """First, since a viewer rewrites its page as it exits. Returns the item as it is after that."""
        if not item.fields["viewers"]:
            return item
        for viewer in item.fields["viewers"]:
            pid, start = viewer["pid"], viewer["start"]
            entry.record(IRREVERSIBLE, f"the dashboard viewer, pid {pid} (start it again)")
            signals.send(pid, start, signal.SIGTERM)
            if not signals.wait_for_exit(pid, start, _VIEWER_GRACE_SECONDS):
                raise SweepkitError(f"its dashboard viewer, pid {pid}, did not exit when asked")
        fresh = self.observe(item)
        stable = [name for name in (*self.identity, "doubts") if name != "fingerprint"]
        if (
            not fresh
            or fresh.verdict != item.verdict
            or any(fresh.fields[name] != item.fields[name] for name in stable)
        ):
            raise SweepkitError(
                f"it changed once its viewer had stopped: {fresh.explanation if fresh else 'it is gone'}"
            )
        if fresh.fields["viewers"] or set(fresh.fields.texts("rebuildable")) - set(item.fields.texts("rebuildable")):
            raise SweepkitError("it changed once its viewer had stopped")
        return fresh

    def _viewer_actions(self, item: Item) -> list[Action]:
        return [Action(f"stop the dashboard viewer, pid {each['pid']}", False) for each in item.fields["viewers"]]

    def leftovers(self, items: Sequence[Item]) -> dict[str, str]:
        return {
            item.id: f"it was removed, but {some_of(left)} is there again"
            for item in items
            if (left := self._left(item))
        }

    def _left(self, item: Item) -> list[str]:
        running = [each for each in item.fields["viewers"] if signals.is_running(each["pid"], each["start"])]
        return [f"pid {each['pid']}" for each in running] + (
            [] if disk.is_absent(item.fields["path"]) else ["its folder"]
        )

    def advice(self, items: Sequence[Item]) -> list[str]:
        return [archive_advice(item.fields["path"]) for item in items]


class StrayHandler(_FolderHandler):
    identity = ("path", "fingerprint")

    def observe(self, shown: Item) -> Item | None:
        path = shown.fields.path("path")
        if disk.is_absent(path):
            return None
        if shown.fields.get("abandoned"):
            if git_dir := abandoned.find().get(path):
                return abandoned.item_for(path, git_dir, self._revisit.usage())
            return blocked(shown, "not-stray", "nothing shows that its repository was deleted")
        survey = self._revisit.survey(shown)
        stray = next((each for each in find_strays(survey.repo, survey.worktrees) if each.path == path), None)
        if stray is None:
            return blocked(shown, "not-stray", "nothing shows that it is a stray folder of this repository")
        why = survey.why_kept(path=path)
        if why:
            return blocked(shown, "kept", f"it is {why}")
        fresh = survey.stray_item(stray)
        if notes := shown.fields.texts("note_files"):  # this run may just have settled them
            fresh.fields.update(note_files=notes, fingerprint=fingerprint(path, besides=notes))
        return fresh

    def describe(self, item: Item) -> list[Action]:
        return [*self._viewer_actions(item), Action("move the folder to the trash")]

    def act(self, batch: Sequence[tuple[Item, Entry]]) -> dict[str, str]:
        for item, entry in batch:
            self._stop_viewers(item, entry)
            trash.save(entry, item.fields["path"], os.path.basename(item.fields["path"]))
        return {}


class WorktreeHandler(_FolderHandler):
    identity = ("path", "branch", "commit", "state", "fingerprint")

    def batches(self, items: Sequence[Item]) -> list[list[Item]]:
        self._revisit.prepare(items)
        return super().batches(items)

    def observe(self, shown: Item) -> Item | None:
        survey, path = self._revisit.survey(shown), shown.fields.path("path")
        worktree = next((each for each in survey.worktrees if each.path == path), None)
        if worktree is None:
            if not disk.is_absent(path):
                return blocked(shown, "unlisted", "git does not list it as a worktree of this repository")
            stays = shown.fields.get("state") != MISSING and shown.fields.get("branch") in list(survey.branches)
            return blocked(shown, "branch-only", "the worktree is gone, but its branch is not") if stays else None
        why = survey.why_kept(worktree.branch, path)
        return blocked(shown, "kept", f"it is {why}") if why else survey.worktree_item(worktree)

    def describe(self, item: Item) -> list[Action]:
        fields, actions = item.fields, self._viewer_actions(item)
        if fields["state"] == MISSING:
            return [Action("clear git's entry for it")]
        if fields["ignored"]:
            actions.append(Action(f"move to the trash: {some_of(fields['ignored'], 5)}"))
        if unaccounted := fields.texts("unaccounted"):
            actions.append(Action(f"move to the trash, from among the build output: {some_of(unaccounted, 20)}"))
        if fields["rebuildable"]:
            actions.append(Action(f"delete {some_of(fields['rebuildable'], 5)}", reversible=False))
        removal = "move the folder to the trash" if fields["state"] == UNLINKED else "remove the worktree"
        return [*actions, Action(removal + (f", and delete branch {fields['branch']}" if fields["branch"] else ""))]

    def act(self, batch: Sequence[tuple[Item, Entry]]) -> dict[str, str]:
        for item, entry in batch:
            self._remove(self._stop_viewers(item, entry), entry)
        return {}

    def _remove(self, item: Item, entry: Entry) -> None:
        repo, fields = self._revisit.repo(item), item.fields
        listed = {(each.path, each.branch, each.commit): each for each in list_worktrees(repo)}
        worktree = listed.get((fields["path"], fields["branch"], fields["commit"]))
        if worktree is None or (worktree.lock is not None and "stale-lock" not in fields["doubts"]):
            raise SweepkitError("its HEAD or its lock changed at the last moment")
        pins.pin(entry, repo, worktree.commit, remembered_commits(repo, worktree))
        if fields["state"] == UNLINKED:
            trash.save(entry, worktree.path, os.path.basename(worktree.path))
        # All are proved before any moves, since one folder may hold the record that covers another.
        proofs = prove_folders(worktree.path, fields["rebuildable"])
        for path in (*fields["ignored"], *fields["rebuildable"]):
            if path not in proofs:
                trash.save(entry, os.path.join(worktree.path, path), path)
        for path, proof in proofs.items():
            on_file = file_counter(self._setting.progress, f"Deleting {path} in {worktree.path}")
            discard(entry, worktree.path, proof, on_file)
        remove_worktree(entry, repo, worktree, self._setting.held)
        if _takes_branch(item):
            delete_branch(entry, repo, worktree.branch, worktree.commit)

    def _left(self, item: Item) -> list[str]:
        repo, left = self._revisit.repo(item), super()._left(item)
        if any(worktree.path == item.fields["path"] for worktree in list_worktrees(repo)):
            left.append("git's entry for it")
        if _takes_branch(item) and repo.commit_at(HEADS + item.fields["branch"]):
            left.append("its branch")
        return left


def _takes_branch(item: Item) -> bool:
    return bool(item.fields["branch"]) and item.fields["state"] != MISSING


def _is_under(path: str, listed: set[str]) -> bool:
    while path and path not in listed:
        path = os.path.dirname(path)
    return bool(path)
