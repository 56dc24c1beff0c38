"""Finding all the work in a checkout that is given up."""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress

from sweepkit.host import checkout, disk, fs
from sweepkit.host.git import Git, as_lines, rows
from sweepkit.host.paths import is_within
from sweepkit.host.repo import COMMIT_ID, HEADS, Repo, reflogs
from sweepkit.host.worktree_list import Worktree, linked_admin_dir, remembered_commits
from sweepkit.pool.contents import Extras

_SWEEPKIT = {f"GIT_{role}_{part}": "sweepkit" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
_NAMING_COMMITS = ("logs/HEAD", "rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH")


def with_hidden_work(worktree: Worktree, extras: Extras) -> Extras:
    """What is staged, or hidden from the index. A folder with a cache's name is a cache only if it is all ignored."""
    contents = checkout.read_contents(worktree)
    untracked = checkout.read_status(worktree.git, each_file=True)[1]
    posing = [cache for cache in extras.caches if any(f"{path}/".startswith(f"{cache}/") for path in untracked)]
    hidden = [*contents.changed, *contents.hidden_edits, *contents.unseen, *contents.submodules, *posing]
    present = [path for path in hidden if disk.is_directly_in(worktree.path, path)]
    caches = [cache for cache in extras.caches if cache not in posing]
    return extras._replace(files=disk.outermost([*extras.files, *present]), caches=caches)


def deleted_files(worktree: Worktree) -> list[str]:
    changed = checkout.read_status(worktree.git)[0]
    return [path for path in changed if disk.is_absent(os.path.join(worktree.path, path))]


def make_self_contained(worktree: Worktree, path: str) -> None:
    """A submodule's repository lies in git's entry for the worktree. It must go to the trash with its files."""
    folder = os.path.join(worktree.path, path)
    git_dir = linked_admin_dir(folder) if disk.is_folder(folder) else None
    if git_dir and is_within(git_dir, worktree.admin_dir) and fs.is_dir(git_dir):
        worktree.git.attempt("config", "--file", os.path.join(git_dir, "config"), "--unset", "core.worktree")
        disk.remove(os.path.join(folder, ".git"))
        disk.move(git_dir, os.path.join(folder, ".git"))


def commits_to_keep(repo: Repo, worktree: Worktree, has_work: bool) -> list[str]:
    """Those that only this worktree remembers; and what it has staged, as a commit."""
    own = {worktree.commit, *remembered_commits(repo, worktree)}
    for name in _NAMING_COMMITS:
        own.update(COMMIT_ID.findall(os.fsdecode(disk.read_bytes(os.path.join(worktree.admin_dir, name)) or b"")))
    on_branch = reflogs(repo.git, [HEADS + worktree.branch] if worktree.branch else [])
    own -= {"", *(past.commit for log in on_branch.values() for past in log)}
    commits = sorted(repo.unreachable(own, "--branches", "--tags", "--remotes"))
    return [_staged_commit(repo, worktree), *commits] if has_work else commits


def _staged_commit(repo: Repo, worktree: Worktree) -> str:
    """From a copy of the index, which may be locked. The sides of a conflict are in commits already."""
    with tempfile.TemporaryDirectory(prefix="sweepkit-") as scratch:
        copy = os.path.join(scratch, "index")
        with suppress(FileNotFoundError):
            disk.copy(os.path.join(worktree.admin_dir, "index"), copy)
        git = Git(scratch, worktree.admin_dir, scratch, env={**_SWEEPKIT, "GIT_INDEX_FILE": copy})
        unmerged = {row.partition("\t")[2] for row in rows(git("ls-files", "-z", "--unmerged"), "\0")}
        git("update-index", "--force-remove", "-z", "--stdin", stdin=as_lines(unmerged, "\0"))
        parent = ("-p", worktree.commit) if worktree.commit else ()
        return git("commit-tree", "--no-gpg-sign", *parent, "-m", "Staged", git("write-tree").strip()).strip()
