"""The ways in which a branch is spelled, in a repository that ignores case."""

from __future__ import annotations

from collections import defaultdict
from typing import Iterable, Sequence

from sweepkit.core.verdicts import BLOCKED, Finding
from sweepkit.host.paths import folded
from sweepkit.host.repo import Config
from sweepkit.host.worktree_list import Worktree
from sweepkit.text import shell_command, some_of


class Spellings:
    """An index of names that differ only in case or in Unicode composition."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_key: dict[str, set[str]] = defaultdict(set)
        for name in names:
            self._by_key[folded(name)].add(name)

    def besides(self, name: str) -> list[str]:
        """These are the other spellings of the name."""
        return sorted(self._by_key.get(folded(name), set()) - {name})


def as_typed(config: Config, worktrees: Sequence[Worktree]) -> list[str]:
    """HEADs and the config keep a name as it was typed, and a pull request has that spelling."""
    names = [worktree.head_spelling for worktree in worktrees if worktree.head_spelling]
    for key, _ in config.pairs:
        if key.startswith("branch.") and key.endswith(".merge"):
            names.append(key[len("branch.") : -len(".merge")])
    return names


def judge_twins(name: str, twins: Sequence[str]) -> list[Finding]:
    """Git can list a packed `Fix` beside a loose `fix`, but both names open the one file."""
    if not twins:
        return []
    rename = shell_command("git", "branch", "-m", name, "NEW-NAME")
    text = (
        f"git cannot keep its name apart from {some_of(twins)} here, "
        "so deleting one could delete the other; "
        f"run `git pack-refs --all`, then `{rename}`"
    )
    return [Finding(BLOCKED, "name-clash", text)]
