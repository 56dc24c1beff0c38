"""Listing markdown wherever it hides: this checkout, its ignored folders, other worktrees, and branches."""

from __future__ import annotations

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Iterator, NamedTuple

from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import checkout, disk, file_history, fs
from sweepkit.host.build_output.folders import recognise
from sweepkit.host.file_history import Version
from sweepkit.host.git import Git
from sweepkit.host.paths import distinct, identity, is_same, is_within
from sweepkit.host.repo import HEADS, REMOTES, Repo
from sweepkit.host.worktree_list import Worktree, linked_admin_dir, list_worktrees
from sweepkit.kinds.notes import places, roles
from sweepkit.kinds.notes.model import COMMITTED, IGNORED, STAGED, UNTRACKED, Found

_AGENT_WORKTREES = ".claude/worktrees"
_GENERATED = {
    "build",
    "dist",
    "out",
    "target",
    "_site",
    "site",
    "public",
    "coverage",
    "deps",
    "_build",
    "obj",
    ".cache",
}
_MOST_IGNORED_ENTRIES = 50_000


class Listing(NamedTuple):
    found: list[Found]
    present: set[str]  # every file of this checkout, markdown or not, bar the ignored ones
    on_head: dict[str, tuple[str, str]]
    written: dict[Version, int]  # when each version of each markdown file was committed
    held_by_head: set[str]  # the markdown blobs of HEAD's history
    deleted: set[str]  # the paths that HEAD's history once removed
    notices: list[str]


def list_markdown(repo: Repo, here: str, remotes: bool) -> Listing:
    git = Git(here)
    notices: list[str] = []
    head = file_history.head_commit(git)
    with ThreadPoolExecutor(2) as pool:
        history = pool.submit(lambda: file_history.versions_written(git, [head], places.PATHSPECS) if head else {})
        deleted = pool.submit(lambda: file_history.paths_deleted(git, head) if head else set())
        on_head = file_history.files_at(git, head)
        found, present = _in_checkout(git, here, on_head, notices)
    written = history.result()
    held = {version.blob for version in written}
    worktrees = list_worktrees(repo)
    elsewhere = _in_other_worktrees(repo, worktrees, here, notices)
    found += (each for each in elsewhere if each.path not in on_head and each.blob not in held)
    tips = _tips(repo, remotes, head)
    detached = [worktree.commit for worktree in worktrees if worktree.commit and not worktree.branch]
    if head and (tips or detached):
        beyond = file_history.versions_written(git, [*tips, *detached, f"^{head}"], places.PATHSPECS)
        written = {**beyond, **written}
        found += _on_branches(git, head, tips, held, written, found)
    return Listing(found, present, on_head, written, held, deleted.result(), notices)


def _in_checkout(
    git: Git, root: str, on_head: dict[str, tuple[str, str]], notices: list[str]
) -> tuple[list[Found], set[str]]:
    index = checkout.read_index(git)
    changed, untracked, ignored = checkout.read_status(git, each_file=True)
    edited = set(changed)
    found = []
    for path in filter(places.is_markdown, index):
        entry = index[path]
        is_clean = not (path in edited or entry.assumed_unchanged or entry.skip_worktree)
        if entry.mode.startswith("100"):
            found.append(Found(path, root, COMMITTED if path in on_head else STAGED, entry.blob if is_clean else ""))
    found += (Found(path, root, UNTRACKED) for path in untracked if places.is_markdown(path))
    found += (Found(path, root, IGNORED) for top in ignored for path in _walk(root, top, notices) if path not in index)
    found = [each for each in found if not each.path.startswith(f"{_AGENT_WORKTREES}/")]
    return sorted(found), {*index, *untracked}


