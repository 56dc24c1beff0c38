"""The git commands that the pool runs to lease a slot, to fill it and to give it back."""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress
from typing import Sequence

from sweepkit.errors import EXPECTED
from sweepkit.host import copying, git_crypt, remote
from sweepkit.host import git as git_program
from sweepkit.host.git import Git, as_lines, rows
from sweepkit.host.repo import HEADS, Repo
from sweepkit.host.threads import in_parallel
from sweepkit.host.worktree_list import Worktree, linked_admin_dir

_FIRST_WITH_HOOK_COMMAND = (2, 36)
_SIGNED_BY_SWEEPKIT = {
    "GIT_AUTHOR_NAME": "sweepkit",
    "GIT_AUTHOR_EMAIL": "sweepkit",
    "GIT_COMMITTER_NAME": "sweepkit",
    "GIT_COMMITTER_EMAIL": "sweepkit",
}

# Branches and commits. A `lock` is a descriptor that git keeps open, in case it outlives us.


def is_valid_branch_name(repo: Repo, name: str) -> bool:
    if name.startswith("-") or name in ("HEAD", "@"):
        return False
    return repo.git.attempt("check-ref-format", HEADS + name).code == 0


def commit_named(repo: Repo, revision: str, folder: str) -> str | None:
    """In the revision, HEAD is that of the checkout which holds `folder`."""
    if revision.startswith("-"):
        return None
    found = Git(folder).attempt("rev-parse", "-q", "--verify", revision).text.strip()
    if not found:
        return None
    commit = repo.git.attempt("rev-parse", "-q", "--verify", f"{found}^{{commit}}").text.strip()
    if not commit or commit.startswith("^"):
        return None
    return commit


def create_branch(repo: Repo, name: str, commit: str, lock: int) -> None:
    repo.git("branch", "--no-track", "--", name, commit, hold=[lock])


def create_tracking_branch(repo: Repo, name: str, upstream: str, lock: int) -> None:
    repo.git("branch", "--track", "--", name, upstream, hold=[lock])


def delete_branch_if_at(repo: Repo, name: str, commit: str) -> None:
    repo.git.attempt("update-ref", "-d", HEADS + name, commit)


def top_entries(repo: Repo, commit: str) -> list[str]:
    """The top of the commit's tree. Each entry is "MODE TYPE ID", a tab, and a name."""
    return rows(repo.git("ls-tree", "-z", "--full-tree", commit), "\0")


def add_empty_worktree(repo: Repo, folder: str, branch: str, commit: str, lock: int) -> None:
    """Add a locked worktree with no files: on the branch, or with none, detached at the commit."""
    head = [branch] if branch else ["--detach", commit]
    repo.git("worktree", "add", "-q", "--no-checkout", "--lock", folder, *head, hold=[lock])


# Worktrees outside the pool, for when it cannot give a hook a slot.


def add_plain_worktree(repo: Repo, folder: str, branch: str, base: str) -> str:
    """The branch is made at `base`, unless it exists. Returns git's complaint, for if no worktree came of it."""
    is_new = not repo.commit_at(HEADS + branch)
    head = ["--no-track", "-b", branch, folder, base] if is_new else [folder, branch]
    needs_keys = git_crypt.is_set_up(repo.git_dir)
    options = ["-q", "--no-checkout"] if needs_keys else ["-q"]
    result = repo.git.attempt("worktree", "add", *options, *head, network=True, timeout=None)
    if needs_keys and not result.code:
        _check_out_with_keys(repo, folder)
    if is_new and not os.path.lexists(folder):
        delete_branch_if_at(repo, branch, base)
    return result.complaint


def _check_out_with_keys(repo: Repo, folder: str) -> None:
    """If this fails, the worktree goes, or the next session would be given one with files missing."""
    git = Git(folder)
    try:
        git_crypt.share_keys(repo.git_dir, linked_admin_dir(folder) or "")
        check_out(git, "HEAD")
    except EXPECTED:
        repo.git.attempt("worktree", "remove", "--force", folder)
        raise
    run_post_checkout_hook(folder, git("rev-parse", "HEAD").strip())


def remove_clean_worktree(repo: Repo, worktree: Worktree) -> None:
    git_crypt.hand_over_keys(repo.git_dir, worktree.admin_dir)
    repo.git("worktree", "remove", worktree.path)


def fetch_pull_request(repo: Repo, number: str) -> str | None:
    """Its commit, or None if the origin has no such pull request, or does not answer."""
    commit = remote.fetch_ref(repo, "origin", f"refs/pull/{number}/head")
    return commit_named(repo, commit, repo.git_dir) if commit else None


# A checkout's files. Paths are relative to it.


