"""Where the system keeps caches and temporary files."""

from __future__ import annotations

import os
import re
import sys

from sweepkit.host.paths import home, is_same, is_within

_MACOS_TEMPORARY = re.compile(r"/private/var/folders/[^/]+/[^/]+/T(?=/)")


def from_variable(name: str) -> str:
    """Empty unless it holds an absolute path."""
    value = os.environ.get(name, "")
    return os.path.realpath(value) if os.path.isabs(value) else ""


def cache() -> str:
    if sys.platform == "darwin":
        return os.path.realpath(os.path.join(home(), "Library/Caches"))
    return from_variable("XDG_CACHE_HOME") or os.path.realpath(os.path.join(home(), ".cache"))


def temporary() -> str:
    return from_variable("TMPDIR") or os.path.realpath("/tmp")


def is_temporary(path: str) -> bool:
    """The nearest of the temporary folders and the home folder decides, since either may lie inside the other."""
    path = os.path.realpath(path)
    roots = {temporary(), *map(os.path.realpath, ("/tmp", "/var/tmp")), *_MACOS_TEMPORARY.findall(path), home()} - {"/"}
    nearest = max((root for root in roots if is_within(path, root)), key=len, default=path)
    return not is_same(nearest, path) and not is_same(nearest, home())
