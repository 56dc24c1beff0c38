"""Running a sweep's scans: those that end processes first, and then the others side by side."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import NamedTuple, Sequence

from sweepkit.core.memory import Memory
from sweepkit.core.outcome import Progress
from sweepkit.core.scans import MACHINE, Found, Scan, Tables
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import forks
from sweepkit.host.processes.table import ProcessTable
from sweepkit.sweep.early_rows import EarlyRows


class Result(NamedTuple):
    scan: Scan
    found: Found


def run_all(
    scans: Sequence[Scan], table: ProcessTable, memory: Memory, progress: Progress, rows: EarlyRows | None
) -> list[Result]:
    """Returns the results by place and name, so that a plan does not depend on which scan was quickest."""
    results = []
    ending: set[int] = set()
    others = []
    for scan in scans:
        if scan.ends_processes:
            found = _run_here(scan, Tables(table, table))
            ending.update(found.ending)
            for item in filter(memory.keeper_of, found.items):
                ending.difference_update(item.kind.footprint(item.data).pids)
            results.append(Result(scan, found))
        else:
            others.append(scan)
    results += _run_in_forks(others, Tables(table, table.without(ending)), progress, rows)
    return sorted(results, key=_place_and_name)


def _run_here(scan: Scan, tables: Tables) -> Found:
    try:
        return scan.run(tables)
    except EXPECTED as error:
        return Found(failure=explain(error))


def _run_in_forks(scans: Sequence[Scan], tables: Tables, progress: Progress, rows: EarlyRows | None) -> list[Result]:
    if rows:
        rows.expect(scans)
    scans = sorted(scans, key=_repository_by_repository if rows else _heaviest_first)
    groups: dict[tuple[str, str], list[Scan]] = defaultdict(list)  # each runs in one fork
    for scan in scans:
        groups[scan.place, "" if scan.shares_reader else scan.name].append(scan)
    jobs = {key: partial(run_in_turn, group, tables) for key, group in groups.items()}
    loads = {scan.load for scan in scans if scan.load}
    loaded_groups = list(takewhile(_needs_no_loading, groups.values())) if loads else []

    def load_all() -> None:
        for load in loads:
            load()

    results: list[Result] = []
    for key, founds in forks.as_completed(jobs, head_start=len(loaded_groups), prepare=load_all):
        last = groups[key][-1]
        if isinstance(founds, SweepkitError):
            founds = [Found() for _ in groups[key][1:]] + [Found(failure=str(founds))]
        results += map(Result, groups[key], founds)
        progress(f"{len(results)} of {len(scans)} scans done: {last.name} of {os.path.basename(last.place)}")
        if rows:
            for scan, found in zip(groups[key], founds):
                rows.add(scan, found)
    return results


def run_in_turn(scans: Sequence[Scan], tables: Tables) -> list[Found]:
    """A repository that cannot be read fails them all in one way, which only the last one reports.

    The last runs first. Kinds come before those that hold them, so it reads the most, and the others reuse that.
    """
    founds = [_run_here(scan, tables) for scan in reversed(scans)]
    founds.reverse()
    for number, found in enumerate(founds[:-1]):
        if found.failure and founds[-1].failure:
            founds[number] = replace(found, failure="")
    return founds


def _needs_no_loading(group: Sequence[Scan]) -> bool:
    return not any(scan.load for scan in group)


def _heaviest_first(scan: Scan) -> tuple[bool, bool]:
    """Those that read whole checkouts go first, so that no core is left waiting for one at the end."""
    return not scan.shares_reader, scan.place == MACHINE


def _repository_by_repository(scan: Scan) -> tuple[bool, str]:
    return scan.place == MACHINE, scan.place


def _place_and_name(result: Result) -> tuple[str, str]:
    return result.scan.place, result.scan.name
