"""Listing markdown wherever it hides: this checkout, its ignored folders, other worktrees, branches.

From elsewhere, only what HEAD neither has nor ever had is listed.
"""

from __future__ import annotations

import os
from collections import defaultdict
from functools import partial
from typing import Callable, Container, Iterator, Mapping, NamedTuple, Sequence

from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import checkout, disk, file_history, fs
from sweepkit.host.file_history import Commit, History, Version
from sweepkit.host.git import Git
from sweepkit.host.paths import distinct, identity, is_same, is_within
from sweepkit.host.repo import HEADS, REMOTES, Repo
from sweepkit.host.threads import Task
from sweepkit.host.worktree_list import Worktree, linked_admin_dir, list_worktrees
from sweepkit.kinds.notes import places
from sweepkit.kinds.notes.data import COMMITTED, IGNORED, STAGED, UNTRACKED
from sweepkit.kinds.notes.model import ListedFile
from sweepkit.kinds.notes.walking import AGENT_WORKTREES, markdown_under


class Listing(NamedTuple):
    found: list[ListedFile]
    present: set[str]  # every file of this checkout, markdown or not, bar the ignored ones
    on_head: dict[str, tuple[str, str]]  # path -> (mode, blob)
    written: dict[Version, int]  # when each version of each markdown file was committed
    held_by_head: set[str]  # the markdown blobs of HEAD's history
    deleted: set[str]  # the paths that HEAD's history once removed
    latest: list[Commit]  # of HEAD's history
    notices: list[str]


def list_markdown(repo: Repo, here: str, remotes: bool) -> Listing:
    git = Git(here)
    notices: list[str] = []
    head = file_history.head_commit(git)
    with Task(partial(_history_up_to, git, head)) as reading_history:  # git walks it while we read the checkout
        on_head = file_history.files_at(git, head)
        found, present = _in_checkout(git, here, lambda: on_head, notices)
    written, deleted, latest = reading_history.result()
    held_by_head = {version.blob for version in written}

    worktrees = list_worktrees(repo)
    elsewhere = _in_other_worktrees(worktrees, here, notices)
    elsewhere += _in_leftover_folders(repo, worktrees, here, notices)
    for file in elsewhere:
        if file.path not in on_head and file.blob not in held_by_head:
            found.append(file)

    tips = _branches_by_tip(repo, remotes, head)
    other_commits = list(tips)
    for worktree in worktrees:
        if worktree.commit and not worktree.branch:
            other_commits.append(worktree.commit)
    if head and other_commits:
        beyond_head = [*other_commits, f"^{head}"]
        written = {**file_history.walk(git, beyond_head, places.is_markdown).written, **written}
        holders = _versions_only_on_branches(git, head, tips, held_by_head, found)
        found += _newest_of_each_path(holders, written)
    return Listing(found, present, on_head, written, held_by_head, deleted, latest, notices)


def _history_up_to(git: Git, head: str) -> History:
    if not head:
        return History({}, set(), [])
    return file_history.walk(git, [head], places.is_markdown)


def _in_checkout(
    git: Git, root: str, on_head: Callable[[], Container[str]], notices: list[str], pathspecs: Sequence[str] = ()
) -> tuple[list[ListedFile], set[str]]:
    """This returns the checkout's markdown, and the paths of its files that are not ignored.

    `pathspecs` narrow what git looks at, and so those paths too.
    """
    index = checkout.read_index(git, pathspecs)
    changed, untracked, ignored = checkout.read_status(git, each_file=True, pathspecs=pathspecs)
    edited = set(changed)
    staged = {path for path in edited if places.is_markdown(path)}
    if staged:  # what git does not call changed is in HEAD, so most checkouts need no listing of that
        committed = on_head()
        staged = {path for path in staged if path not in committed}
    found = []
    for path in filter(places.is_markdown, index):
        entry = index[path]
        if not entry.mode.startswith("100"):  # a symlink or a submodule
            continue
        tracking = STAGED if path in staged else COMMITTED
        if path in edited or entry.assumed_unchanged or entry.skip_worktree:
            found.append(ListedFile(path, root, tracking))
        else:
            found.append(ListedFile(path, root, tracking, entry.blob))
    for path in filter(places.is_markdown, untracked):
        found.append(ListedFile(path, root, UNTRACKED))
    for top in ignored:
        for path in markdown_under(root, top, notices):
            if path not in index:
                found.append(ListedFile(path, root, IGNORED))
    own = [file for file in found if not file.path.startswith(f"{AGENT_WORKTREES}/")]
    return sorted(own), {*index, *untracked}


