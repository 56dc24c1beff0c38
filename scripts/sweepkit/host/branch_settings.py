"""The sections of a repository's own config that belong to branches.

Git rewrites the whole file for each key that it adds and each section that it removes. So the changes of several
branches are made to a copy, which replaces the file under git's own lock once git has read the expected settings
from it. If that does not work out, git makes the changes one by one.
"""

from __future__ import annotations

import fcntl
import os
import re
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from typing import Callable, Collection, Iterator, List, Mapping, Tuple

from sweepkit.errors import EXPECTED, is_disk_full
from sweepkit.host import disk, writing
from sweepkit.host.repo import Repo

Settings = List[Tuple[str, str]]  # full keys with their values, in the file's order

_HEADER = re.compile(rb'\s*\[(?:branch "(.*)"\])?')
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


def read(repo: Repo) -> dict[str, Settings]:
    """By the name of each branch that has any."""
    found = defaultdict(list)
    for key, value in repo.config("--local").pairs:
        if key.startswith("branch."):
            found[_branch_of(key)].append((key, value))
    return dict(found)


def remove(repo: Repo, name: str) -> None:
    repo.git("config", "--local", "--remove-section", f"branch.{name}")


def remove_at_once(repo: Repo, names: Collection[str]) -> bool:
    """Returns False if nothing was changed, and each is left to `remove`."""
    quoted_names = {os.fsencode(name.translate(_ESCAPES)) for name in names}
    sections = {f"branch.{name}" for name in names}

    def edit(text: bytes, settings: Settings) -> tuple[bytes, Settings]:
        kept_lines = []
        is_kept = True
        for line in text.splitlines(keepends=True):
            header = _HEADER.match(line)
            if header:
                is_kept = header[1] not in quoted_names
            if is_kept:
                kept_lines.append(line)
        return b"".join(kept_lines), [pair for pair in settings if pair[0].rpartition(".")[0] not in sections]

    return len(names) > 1 and _rewrite(repo, edit)


def add(repo: Repo, by_branch: Mapping[str, Settings]) -> None:
    lines = []
    added: Settings = []
    for name, own in by_branch.items():
        lines.append(f'[branch "{name.translate(_ESCAPES)}"]\n')
        lines += [f"\t{key.rpartition('.')[2]} = {_quoted(value)}\n" for key, value in own]
        added += own

    def edit(text: bytes, settings: Settings) -> tuple[bytes, Settings]:
        return text + os.fsencode("".join(lines)), settings + added

    if len(by_branch) > 1 and _rewrite(repo, edit):
        return
    for key, value in added:
        repo.git("config", "--local", "--add", "--", key, value)


def clear_up_after_crash(repo: Repo) -> None:
    """A crash in the middle of a rewrite leaves the copy, and may leave the lock."""
    file = _config_file(repo)
    if os.path.lexists(file + writing.PARTIAL):
        with _sole_use_of_copy(file):
            pass


def _branch_of(key: str) -> str:
    return key[len("branch.") :].rpartition(".")[0]


def _quoted(value: str) -> str:
    escaped = value.translate(_ESCAPES)
    return f'"{escaped}"' if re.search(r"[\s;#]", value) else escaped


def _config_file(repo: Repo) -> str:
    return os.path.realpath(os.path.join(repo.git_dir, "config"))


def _rewrite(repo: Repo, edit: Callable[[bytes, Settings], tuple[bytes, Settings]]) -> bool:
    """`edit` gives the new text, and the settings that git must find in it. Returns whether the file was replaced."""
    file = _config_file(repo)
    lock = file + ".lock"
    with ExitStack() as stack:  # an error in clearing up is raised, since the file may be replaced by then
        try:
            copy = stack.enter_context(_sole_use_of_copy(file))
            old_text = disk.read_bytes(file) or b""
            new_text, expected = edit(old_text, repo.config("--local").pairs)
            _write_new(copy, new_text, os.stat(file).st_mode & 0o7777)
            if repo.config("--file", copy).pairs != expected:
                return False
            os.link(copy, lock)  # this fails if someone else has the lock
            if disk.read_bytes(file) != old_text:
                return False
            os.rename(lock, file)
        except EXPECTED as error:
            if is_disk_full(error):
                raise
            return False
    return True


def _write_new(path: str, text: bytes, mode: int) -> None:
    with open(path, "xb") as file:
        os.fchmod(file.fileno(), mode)
        file.write(text)
    writing.sync(path)


@contextmanager
def _sole_use_of_copy(file: str) -> Iterator[str]:
    """Yields the path for the copy, which is free before and after."""
    folder = os.open(os.path.dirname(file), os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        _remove_copy(file)
        try:
            yield file + writing.PARTIAL
        finally:
            _remove_copy(file)
    finally:
        os.close(folder)


def _remove_copy(file: str) -> None:
    """A lock that is a link to the copy is ours, and any other is left alone."""
    copy, lock = file + writing.PARTIAL, file + ".lock"
    with suppress(FileNotFoundError):
        if os.path.samefile(copy, lock):
            os.unlink(lock)
    if os.path.lexists(copy):
        os.unlink(copy)
