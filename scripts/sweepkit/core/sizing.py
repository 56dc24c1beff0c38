"""Giving items their sizes, from the folders that they occupy."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from typing import Mapping, Sequence

from sweepkit.core.footprint import Footprint
from sweepkit.core.item import Item
from sweepkit.core.size import SharedFiles, Size
from sweepkit.core.verdicts import Data
from sweepkit.errors import SweepkitError
from sweepkit.host import forks, sizes
from sweepkit.host.paths import home, is_within
from sweepkit.host.sizes import HardLinked, Measured, Tally

_PORTIONS = 8  # of the items, which are measured side by side


def with_sizes(items: Sequence[Item[Data]], counted: Mapping[str, Tally] | None = None) -> list[Item[Data]]:
    """An item that occupies no folder is left as it is. `counted` are the folders that the scan has walked."""
    counted = counted or {}
    footprints = {}
    for number, item in enumerate(items):
        footprint = item.kind.footprint(item.data)
        if footprint.folders:
            footprints[number] = footprint
    known = {number: each for number, each in footprints.items() if all(path in counted for path in each.folders)}
    to_walk = {number: each for number, each in footprints.items() if number not in known}
    measured = {**_measure_all(known, counted), **_measure_side_by_side(to_walk, counted)}
    for number, found in measured.items():
        if footprints[number].shares_blocks or not items[number].can_go:
            measured[number] = Measured(found.bytes, is_complete=found.is_complete)
    shared = _shared_files(measured)
    sized = list(items)
    for number, found in measured.items():
        size = Size(found.bytes, found.is_complete, found.frees, found.to_trash, shared.get(number))
        sized[number] = replace(items[number], size=size)
    return sized


def _measure_side_by_side(footprints: Mapping[int, Footprint], counted: Mapping[str, Tally]) -> dict[int, Measured]:
    if len(footprints) < 2:
        return _measure_all(footprints, counted)
    portions: dict[int, dict[int, Footprint]] = defaultdict(dict)
    for turn, number in enumerate(footprints):
        portions[turn % _PORTIONS][number] = footprints[number]
    jobs = {key: partial(_measure_all, portion, counted) for key, portion in portions.items()}
    measured = dict.fromkeys(footprints, Measured(is_complete=False))  # what stands if a job dies
    for _, result in forks.as_completed(jobs):
        if not isinstance(result, SweepkitError):
            measured.update(result)
    return measured


def _measure_all(footprints: Mapping[int, Footprint], counted: Mapping[str, Tally]) -> dict[int, Measured]:
    measured = {}
    for number, footprint in footprints.items():
        # A variable that points at the home folder must not start a walk through all of it.
        folders = [folder for folder in footprint.folders if not is_within(home(), folder)]
        measured[number] = sizes.measure(folders, footprint.trashed, footprint.staying, counted)
    return measured


def _shared_files(measured: Mapping[int, Measured]) -> dict[int, list[SharedFiles]]:
    """For each item, the files that come back only if other items go too.

    Files whose links are spread over the items in the same way make one group.
    """
    holders: dict[HardLinked, list[tuple[int, int]]] = defaultdict(list)  # each item, with how many links it has
    for number, found in sorted(measured.items()):
        for file, held in found.named_elsewhere.items():
            holders[file].append((number, held))
    group_bytes: Counter[tuple[int, tuple[tuple[int, int], ...]]] = Counter()
    for (_, _, size, links), spread in holders.items():
        if sum(held for _, held in spread) >= links:
            group_bytes[links, tuple(spread)] += size
    shared = defaultdict(list)
    for group, ((links, members), size) in enumerate(sorted(group_bytes.items())):
        for number, held in members:
            shared[number].append(SharedFiles(group, size, links, held))
    return shared
