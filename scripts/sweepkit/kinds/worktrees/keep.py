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

_LONG_LIVED_NAME = re.compile(
    r"""
      main|master|trunk|default|develop|development|devel|dev
    | staging|stage|production|prod|preprod|qa|uat
    | stable|next|beta|canary|nightly|gh-pages|release
    | (releases?|stable|support|maint|maintenance|lts)/.+   # release/2024-05
    | (release|stable|maint|lts)[-_]v?\d.*                  # release-1.2
    | [\d.v-]+-(stable|maintenance|lts)                     # 7-1-stable
    | v?\d+(\.\d+)*\.(x|\d+)                                # 1.2, v1.2.x
    | v\d+                                                  # v2
    """,
    re.VERBOSE,
)


class KeepList:
    """The user's patterns, each of which may mean a branch, a folder's name or a path."""

    def __init__(self, patterns: Sequence[str], starts: Sequence[str], any_case: bool = False) -> None:
        """A relative path may be meant from any of `starts`.

        `any_case` is for a repository that ignores case.
        """
        self._any_case = any_case
        self._matched: set[str] = set()
        self._readings: list[tuple[str, str]] = []  # a pattern, and a path that it may mean
        for pattern in filter(None, patterns):
            for start in starts:
                as_path = fs.real_path(os.path.join(start, fs.expand_home(pattern)))
                self._readings.append((pattern, as_path))

    def match(self, branch: str = "", path: str = "") -> str:
        """This returns the first pattern that keeps the branch or the folder, else ""."""
        if not self._readings:
            return ""
        any_case = self._any_case or ignores_case(path)
        names = [path, os.path.basename(path)]
        if branch:
            names += [branch, HEADS + branch]
        matching = []
        for pattern, as_path in self._readings:
            is_named = any(_fits(name, pattern, any_case) for name in names if name)
            if is_named or _is_at_or_below(path, as_path, any_case):
                matching.append(pattern)
        self._matched.update(matching)
        return matching[0] if matching else ""

    def has_matched(self, pattern: str) -> bool:
        return pattern in self._matched


def _is_at_or_below(path: str, pattern_as_path: str, any_case: bool) -> bool:
    if not path:
        return False
    return _fits(path, pattern_as_path, any_case) or is_within(path, pattern_as_path)


def _fits(name: str, pattern: str, any_case: bool) -> bool:
    """The pattern is tried as plain text too, since a name may hold brackets."""
    if name == pattern.rstrip("/") or fnmatchcase(name, pattern):
        return True
    return any_case and _fits(folded(name), folded(pattern), any_case=False)


def protected_branches(
    branches: Mapping[str, Ref], targets: Sequence[Target], key: Callable[[str], str] = str
) -> dict[str, str]:
    """This maps the `key` of each protected branch's short name to the reason.

    To ask about one branch, it is enough to pass that branch and the symbolic refs.
    """
    why = {}
    for name in branches:
        if _LONG_LIVED_NAME.fullmatch(key(name)):
            why[key(name)] = "a long-lived branch"
    for name, ref in branches.items():
        if ref.alias_of:
            why[key(name)] = "part of a symbolic ref"
            why[key(ref.alias_of[len(HEADS) :])] = "part of a symbolic ref"
    for target in targets:
        why[key(target.branch)] = "a branch that work lands on"
    return why
