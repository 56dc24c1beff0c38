"""Bazel's output bases, found without asking Bazel: any command of its would count as using the base."""

from __future__ import annotations

import getpass
import hashlib
import os
import re
import shlex
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Callable, Collection, Iterator, Optional

from sweepkit.errors import EXPECTED
from sweepkit.host import disk, folders
from sweepkit.host.paths import home
from sweepkit.host.processes.model import Process

_BASE_NAME = re.compile(r"[0-9a-f]{32}")
WORKSPACE_FILE = "DO_NOT_BUILD_HERE"
_FLAG = "--output_user_root"
_LARGEST_RC = 1_000_000

Find = Callable[[int], Optional[Process]]


@lru_cache(maxsize=None)
def default_roots() -> tuple[str, ...]:
    """The newest Bazel's first. On macOS it moved with Bazel 9."""
    places = [os.path.join(home(), ".cache/bazel")]
    if sys.platform == "darwin":
        places = [os.path.join(home(), "Library/Caches/bazel"), "/private/var/tmp"]
    if chosen := folders.from_variable("XDG_CACHE_HOME"):
        places.insert(0, os.path.join(chosen, "bazel"))
    user = os.environ.get("USER", "")
    with suppress(KeyError, OSError):
        user = user or getpass.getuser()
    return tuple(dict.fromkeys(os.path.realpath(os.path.join(place, f"_bazel_{user}")) for place in places))


def roots_for(workspace: str) -> tuple[str, ...]:
    seen: set[str] = set()
    files = ["/etc/bazel.bazelrc", os.path.join(workspace, ".bazelrc"), os.path.join(home(), ".bazelrc")]
    files += filter(None, os.environ.get("BAZELRC", "").split(","))
    chosen = [value for file in files for value in _roots_in(file, workspace, seen)]
    return (os.path.realpath(os.path.join(workspace, os.path.expanduser(chosen[-1]))),) if chosen else default_roots()


def _roots_in(file: str, workspace: str, seen: set[str]) -> Iterator[str]:
    text = ""
    with suppress(*EXPECTED):
        if os.path.lexists(file) and os.path.realpath(file) not in seen and len(seen) < 200:
            seen.add(os.path.realpath(file))
            text = os.fsdecode(disk.read_bytes(file, _LARGEST_RC) or b"").replace("\r\n", "\n")
    for verb, *words in parse_rc(text):
        if verb != "startup":
            yield from _roots_in(os.path.join(workspace, words[0].replace("%workspace%", workspace)), workspace, seen)
        for word, following in zip(words, [*words[1:], ""]) if verb == "startup" else ():
            value = following if word == _FLAG else word[len(_FLAG) + 1 :] if word.startswith(f"{_FLAG}=") else ""
            yield from filter(None, [value])


def parse_rc(text: str) -> Iterator[list[str]]:
    """The startup and import lines, as words."""
    for line in text.replace("\\\n", "").replace("\0", "").split("\n"):
        if line.lstrip().startswith(("startup", "import", "try-import")):
            with suppress(ValueError):
                words = shlex.split(line[:10_000], comments=True)
                if words[1:] and words[0] in ("startup", "import", "try-import"):
                    yield words


def output_base(workspace: str) -> str:
    """Where it is, or else where it will be. `workspace` must be a real path."""
    name = hashlib.md5(os.fsencode(workspace)).hexdigest()
    choices = [os.path.join(root, name) for root in roots_for(workspace)]
    return next(filter(os.path.isdir, choices), choices[0])


def bases_in(root: str) -> list[str]:
    paths = (os.path.join(root, name) for name in disk.names_in(root) if _BASE_NAME.fullmatch(name))
    return list(filter(disk.is_folder, paths))


def is_base_in(path: str, roots: Collection[str]) -> bool:
    """Whether `bases_in` would list it for one of the roots."""
    root, name = os.path.split(path)
    if root not in roots or path != os.path.join(root, name):
        return False
    return bool(_BASE_NAME.fullmatch(name)) and disk.is_folder(path)


def workspace_of(base: str) -> str:
    """Empty if the base does not say."""
    with suppress(*EXPECTED):
        path = disk.read_line(os.path.join(base, WORKSPACE_FILE)) or ""
        return path if os.path.isabs(path) and "\0" not in path else ""
    return ""


def last_use(base: str) -> float:
    return disk.newest_change(os.path.join(base, name) for name in ("lock", "java.log", "action_cache", "server"))


def server_pid(base: str, find: Find) -> int:
    """0 unless the process that the base names is really its server."""
    with suppress(*EXPECTED, ValueError):
        process = find(int(disk.read_line(os.path.join(base, "server/server.pid.txt")) or ""))
        served = re.findall(r" --output_base=(.*?)(?= --|$)", " ".join(process.args)) if process else []
        return process.pid if process and base in map(os.path.realpath, served) else 0
    return 0
