"""A row of the catalogue, and matching a folder against it."""

from __future__ import annotations

import glob
import os
from typing import Callable, NamedTuple, Sequence

from sweepkit.host.build_output.model import Files, Output, Place, Recipe, run_in
from sweepkit.host.build_output.rules import Rule


class Row(NamedTuple):
    """One kind of folder. `project` and `evidence` are globs, of which any one is enough."""

    tool: str
    names: Sequence[str] = ()  # the end of the folder's path; with none, it may have any name
    project: Sequence[str] = ()  # beside the folder
    project_may_be_above: bool = False  # or in a folder further up the checkout
    evidence: Sequence[str] = ()  # in the folder
    rules: Sequence[Rule] = ()  # a file is accounted for if one of them picks it
    # A command for the project's folder, or a function that gives one for the checkout's top.
    rebuild: str | Callable[[Place], str] = ""
    leftovers_break_install: bool = False
    markers: Sequence[str] = ()
    # The cause and the way out, for a folder with the name and the project file but no evidence.
    if_unproved: str = ""
    usual_names: Sequence[str] = ()  # stand in for `names` there
    # In place of the rules and the recipe, for a tool whose records need a module of their own.
    reader: Callable[[Place], Output | None] | None = None

    def place_of(self, root: str, folder: str) -> Place | None:
        """Where the folder stands, if it has this row's name and project file."""
        project = os.path.dirname(folder)
        for name in self.names:
            if folder.endswith(f"/{name}"):
                project = folder[: -len(name) - 1]
                break
        else:
            if self.names:
                return None
        while not _holds_any(project, self.project):
            if not self.project_may_be_above or len(project) <= len(root):
                return None
            project = os.path.dirname(project)
        return Place(root, project, folder)

    def recognise(self, root: str, folder: str, is_thorough: bool = False) -> Output | None:
        if not _holds_any(folder, self.evidence):
            return None
        place = self.place_of(root, folder)
        if place is None:
            return None
        if self.reader:
            return self.reader(place._replace(is_thorough=is_thorough))
        return _OutputByRules(self, place)


class _OutputByRules:
    def __init__(self, row: Row, place: Place) -> None:
        self.folder = place.folder
        self._row = row
        self._place = place

    def accounted_for(self, files: Files) -> set[str]:
        accounted = set()
        for rule in self._row.rules:
            accounted |= rule(self._place, files)
        return accounted

    def recipe(self, root: str) -> Recipe:
        row = self._row
        if isinstance(row.rebuild, str):
            rebuild = run_in(self._place.project, root, row.rebuild)
        else:
            rebuild = row.rebuild(self._place)
        markers = [name for name in row.markers if os.path.isfile(f"{self.folder}/{name}")]
        return Recipe(row.tool, rebuild, row.leftovers_break_install, markers)


def _holds_any(folder: str, patterns: Sequence[str]) -> bool:
    """True too if nothing is asked for."""
    for pattern in patterns:
        if "*" in pattern:
            is_there = any(glob.iglob(f"{glob.escape(folder)}/{pattern}"))
        else:
            is_there = os.path.exists(f"{folder}/{pattern}")
        if is_there:
            return True
    return not patterns
