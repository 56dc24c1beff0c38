"""Comparing paths."""

from __future__ import annotations

import os
import sys
import unicodedata


def _comparable(path: str) -> str:
    # macOS file systems ignore case and Unicode composition by default.
    return unicodedata.normalize("NFC", path).casefold() if sys.platform == "darwin" else path


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Both must be real paths."""
    return (_comparable(path) + "/").startswith(_comparable(folder).rstrip("/") + "/")


def current_directory() -> str:
    """Empty if the working directory has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def short_path(path: str, root: str = "") -> str:
    """Relative to `root` for what lies in it or beside it."""
    if root and path != root and (is_within(path, root) or os.path.dirname(path) == os.path.dirname(root)):
        return os.path.relpath(path, root)
    return (
        os.path.join("~", os.path.relpath(path, home())) if path != home() != "/" and is_within(path, home()) else path
    )
