"""What is never offered, whatever the gates would say."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase
from typing import Callable, Mapping, Sequence

from sweepkit.host import fs
from sweepkit.host.paths import folded, ignores_case, is_within
from sweepkit.host.repo import HEADS, Ref
from sweepkit.kinds.worktrees.landing.proof import Target

_LONG_LIVED = re.compile(
    r"main|master|trunk|default|develop|development|devel|dev|staging|stage|production|prod|preprod|qa|uat|stable"
    r"|next|beta|canary|nightly|gh-pages|release|(releases?|stable|support|maint|maintenance|lts)/.+"
    r"|(release|stable|maint|lts)[-_]v?\d.*|[\d.v-]+-(stable|maintenance|lts)|v?\d+(\.\d+)*\.(x|\d+)|v\d+"
)


class KeepList:
    def __init__(self, patterns: Sequence[str], starts: Sequence[str], any_case: bool = False) -> None:
        """A relative path may be meant from any of `starts`. `any_case` is for a repository that ignores case."""
        self._any_case = any_case
        self._as_paths = [(pattern, _as_path(pattern, start)) for pattern in patterns if pattern for start in starts]
        self._used: set[str] = set()

    def match(self, branch: str = "", path: str = "") -> str:
        """The pattern that keeps this branch or folder, else ""."""
        if not self._as_paths:
            return ""
        names = [name for name in (branch, branch and HEADS + branch, os.path.basename(path)) if name]
        any_case = self._any_case or ignores_case(path)
        matching = []
        for pattern, folder in self._as_paths:
            comparisons = [(name, pattern) for name in names]
            if path:
                comparisons += [(path, folder), (path, pattern)]
            if any_case:
                comparisons += [(folded(name), folded(wanted)) for name, wanted in comparisons]
            is_named = any(name == wanted.rstrip("/") or fnmatchcase(name, wanted) for name, wanted in comparisons)
            if is_named or (path and is_within(path, folder)):
                matching.append(pattern)
        self._used.update(matching)
        return matching[0] if matching else ""

    def has_matched(self, pattern: str) -> bool:
        return pattern in self._used


def _as_path(pattern: str, start: str) -> str:
    return fs.real_path(os.path.join(start, fs.expand_home(pattern)))


def protected_branches(
    branches: Mapping[str, Ref], targets: Sequence[Target], key: Callable[[str], str] = str
) -> dict[str, str]:
    """The `key` of a short name -> why."""
    why = {key(name): "a long-lived branch" for name in branches if _LONG_LIVED.fullmatch(key(name))}
    for name, ref in branches.items():
        if ref.alias_of:
            why[key(name)] = why[key(ref.alias_of[len(HEADS) :])] = "part of a symbolic ref"
    for target in targets:
        why[key(target.branch)] = "a branch that work lands on"
    return why
