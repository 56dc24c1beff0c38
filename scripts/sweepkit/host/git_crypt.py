"""git-crypt's keys, which it looks for in each worktree's own git folder.

A worktree gets them by a link and never by a copy, so that `git-crypt lock` leaves no key behind. The links are
relative, so that they outlast a move of the clone, and lead nowhere once they are in the trash.
"""

from __future__ import annotations

import os

from sweepkit.errors import SweepkitError
from sweepkit.host import copying, deleting, disk, writing

_FOLDER = "git-crypt"
_KEYS = "git-crypt/keys"


def is_set_up(git_dir: str) -> bool:
    """Whether the clone has ever been unlocked. Locking leaves the folder."""
    return os.path.isdir(os.path.join(git_dir, _FOLDER))


def share_keys(git_dir: str, admin_dir: str) -> None:
    """Give a new worktree whatever keys the clone has, now or later."""
    if is_set_up(git_dir):
        _link(os.path.join(admin_dir, _FOLDER), to=os.path.join(git_dir, _FOLDER))


def link_copied_keys(git_dir: str, admin_dir: str) -> None:
    """Turn each of a worktree's copies of the clone's keys into a link, before its git folder is saved."""
    for own, shared in _own_keys(git_dir, admin_dir):
        # The clone's may itself be a link to the worktree's.
        if os.path.isfile(shared) and os.path.realpath(shared) != own and disk.same_content(own, shared):
            _link(own, to=shared)


def hand_over_keys(git_dir: str, admin_dir: str) -> None:
    """Move a worktree's keys to the clone, before its git folder is deleted. One may be the only copy."""
    link_copied_keys(git_dir, admin_dir)
    for own, shared in _own_keys(git_dir, admin_dir):
        if not disk.is_absent(shared):
            way_out = "keep it somewhere else if you need it, and remove it from there"
            raise SweepkitError(f"the git-crypt key {own} is not the same as the clone's; {way_out}")
        copying.link_or_copy(own, shared)
        _link(own, to=shared)


def _own_keys(git_dir: str, admin_dir: str) -> list[tuple[str, str]]:
    """Each key that is a file in the worktree's git folder, with the path that it would have in the clone's."""
    folder = os.path.join(os.path.realpath(admin_dir), _KEYS)
    keys = []
    for name in disk.names_in(folder):
        own = os.path.join(folder, name)
        if os.path.isfile(own) and os.path.realpath(own) == own:
            keys.append((own, os.path.join(git_dir, _KEYS, name)))
    return keys


def _link(path: str, to: str) -> None:
    """This replaces a file in one step."""
    folder = os.path.realpath(os.path.dirname(path))
    staged = os.path.join(folder, writing.PARTIAL)
    deleting.remove(staged)
    os.symlink(os.path.relpath(to, folder), staged)
    os.replace(staged, path)