def _in_other_worktrees(worktrees: Sequence[Worktree], here: str, notices: list[str]) -> list[ListedFile]:
    """A committed file that several worktrees have unchanged is listed for the first alone."""
    found = []
    seen = set()
    for worktree in worktrees:
        if is_same(worktree.path, here):
            continue
        if not worktree.admin_dir or not fs.is_present(f"{worktree.path}/.git"):
            continue
        try:
            on_its_head = partial(file_history.files_at, worktree.git, worktree.commit)
            files, _ = _in_checkout(worktree.git, worktree.path, on_its_head, notices, places.PATHSPECS)
        except EXPECTED as error:
            notices.append(f"the worktree {worktree.path} could not be read: {explain(error)}")
            continue
        branches = (worktree.branch,) if worktree.branch else ()
        for file in files:
            if not file.blob or (file.path, file.blob) not in seen:
                seen.add((file.path, file.blob))
                found.append(file._replace(branches=branches))
    return found


def _in_leftover_folders(
    repo: Repo, worktrees: Sequence[Worktree], here: str, notices: list[str]
) -> Iterator[ListedFile]:
    """These folders were an agent's worktrees, and git no longer lists them."""
    listed = {identity(worktree.path) for worktree in worktrees}
    parents = [os.path.join(here, AGENT_WORKTREES), os.path.join(repo.root, AGENT_WORKTREES)]
    for parent in distinct(sorted(parents)):
        for name in disk.names_in(parent):
            folder = os.path.join(parent, name)
            if identity(folder) not in listed and _is_leftover_of(repo, folder):
                for path in markdown_under(folder, "", notices):
                    yield ListedFile(path, folder, UNTRACKED)


def _is_leftover_of(repo: Repo, folder: str) -> bool:
    """A symlink is not, and nor is some other repository's checkout."""
    if fs.real_path(folder) != folder or not fs.is_dir(folder):
        return False
    try:
        admin_dir = linked_admin_dir(folder)
        if admin_dir and is_within(admin_dir, repo.git_dir):
            return True
        return disk.is_absent(f"{folder}/.git")
    except (SweepkitError, OSError):
        return False


def _branches_by_tip(repo: Repo, remotes: bool, head: str) -> dict[str, list[str]]:
    """Local branches come first. Those at HEAD are left out."""
    prefixes = [HEADS]
    if remotes:
        prefixes.append(REMOTES)
    tips = defaultdict(list)
    for name, ref in repo.refs(*prefixes).items():
        if ref.commit != head and not ref.alias_of:
            tips[ref.commit].append(name.split("/", 2)[2])
    return tips


def _versions_only_on_branches(
    git: Git,
    head: str,
    tips: Mapping[str, list[str]],
    held_by_head: set[str],
    on_disk: Sequence[ListedFile],
) -> dict[Version, list[str]]:
    """Each version comes with the branches that hold it."""
    known_paths = set()
    known_blobs = set(held_by_head)
    for file in on_disk:
        known_paths.add(file.path)
        known_blobs.add(file.blob)
    holders: dict[Version, list[str]] = defaultdict(list)
    for tip, version in file_history.files_added(git, head, tips, places.PATHSPECS):
        if version.blob not in known_blobs and version.path not in known_paths:
            holders[version] += tips[tip]
    return holders


def _newest_of_each_path(holders: Mapping[Version, list[str]], written: Mapping[Version, int]) -> list[ListedFile]:
    """A path is listed once, in its newest version, with every branch that holds any version."""

    def recency(version: Version) -> tuple[int, str]:
        return written.get(version, 0), version.blob

    by_path = defaultdict(list)
    for version in sorted(holders, key=recency, reverse=True):
        by_path[version.path].append(version)

    # The same content under the same name is one note, even if a branch has moved it.
    by_blob_and_name: dict[tuple[str, str], ListedFile] = {}
    for path, versions in sorted(by_path.items()):
        blob = versions[0].blob
        key = (blob, os.path.basename(path))
        file = by_blob_and_name.get(key, ListedFile(path, "", COMMITTED, blob))
        branches = list(file.branches)
        for version in versions:
            branches += holders[version]
        by_blob_and_name[key] = file._replace(branches=tuple(dict.fromkeys(branches)))
    return list(by_blob_and_name.values())
