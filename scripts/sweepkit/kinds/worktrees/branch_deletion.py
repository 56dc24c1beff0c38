"""Deleting local branches of one repository together, with their config and reflogs."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from sweepkit.core.halving import attempt_all
from sweepkit.core.journal import Change, Entry, Record, record_all
from sweepkit.core.reverser import IRREVERSIBLE
from sweepkit.errors import EXPECTED, SweepkitError, explain, is_disk_full
from sweepkit.host import branch_settings, reflog_files
from sweepkit.host.ref_search import branch_tip, other_spellings, uses_reftable
from sweepkit.host.repo import HEADS, Repo
from sweepkit.host.worktree_search import first_worktrees_needing
from sweepkit.kinds.worktrees.branch_step import RECORD_TYPE, reflog_fields


class Tip(NamedTuple):
    name: str
    commit: str  # the branch goes only if it is still at this one


def delete_branches(repo: Repo, tips: Mapping[Entry, Tip]) -> dict[Entry, str]:
    """Returns why each entry that failed did. The caller puts those back."""
    deletion = _Deletion(repo)
    deletion.delete(deletion.announce(tips))
    return deletion.failures


class _Deletion:
    def __init__(self, repo: Repo) -> None:
        self.failures: dict[Entry, str] = {}
        self._repo = repo
        self._perhaps_deleted: set[Record] = set()  # by a transaction that broke off

    def announce(self, tips: Mapping[Entry, Tip]) -> list[Record]:
        repo = self._repo
        settings = branch_settings.read(repo)
        loses_reflogs = uses_reftable(repo)
        changes = []
        for entry, (name, commit) in tips.items():
            try:
                reflog = reflog_files.read(reflog_files.path_of(repo, name))
            except EXPECTED as error:
                self.failures[entry] = explain(error)
                continue
            data = {"repo": repo.git_dir, "name": name, "commit": commit, "config": settings.get(name, [])}
            if reflog:
                data.update(reflog_fields(reflog))
            elif loses_reflogs:
                text = f"the reflog of {name}, since it was in a reftable (its commits are pinned)"
                changes.append(Change(entry, IRREVERSIBLE, text, {}))
            changes.append(Change(entry, RECORD_TYPE, f"branch {name} at {commit[:10]}", data))
        return [record for record in record_all(changes) if record.type == RECORD_TYPE]

    def delete(self, records: Sequence[Record]) -> None:
        for record, why in attempt_all(records, self._delete_refs).items():
            self.failures[record.entry] = why
            tip = branch_tip(self._repo, _name(record))
            is_ours_to_restore = tip is None and record in self._perhaps_deleted
            if tip != record.data["commit"] and not is_ours_to_restore:
                record.mark("restored")  # someone else moved or deleted it, and that stands
        self._fail_those_in_use(self._going(records))  # a checkout may have slipped in while git was at work
        self._remove_settings([record for record in self._going(records) if record.data["config"]])

    def _going(self, records: Sequence[Record]) -> list[Record]:
        return [record for record in records if record.entry not in self.failures]

    def _delete_refs(self, records: Sequence[Record]) -> None:
        """Unlike `git branch -D`, update-ref checks the old commit, but not who needs the branch."""
        self._fail_twins(records)
        self._fail_those_in_use(records)
        going = self._going(records)
        if not going:
            return
        try:
            self._repo.update_refs(f"delete {HEADS}{_name(record)} {record.data['commit']}" for record in going)
        except SweepkitError as error:
            if "cannot lock ref" not in str(error):  # git locks every ref before it changes any
                self._perhaps_deleted.update(going)
            raise

    def _fail_those_in_use(self, records: Sequence[Record]) -> None:
        users = first_worktrees_needing(self._repo, list(map(_name, records)))
        for record in records:
            name = _name(record)
            if name in users:
                self.failures[record.entry] = f"branch {name} has just been checked out in {users[name].path}"

    def _fail_twins(self, records: Sequence[Record]) -> None:
        twins = other_spellings(self._repo, list(map(_name, records)))
        for record in records:
            name = _name(record)
            if name in twins:
                why = f"deleting branch {name} could delete {twins[name]} too; rename one of them"
                self.failures[record.entry] = why

    def _remove_settings(self, records: Sequence[Record]) -> None:
        if branch_settings.remove_at_once(self._repo, list(map(_name, records))):
            return
        for record in records:
            try:
                branch_settings.remove(self._repo, _name(record))
            except SweepkitError as error:
                if is_disk_full(error):
                    raise
                self.failures[record.entry] = str(error)


def _name(record: Record) -> str:
    return str(record.data["name"])
