"""Bazel's output bases, found without asking Bazel: any command would count as using the base."""

from __future__ import annotations

import getpass
import hashlib
import os
import re
import shlex
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Callable, Collection, Iterator, Optional, Sequence

from sweepkit.errors import EXPECTED
from sweepkit.host import disk, folders
from sweepkit.host.paths import home
from sweepkit.host.processes.model import Process

_BASE_NAME = re.compile(r"[0-9a-f]{32}")
WORKSPACE_FILE = "DO_NOT_BUILD_HERE"
_FLAG = "--output_user_root"
_RC_VERBS = ("startup", "import", "try-import")
_LARGEST_RC = 1_000_000
_LONGEST_RC_LINE = 10_000
_MOST_RC_FILES = 200
_TOUCHED_BY_A_BUILD = ("lock", "java.log", "action_cache", "server")

FindProcess = Callable[[int], Optional[Process]]


@lru_cache(maxsize=None)
def default_roots() -> tuple[str, ...]:
    """The newest Bazel's first. On macOS it moved with Bazel 9."""
    places = [os.path.join(home(), ".cache/bazel")]
    if sys.platform == "darwin":
        places = [os.path.join(home(), "Library/Caches/bazel"), "/private/var/tmp"]
    cache_home = folders.from_variable("XDG_CACHE_HOME")
    if cache_home:
        places.insert(0, os.path.join(cache_home, "bazel"))
    user = os.environ.get("USER", "")
    with suppress(KeyError, OSError):
        user = user or getpass.getuser()
    roots = [os.path.realpath(os.path.join(place, f"_bazel_{user}")) for place in places]
    return tuple(dict.fromkeys(roots))


def roots_for(workspace: str) -> tuple[str, ...]:
    """The root that its rc files choose last, or else the default ones."""
    seen: set[str] = set()
    chosen = []
    for file in _rc_files(workspace):
        chosen += _roots_in(file, workspace, seen)
    if not chosen:
        return default_roots()
    return (os.path.realpath(os.path.join(workspace, os.path.expanduser(chosen[-1]))),)


def _rc_files(workspace: str) -> list[str]:
    """In the order in which Bazel reads them."""
    files = ["/etc/bazel.bazelrc"]
    files.append(os.path.join(workspace, ".bazelrc"))
    files.append(os.path.join(home(), ".bazelrc"))
    files += filter(None, os.environ.get("BAZELRC", "").split(","))
    return files


def _roots_in(file: str, workspace: str, seen: set[str]) -> list[str]:
    """The roots that the file names, and those of the files that it imports."""
    roots = []
    for verb, *words in parse_rc(_read_once(file, seen)):
        if verb == "startup":
            roots += _values_of_flag(words)
        else:
            imported = os.path.join(workspace, words[0].replace("%workspace%", workspace))
            roots += _roots_in(imported, workspace, seen)
    return roots


def _read_once(file: str, seen: set[str]) -> str:
    """Empty if it cannot be read, or has been read before: imports may form a loop."""
    with suppress(*EXPECTED):
        if not os.path.lexists(file) or len(seen) >= _MOST_RC_FILES:
            return ""
        real_file = os.path.realpath(file)
        if real_file not in seen:
            seen.add(real_file)
            return os.fsdecode(disk.read_bytes(file, _LARGEST_RC) or b"").replace("\r\n", "\n")
    return ""


def _values_of_flag(words: Sequence[str]) -> list[str]:
    values = []
    for word, following in zip(words, [*words[1:], ""]):
        name, has_value, value = word.partition("=")
        if not has_value:
            value = following
        if name == _FLAG and value:
            values.append(value)
    return values


def parse_rc(text: str) -> Iterator[list[str]]:
    """The startup and import lines, as words."""
    for line in text.replace("\\\n", "").replace("\0", "").split("\n"):
        if not line.lstrip().startswith(_RC_VERBS):
            continue
        try:
            words = shlex.split(line[:_LONGEST_RC_LINE], comments=True)
        except ValueError:
            continue
        if len(words) > 1 and words[0] in _RC_VERBS:
            yield words


def output_base(workspace: str) -> str:
    """Where it is, or else where it will be. `workspace` must be a real path."""
    name = hashlib.md5(os.fsencode(workspace)).hexdigest()
    roots = roots_for(workspace)
    for root in roots:
        if os.path.isdir(os.path.join(root, name)):
            return os.path.join(root, name)
    return os.path.join(roots[0], name)


def bases_in(root: str) -> list[str]:
    bases = []
    for name in disk.names_in(root):
        path = os.path.join(root, name)
        if _is_base(path):
            bases.append(path)
    return bases


def is_base_in(path: str, roots: Collection[str]) -> bool:
    """Whether `bases_in` would list it for one of the roots."""
    root, name = os.path.split(path)
    if root not in roots or path != os.path.join(root, name):
        return False
    return _is_base(path)


def _is_base(path: str) -> bool:
    return bool(_BASE_NAME.fullmatch(os.path.basename(path))) and disk.is_folder(path)


def workspace_of(base: str) -> str:
    """Empty if the base does not say."""
    with suppress(*EXPECTED):
        path = disk.read_line(os.path.join(base, WORKSPACE_FILE)) or ""
        if os.path.isabs(path) and "\0" not in path:
            return path
    return ""


def last_use(base: str) -> float:
    """0 if it shows no sign of any."""
    return disk.newest_change(os.path.join(base, name) for name in _TOUCHED_BY_A_BUILD)


def server_pid(base: str, find: FindProcess) -> int:
    """0 unless the process that the base names is really its server."""
    with suppress(*EXPECTED, ValueError):
        process = find(int(disk.read_line(os.path.join(base, "server/server.pid.txt")) or ""))
        if process is None:
            return 0
        for served in re.findall(r" --output_base=(.*?)(?= --|$)", " ".join(process.args)):
            if os.path.realpath(served) == base:
                return process.pid
    return 0
