"""Where the system keeps caches and temporary files."""

from __future__ import annotations

import os
import re
import sys

from sweepkit.host.paths import home, is_same, is_within

_MACOS_TEMPORARY = re.compile(r"/private/var/folders/[^/]+/[^/]+/T(?=/)")


def from_variable(name: str) -> str:
    """The folder that an environment variable names, or "" unless that is an absolute path."""
    value = os.environ.get(name, "")
    if not os.path.isabs(value):
        return ""
    return os.path.realpath(value)


def cache() -> str:
    if sys.platform == "darwin":
        return os.path.realpath(os.path.join(home(), "Library/Caches"))
    return from_variable("XDG_CACHE_HOME") or os.path.realpath(os.path.join(home(), ".cache"))


def temporary() -> str:
    return from_variable("TMPDIR") or os.path.realpath("/tmp")


def is_temporary(path: str) -> bool:
    """Whether the path lies below a temporary folder.

    The home folder may lie in a temporary folder, or the other way round, so the nearest decides.
    """
    path = os.path.realpath(path)
    roots = {home(), temporary(), os.path.realpath("/tmp"), os.path.realpath("/var/tmp")}
    roots.update(_MACOS_TEMPORARY.findall(path))
    roots.discard("/")
    for root in sorted(roots, key=len, reverse=True):
        if is_within(path, root):
            return not is_same(root, path) and not is_same(root, home())
    return False