def using_index(folder: str, git_dir: str, index: str) -> Git:
    """Git for a folder that need not be a worktree, with an index that is kept elsewhere."""
    return Git(folder, git_dir, folder, env={"GIT_INDEX_FILE": index})


def modified_and_others(git: Git) -> tuple[list[str], list[str]]:
    """What differs from the index, and what is not in it. No ignore rule is applied."""

    def list_files(flags: Sequence[str]) -> list[str]:
        return rows(git("ls-files", "-z", *flags), "\0")

    modified, others = in_parallel(list_files, [["--modified"], ["--others", "--directory"]])
    return modified, others


def untracked_in(git: Git, folders: Sequence[str]) -> list[str]:
    """What is neither tracked nor ignored in these folders."""
    options = ("-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
    listing = git("--literal-pathspecs", "ls-files", *options, "--", *folders)
    return [path.rstrip("/") for path in rows(listing, "\0")]


def untracked_matching(folder: str, patterns_file: str) -> list[str]:
    """The untracked paths that the file's patterns name. A nested repository ends with a slash."""
    options = ("-z", "--others", "--ignored", f"--exclude-from={patterns_file}")
    return rows(Git(folder)("ls-files", *options), "\0")


def ignored_among(folder: str, paths: Sequence[str]) -> list[str]:
    # With "./" in front, no name is taken for pathspec magic.
    asked = as_lines([f"./{path}" for path in paths], "\0")
    answer = Git(folder).attempt("check-ignore", "-z", "--stdin", stdin=asked)
    return [os.path.normpath(path) for path in rows(answer.text, "\0")]


def index_differs_in(git: Git, commit: str) -> list[str]:
    options = ("--cached", "--name-only", "--no-renames", "--ignore-submodules=none", "-z")
    return rows(git("diff-index", *options, commit), "\0")


def is_sparse(git: Git) -> bool:
    return git.attempt("config", "--bool", "core.sparseCheckout").text.strip() == "true"


def check_out(git: Git, tree: str) -> None:
    """Make the index and the files match the tree. A file that matches already is not touched."""
    # A partial clone, or LFS, may have to fetch.
    git("read-tree", "--reset", "-u", "--no-recurse-submodules", tree, network=True, timeout=None)


def remove_tracked_files(git: Git) -> None:
    empty_tree = git("mktree").strip()
    check_out(git, empty_tree)


def run_post_checkout_hook(folder: str, commit: str) -> str | None:
    """As `git worktree add` would. Returns the hook's complaint if it fails."""
    if git_program.version() < _FIRST_WITH_HOOK_COMMAND:
        return None
    no_commit = "0" * len(commit)
    arguments = ("--ignore-missing", "post-checkout", "--", no_commit, commit, "1")
    result = Git(folder).attempt("hook", "run", *arguments, network=True, timeout=None)
    return result.complaint if result.code else None


# What is kept of a worktree that is given up.


def write_plain_index(worktree: Worktree, index: str) -> None:
    """Write an index of the worktree's commit that is not split or sparse, and has no flags."""
    git = using_index(worktree.path, worktree.admin_dir, index)
    settings = []
    for name in ("core.splitIndex", "core.sparseCheckout", "index.sparse"):
        settings += ["-c", f"{name}=false"]
    git(*settings, "read-tree", worktree.commit)
    git.attempt(*settings, "update-index", "-q", "--refresh")


def commit_staged(worktree: Worktree) -> str:
    """Make a commit, on no branch, of what is staged. This works on a copy of the index, which may be locked."""
    with tempfile.TemporaryDirectory(prefix="sweepkit-") as scratch:
        index = os.path.join(scratch, "index")
        with suppress(FileNotFoundError):
            copying.copy(os.path.join(worktree.admin_dir, "index"), index)
        variables = {**_SIGNED_BY_SWEEPKIT, "GIT_INDEX_FILE": index}
        git = Git(scratch, worktree.admin_dir, scratch, env=variables)
        # The sides of a conflict are in commits already.
        unmerged = {row.partition("\t")[2] for row in rows(git("ls-files", "-z", "--unmerged"), "\0")}
        git("update-index", "--force-remove", "-z", "--stdin", stdin=as_lines(unmerged, "\0"))
        tree = git("write-tree").strip()
        parent = ["-p", worktree.commit] if worktree.commit else []
        return git("commit-tree", "--no-gpg-sign", *parent, "-m", "Staged", tree).strip()


def unset_work_tree(worktree: Worktree, submodule_git_dir: str) -> None:
    """Make a submodule's repository forget where its files are, so that it can be moved."""
    config = os.path.join(submodule_git_dir, "config")
    worktree.git.attempt("config", "--file", config, "--unset", "core.worktree")
