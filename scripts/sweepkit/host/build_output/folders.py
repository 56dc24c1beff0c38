"""Recognising a folder of build output, by evidence and never by its name alone."""

from __future__ import annotations

import os

from sweepkit.host import disk
from sweepkit.host.build_output import cargo, node, tool_caches, virtualenv
from sweepkit.host.build_output.model import Output

_DEEPEST_WRAPPER = 3


def recognise(root: str, path: str) -> Output | None:
    """The output at `path`, which is relative to the checkout `root`, if a known tool made it.

    This is quick, and proves nothing about the files inside.
    """
    folder = os.path.join(root, path)
    if not disk.is_folder(folder):
        return None
    return (
        node.recognise(folder, root)
        or virtualenv.recognise(folder)
        or cargo.recognise(folder)
        or tool_caches.recognise(folder)
    )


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
        inner = outputs_filling(root, f"{path}/{name}", depth - 1)
        if not inner:
            return []
        outputs += inner
    return outputs
