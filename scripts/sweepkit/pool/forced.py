"""Finding all the work in a checkout that is given up."""

from __future__ import annotations

import os

from sweepkit.host import checkout, copying, deleting, disk, fs, pool_git
from sweepkit.host.paths import is_within
from sweepkit.host.repo import COMMIT_ID, HEADS, Repo, reflogs
from sweepkit.host.worktree_list import Worktree, linked_admin_dir, remembered_commits
from sweepkit.pool.contents import Extras

# These lie in git's entry for the worktree.
_FILES_THAT_NAME_COMMITS = (
    "logs/HEAD",
    "rebase-merge/autostash",
    "rebase-apply/autostash",
    "MERGE_AUTOSTASH",
)


def with_hidden_work(worktree: Worktree, extras: Extras) -> Extras:
    """Add what is staged, or hidden from the index, to the files that must be saved."""
    contents = checkout.read_contents(worktree)
    hidden = [*contents.changed, *contents.hidden_edits, *contents.unseen, *contents.submodules]
    _, untracked, _ = checkout.read_status(worktree.git, each_file=True)
    caches = []
    for cache in extras.caches:
        # A folder with a cache's name is a cache only if all of it is ignored.
        if any(f"{path}/".startswith(f"{cache}/") for path in untracked):
            hidden.append(cache)
        else:
            caches.append(cache)
    present = [path for path in hidden if disk.is_directly_in(worktree.path, path)]
    return Extras(caches, disk.outermost(extras.files + present), extras.scrap)


def deleted_files(worktree: Worktree) -> list[str]:
    changed, _, _ = checkout.read_status(worktree.git)
    return [path for path in changed if disk.is_absent(os.path.join(worktree.path, path))]


def make_self_contained(worktree: Worktree, path: str) -> None:
    """A submodule's repository lies in git's entry for the worktree. It must go with its files."""
    folder = os.path.join(worktree.path, path)
    if not disk.is_folder(folder):
        return
    git_dir = linked_admin_dir(folder)
    if git_dir and is_within(git_dir, worktree.admin_dir) and fs.is_dir(git_dir):
        pool_git.unset_work_tree(worktree, git_dir)
        deleting.remove(os.path.join(folder, ".git"))
        copying.move(git_dir, os.path.join(folder, ".git"))


def commits_to_keep(repo: Repo, worktree: Worktree, has_work: bool) -> list[str]:
    """What the worktree has staged, as a commit; then the commits that only it remembers."""
    remembered = {worktree.commit, *remembered_commits(repo, worktree)}
    for name in _FILES_THAT_NAME_COMMITS:
        text = os.fsdecode(disk.read_bytes(os.path.join(worktree.admin_dir, name)) or b"")
        remembered.update(COMMIT_ID.findall(text))
    remembered.discard("")
    if worktree.branch:  # the branch stays, and so does its reflog
        for reflog in reflogs(repo.git, [HEADS + worktree.branch]).values():
            for past in reflog:
                remembered.discard(past.commit)
    commits = sorted(repo.unreachable(remembered, "--branches", "--tags", "--remotes"))
    if has_work:
        commits.insert(0, pool_git.commit_staged(worktree))
    return commits
