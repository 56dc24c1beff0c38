"""Spelling one of Sweepkit's own commands so that it can be pasted, for code that is given no invocation."""

from __future__ import annotations

import os
import sys

from sweepkit.host import fs
from sweepkit.text import shell_command

_BESIDE_THE_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


def program_for(name: str) -> list[str]:
    """The command's script if this process was started by a script or a hook, and otherwise `sweepkit NAME`."""
    started_by = sys.argv[0]
    if os.path.basename(started_by) not in ("sweepkit", "__main__.py"):
        for folder in (os.path.dirname(started_by), _BESIDE_THE_PACKAGE):
            script = fs.absolute_path(os.path.join(folder, f"{name}.py"))
            if fs.is_file(script) and fs.is_dir(os.path.join(os.path.dirname(script), "sweepkit")):
                return ["python3", script]
    return ["sweepkit", name]


def own_folder() -> str:
    """Where this copy of Sweepkit is. An apply loads modules from it as it goes, and its undo needs it afterwards."""
    return fs.real_path(os.path.join(_BESIDE_THE_PACKAGE, "sweepkit"))


def own_command(name: str, *arguments: str) -> str:
    return shell_command(*program_for(name), *arguments)
