"""Finding the programs that some tests need."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def unavailable(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            unavailable(program)


def need_to_run(*command):
    need(command[0])
    if subprocess.run(command, capture_output=True).returncode:
        unavailable(" ".join(command))


def shim(monkeypatch, name, script):
    """Put a shell script ahead of a program on PATH. In it, $REAL is the program itself."""
    folder = Path(os.environ["TMPDIR"]) / "shims"
    folder.mkdir(exist_ok=True)
    others = os.pathsep.join(part for part in os.environ["PATH"].split(os.pathsep) if part != str(folder))
    (folder / name).write_text(f"#!/bin/sh\nREAL='{shutil.which(name, path=others)}'\n{script}\n")
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{others}")
    return folder / name


def just_before(monkeypatch, words, script):
    """Run a shell script once, just before the first git command that holds these words."""
    done = Path(os.environ["TMPDIR"]) / "just-before"
    shim(
        monkeypatch,
        "git",
        f'''case "$*" in *"{words}"*) mkdir {done} 2>/dev/null && ({script}) </dev/null >&2;; esac
exec "$REAL" "$@"''',
    )
