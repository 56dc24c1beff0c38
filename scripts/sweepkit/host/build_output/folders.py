"""Recognising a folder of build output, by evidence and never by its name alone."""

from __future__ import annotations

import os
from functools import lru_cache

from sweepkit.errors import EXPECTED
from sweepkit.host import disk
from sweepkit.host.build_output.catalogue import CATALOGUE
from sweepkit.host.build_output.model import Output, Recipe
from sweepkit.host.build_output.row import Row
from sweepkit.host.litter import is_litter, is_only_litter

__all__ = ["Recipe", "describe", "outputs_filling", "recognise", "shows_output", "why_unproved"]

_DEEPEST_WRAPPER = 3


def recognise(root: str, path: str, is_thorough: bool = False) -> Output | None:
    """The output at `path`, which is relative to the checkout `root`, if a known tool made it.

    This is quick, and proves nothing about the files inside.
    """
    folder = os.path.join(root, path)
    if not disk.is_folder(folder):
        return None
    for row in _rows_for(os.path.basename(folder)):
        output = row.recognise(root, folder, is_thorough)
        if output:
            return output
    return None


@lru_cache(maxsize=1024)
def _rows_for(name: str) -> list[Row]:
    """The rows that a folder of this name may fit."""
    rows = []
    for row in CATALOGUE:
        if not row.names or name in map(os.path.basename, row.names):
            rows.append(row)
    return rows


def describe(root: str, path: str) -> Recipe | None:
    """How the output at `path` is rebuilt. Ask before deleting it: its own files tell."""
    output = recognise(root, path)
    return output.recipe(root) if output else None


def shows_output(root: str) -> bool:
    """A glance for a hint: whether there is output at the top of the checkout, or one folder down."""
    try:
        for name in _folders_in(root):
            paths = [name, *(f"{name}/{inner}" for inner in _folders_in(os.path.join(root, name)))]
            if any(recognise(root, path) for path in paths):
                return True
    except EXPECTED:
        pass
    return False


def _folders_in(folder: str) -> list[str]:
    return [
        entry.name for entry in disk.entries(folder) if entry.is_dir(follow_symlinks=False) and entry.name != ".git"
    ]


def why_unproved(root: str, path: str) -> str | None:
    """The cause and the way out, for a folder that only looks like a known tool's output."""
    folder = os.path.join(root, path)
    if not disk.is_folder(folder) or recognise(root, path):
        return None
    name = os.path.basename(folder)
    for row in _rows_for(name):
        has_its_name = name in row.names or name in row.usual_names
        if has_its_name and row.if_unproved and row.place_of(root, folder):
            return row.if_unproved
    return None


def outputs_filling(root: str, path: str, depth: int = _DEEPEST_WRAPPER) -> list[str]:
    """The folders of output that make up all of `path`; none if it holds anything else.

    Git names a folder in place of its contents when they are all ignored, as for one that holds
    only `__pycache__`.
    """
    if recognise(root, path):
        return [path]
    folder = os.path.join(root, path)
    if depth == 0 or not disk.is_folder(folder):
        return []
    outputs = []
    for name in disk.names_in(folder):
        if is_litter(name) and is_only_litter(os.path.join(folder, name)):
            continue
        inner = outputs_filling(root, f"{path}/{name}", depth - 1)
        if not inner:
            return []
        outputs += inner
    return outputs
