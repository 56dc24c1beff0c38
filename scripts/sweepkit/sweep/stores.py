"""Finding and measuring the stores: large things that are not ours to delete. They are never items."""

from __future__ import annotations

import os
import re
import sys
from contextlib import ExitStack, contextmanager
from typing import Callable, Iterator, Sequence

from sweepkit.host import disk, environment, fs
from sweepkit.host.forks import Background
from sweepkit.host.litter import is_litter
from sweepkit.host.paths import home, is_within
from sweepkit.host.rough_sizes import Tally, count_in_turns
from sweepkit.sweep.details import Store, StorePart
from sweepkit.sweep.stores_catalogue import CATALOGUE, MACOS, Row
from sweepkit.sweep.stores_compose import abandoned_projects
from sweepkit.text import some_of

_LEAST_SECONDS = 1.0  # or else a sweep that has little to scan would learn nothing
_MOST_SECONDS = 10.0
_MOST_PARTS = 5
_SQLITE_LOG = "-wal"


@contextmanager
def looking_for_stores() -> Iterator[Callable[[], list[Store]]]:
    """The search goes on beside the caller's own work. Calling what this yields ends it, and gives the stores."""
    with ExitStack() as stack:
        searches = []
        for search in (stores_on_disk, abandoned_projects):
            searches.append(stack.enter_context(Background(search, _LEAST_SECONDS, _MOST_SECONDS)))

        def finish() -> list[Store]:
            found = []
            for running in searches:
                found += running.finish() or []
            return sorted(found, key=lambda store: (-store.bytes, store.name))

        yield finish


def stores_on_disk(should_stop: Callable[[], bool]) -> list[Store]:
    found = []
    for row in CATALOGUE:
        place = place_of(row)
        paths = _paths_in(place, row) if place else []
        if paths:
            left_out = [os.path.join(place, name) for name in row.left_out]
            found.append((row, paths, Tally(paths, left_out)))
    count_in_turns([tally for _, _, tally in found], should_stop)
    return [_store(row, paths, tally) for row, paths, tally in found]


def place_of(row: Row) -> str:
    """Where the owner keeps it, or "" if a variable makes that doubtful."""
    for place in row.places:
        if place.startswith(MACOS):
            if sys.platform != "darwin":
                continue
            place = place[len(MACOS) :]
        start, _, rest = place.partition("/")
        if start == "~":
            return os.path.join(home(), rest)
        value = environment.variable(start.lstrip("$"))
        if start == "$GOPATH":  # it is a list, and the cache is in the first
            value = value.partition(":")[0]
        if not value:
            continue
        value = fs.expand_home(value)
        if not os.path.isabs(value) or is_within(home(), fs.real_path(value)):
            return ""
        return os.path.normpath(os.path.join(value, rest))
    return ""


def _paths_in(place: str, row: Row) -> list[str]:
    if row.holds:
        paths = [os.path.join(place, name) for name in row.holds]
    elif fs.is_file(place) and not fs.is_link(place):
        paths = [place, place + _SQLITE_LOG]
    else:
        paths = [place]
    return list(filter(_is_as_expected, paths))


def _is_as_expected(path: str) -> bool:
    try:
        is_own = fs.status(path).st_uid == environment.user_id()
    except OSError:
        return False
    return is_own and fs.is_readable(path) and not fs.is_link(path) and not is_within(home(), fs.real_path(path))


def _store(row: Row, paths: Sequence[str], tally: Tally) -> Store:
    parts = []
    if row.names_parts:
        for path, size in tally.by_path.most_common():
            if path not in paths:
                parts.append(StorePart(os.path.basename(path), size))
    size = sum(tally.by_path.values())
    command, advice = row.command, row.advice
    strangers = _strangers_in(paths[0], row.own_entries) if row.own_entries else []
    if strangers:
        command = ""
        advice = f"Its tool's command would delete the whole folder, which also holds {some_of(strangers)}. "
        advice += "Move out what is yours first"
    return Store(row.name, paths[0], size, tally.is_complete, command, advice, parts[:_MOST_PARTS])


def _strangers_in(place: str, own_entries: str) -> list[str]:
    """A variable may point a tool at a folder that a person uses too, such as a big disk's."""
    names = [name for name in disk.names_in(place) if not is_litter(name)]
    entries = [f"{name}/" if disk.is_folder(os.path.join(place, name)) else name for name in names]
    return sorted(entry for entry in entries if not re.fullmatch(own_entries, entry))