def _walk(root: str, top: str, notices: list[str]) -> Iterator[str]:
    """The markdown at or below `top`, leaving out other checkouts and whatever a tool generated."""
    pending, seen = [top], 0
    while pending:
        path = pending.pop()
        full = os.path.join(root, path)
        if places.is_markdown(path) and not fs.is_dir(full):
            yield path
            continue
        try:
            entries = disk.entries(full) if _may_hold_notes(root, path) else []
        except OSError as error:
            notices.append(f"a folder could not be read: {explain(error)}")
            continue
        seen += len(entries)
        if seen > _MOST_IGNORED_ENTRIES:
            notices.append(
                f"{os.path.join(root, top)} has over {_MOST_IGNORED_ENTRIES:,} files; only part was searched"
            )
            return
        wanted = (
            entry.name for entry in entries if places.is_markdown(entry.name) or entry.is_dir(follow_symlinks=False)
        )
        pending += (os.path.join(path, name) for name in sorted(wanted))


def _may_hold_notes(root: str, path: str) -> bool:
    full = os.path.join(root, path)
    if not path:
        return True
    if path == _AGENT_WORKTREES or roles.is_other_peoples(path) or not disk.is_folder(full):
        return False
    if os.path.basename(path) in _GENERATED and not places.in_scratch(path):
        return False
    return not fs.is_present(f"{full}/.git") and recognise(root, path) is None


def _in_other_worktrees(repo: Repo, worktrees: list[Worktree], here: str, notices: list[str]) -> Iterator[Found]:
    listed = {identity(worktree.path) for worktree in worktrees}
    committed_copies = set()
    for worktree in worktrees:
        if is_same(worktree.path, here) or not worktree.admin_dir or not fs.is_present(f"{worktree.path}/.git"):
            continue
        try:
            on_its_head = file_history.files_at(worktree.git, worktree.commit)
            for each in _in_checkout(worktree.git, worktree.path, on_its_head, notices)[0]:
                if not each.blob or (each.path, each.blob) not in committed_copies:
                    committed_copies.add((each.path, each.blob))
                    yield each._replace(branches=(worktree.branch,) if worktree.branch else ())
        except EXPECTED as error:
            notices.append(f"the worktree {worktree.path} could not be read: {explain(error)}")
    for parent in distinct(sorted(os.path.join(top, _AGENT_WORKTREES) for top in (here, repo.root))):
        for folder in (os.path.join(parent, name) for name in disk.names_in(parent)):
            if identity(folder) not in listed and _is_leftover_of(repo, folder):
                yield from (Found(path, folder, UNTRACKED) for path in _walk(folder, "", notices))


def _is_leftover_of(repo: Repo, folder: str) -> bool:
    """A folder that git no longer lists, rather than some other repository's checkout."""
    if fs.real_path(folder) != folder or not fs.is_dir(folder):
        return False
    try:
        return is_within(linked_admin_dir(folder) or "/", repo.git_dir) or disk.is_absent(f"{folder}/.git")
    except (SweepkitError, OSError):
        return False


def _tips(repo: Repo, remotes: bool, head: str) -> dict[str, list[str]]:
    """Commit -> its branches, local ones first."""
    tips = defaultdict(list)
    for name, ref in repo.refs(HEADS, *([REMOTES] if remotes else [])).items():
        if ref.commit != head and not ref.alias_of:
            tips[ref.commit].append(name.split("/", 2)[2])
    return tips


def _on_branches(
    git: Git, head: str, tips: dict[str, list[str]], held: set[str], written: dict[Version, int], on_disk: list[Found]
) -> list[Found]:
    """One for each path, in its newest version, however many branches hold it."""
    taken_paths, taken_blobs = {each.path for each in on_disk}, {each.blob for each in on_disk}
    holders: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for tip, version in file_history.files_added(git, head, tips, places.PATHSPECS):
        if version.blob not in held and version.blob not in taken_blobs and version.path not in taken_paths:
            holders[version.path][version.blob] += tips[tip]
    found: dict[tuple[str, str], Found] = {}
    for path, versions in sorted(holders.items()):
        blobs = sorted(versions, key=lambda blob: (written.get(Version(path, blob), 0), blob), reverse=True)
        branches = tuple(name for blob in blobs for name in versions[blob])
        first = found.setdefault((blobs[0], os.path.basename(path)), Found(path, "", COMMITTED, blobs[0]))
        found[blobs[0], os.path.basename(path)] = first._replace(
            branches=tuple(dict.fromkeys(first.branches + branches))
        )
    return list(found.values())
