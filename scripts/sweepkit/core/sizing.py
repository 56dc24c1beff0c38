"""Giving items their size on disk, from the folders that they occupy."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from sweepkit.core.item import Item, Size
from sweepkit.core.verdicts import Data
from sweepkit.host import sizes


def with_sizes(items: Sequence[Item[Data]], seconds: float) -> list[Item[Data]]:
    """The items share the time. One that occupies no folder is left as it is."""
    folders = {item.id: item.kind.footprint(item.data).folders for item in items}
    measured = sizes.measure([folder for own in folders.values() for folder in own], seconds)
    sized = []
    for item in items:
        parts = [measured[folder] for folder in folders[item.id]]
        if parts:
            size = Size(sum(part.bytes for part in parts), all(part.complete for part in parts))
            item = replace(item, size=size)
        sized.append(item)
    return sized
