"""The record of a deleted local branch, and bringing the branch back with its config and reflog."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, Iterable, Sequence

from sweepkit.core.halving import attempt_all
from sweepkit.core.journal import Record
from sweepkit.core.reverser import Branch, Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import branch_settings, fs, reflog_files
from sweepkit.host.ref_search import TakenNames, branch_tip, clashing_branches
from sweepkit.host.reflog_files import ReflogFile
from sweepkit.host.repo import HEADS, Repo
from sweepkit.text import shell_command

RECORD_TYPE = "branch"


def repo_of(record: Record) -> Repo:
    git_dir = record.data["repo"]
    if not fs.is_dir(git_dir):
        raise SweepkitError(f"the repository {git_dir} is gone; put it back there, and undo again")
    return Repo(git_dir)


def reflog_fields(reflog: ReflogFile) -> dict[str, Any]:
    """The reflog is part of the record, so that one write of the journal saves those of many branches."""
    return {"reflog": reflog.content.decode("utf-8", "surrogateescape"), "reflog_mode": reflog.mode}


def _saved_reflog(record: Record) -> ReflogFile | None:
    if "reflog" in record.data:
        return ReflogFile(record.data["reflog"].encode("utf-8", "surrogateescape"), record.data["reflog_mode"])
    return reflog_files.read(record.entry.storage("reflog"))  # where the first release saved it


# Whether it can come back.


def _obstacle(record: Record) -> str:
    repo = repo_of(record)
    name, commit = record.data["name"], record.data["commit"]
    tip = branch_tip(repo, name)
    if tip == commit or (tip and record.under_way):
        return ""
    in_the_way = clashing_branches(repo, name)
    if tip:
        in_the_way.append(name)
    if in_the_way:
        newer = in_the_way[0]
        rename = shell_command("git", "branch", "-m", newer, newer.replace("/", "-") + "-new")
        return f"a newer branch is named {newer}; rename it (`{rename}`), and undo again"
    if not repo.existing([commit]):
        return f"commit {commit} is no longer in the repository"
    return ""


def _unobstructed(records: Sequence[Record]) -> list[Record]:
    found = []
    for own in _by_repository(records):
        absent, present = _sort_out(repo_of(own[0]), own)
        found += absent + present
    return found


def _sort_out(repo: Repo, records: Sequence[Record]) -> tuple[list[Record], list[Record]]:
    """Those whose branch can be made, and those whose branch is there already. The rest need a closer look."""
    refs = repo.refs(HEADS)
    taken = TakenNames(repo, refs)
    existing = repo.existing(record.data["commit"] for record in records)
    absent, present = [], []
    for record in records:
        ref, commit = HEADS + record.data["name"], record.data["commit"]
        if ref in refs and refs[ref].commit == commit:
            present.append(record)
        elif commit in existing and taken.leave_room_for(ref):
            absent.append(record)
            taken.add(ref)
    return absent, present


def _by_repository(records: Sequence[Record]) -> Iterable[list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[record.data["repo"]].append(record)
    return groups.values()


# Bringing it back.


def _restore(record: Record) -> None:
    repo = repo_of(record)
    tip = branch_tip(repo, record.data["name"])
    if tip is None:
        _create([record])
    elif tip != record.data["commit"]:
        return
    _restore_reflogs_and_settings(repo, [record])


def _restore_together(records: Sequence[Record]) -> set[Record]:
    left = set(records)
    for own in _by_repository(records):
        repo = repo_of(own[0])
        absent, present = _sort_out(repo, own)
        refused = attempt_all(absent, _create)
        present += [record for record in absent if record not in refused]
        _restore_reflogs_and_settings(repo, present)
        left.difference_update(present)
    return left


def _create(records: Sequence[Record]) -> None:
    """Git refuses if a branch has taken one of the names meanwhile."""
    commands = [f"create {HEADS}{record.data['name']} {record.data['commit']}" for record in records]
    repo_of(records[0]).update_refs(commands)


def _restore_reflogs_and_settings(repo: Repo, records: Sequence[Record]) -> None:
    saved_settings = {}
    for record in records:
        name, reflog = record.data["name"], _saved_reflog(record)
        if reflog and reflog.content:
            reflog_files.put_back(reflog_files.path_of(repo, name), reflog)
        if record.data["config"]:
            saved_settings[name] = [(key, value) for key, value in record.data["config"]]
    if not saved_settings:
        return
    branch_settings.clear_up_after_crash(repo)
    live_settings = branch_settings.read(repo)
    missing = {}
    for name, saved in saved_settings.items():
        live = live_settings.get(name, [])
        if live != saved and live == saved[: len(live)]:  # any others are newer than ours
            missing[name] = saved[len(live) :]
    branch_settings.add(repo, missing)


def _removed_branch(record: Record) -> Branch:
    return Branch.of(record.data["repo"], record.data["name"])


REVERSER = Reverser(
    _restore,
    _obstacle,
    removed_branch=_removed_branch,
    reverse_together=_restore_together,
    unobstructed=_unobstructed,
)
