"""Giving items their size on disk, from the folders that they occupy."""

from __future__ import annotations

from dataclasses import replace
from typing import Mapping, Sequence

from sweepkit.core.item import Item, Size
from sweepkit.core.verdicts import Data
from sweepkit.host import sizes


def with_sizes(items: Sequence[Item[Data]], seconds: float) -> list[Item[Data]]:
    """The items share the time. One that occupies no folder is left as it is."""
    folders: list[str] = []
    for item in items:
        folders += item.kind.footprint(item.data).folders
    measured = sizes.measure(folders, seconds)
    return [_with_size(item, measured) for item in items]


def _with_size(item: Item[Data], measured: Mapping[str, sizes.Size]) -> Item[Data]:
    folders = item.kind.footprint(item.data).folders
    if not folders:
        return item
    total, is_complete = 0, True
    for folder in folders:
        total += measured[folder].bytes
        is_complete = is_complete and measured[folder].complete
    return replace(item, size=Size(total, is_complete))
