"""The folders where notes collect, and which folder holds one run's worth of them."""

from __future__ import annotations

import os
import re

SUFFIXES = (".md", ".markdown")
PATHSPECS = tuple(f":(icase)*{suffix}" for suffix in SUFFIXES)

_SCRATCH = re.compile(
    r"(?:^|/)(?:\.superpowers|\.agent|\.cursor|\.aider[^/]*|\.sisyphus|\.scratch|\.context|\.claude/plans)/"
)
_COLLECTION = re.compile(
    r"(?:^|/)(?:\.planning/(?:phases|quick|debug|milestones)|\.gsd(?:/milestones|/phases)?|openspec/changes"
    r"|\.kiro/specs|docs?/superpowers(?:/plans|/specs)?|thoughts(?:/shared)?(?:/plans|/research|/handoffs)?"
    r"|(?:exec-|implementation-)?plans|handoffs|specs(?=/\d{3,}-))/",
    re.IGNORECASE,
)
_SHELF = re.compile(r"(?i)_?(?:archived?|archives|completed?|done|shipped|resolved)")
_BUCKET = re.compile(r"(?i)active|pending|current|in-progress|plans|specs|v[\d.]+-phases|\d{4}(?:-\d\d)?")
_RUN_NAME = re.compile(r"\d{4}-\d\d-\d\d|\d{8}")


def is_markdown(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def in_scratch(path: str) -> bool:
    return bool(_SCRATCH.search(path))


def collection(path: str) -> str:
    """The known folder of notes that holds the path, with a closing slash, else ""."""
    match = _COLLECTION.search(path)
    return path[: match.end()] if match else ""


def is_shelved(path: str) -> bool:
    """Filed under a name that says its work is over."""
    return any(map(_SHELF.fullmatch, path.split("/")[:-1])) or ".planning/milestones/" in path


def run_folder(path: str) -> str:
    """The folder of the one feature, phase or run that the path belongs to, else ""."""
    known = collection(path)
    folders = path[len(known) :].split("/")[:-1]
    for depth, name in enumerate(folders, 1):
        if _RUN_NAME.match(name) or (known and not _SHELF.fullmatch(name) and not _BUCKET.fullmatch(name)):
            return known + "/".join(folders[:depth])
    return os.path.dirname(path) if in_scratch(path) and not _is_scratch_root(os.path.dirname(path)) else ""


def _is_scratch_root(folder: str) -> bool:
    match = _SCRATCH.search(folder + "/")
    return bool(match and match.end() > len(folder)) or collection(folder + "/") == folder + "/"
