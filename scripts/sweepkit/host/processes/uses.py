"""Every path that a process uses, and how. In doubt it counts: a false "in use" costs only a clean-up."""

from __future__ import annotations

import os
import re
import sys
import unicodedata
from collections import defaultdict
from contextlib import suppress
from typing import Collection, Iterable, Iterator, Sequence

from sweepkit.errors import EXPECTED
from sweepkit.host.paths import current_directory, is_within
from sweepkit.host.processes.model import PATH_VARIABLES, Backend, Process
from sweepkit.host.processes.named_paths import PathFinder

WORKS_IN = "works in it"
_INLINE_CODE = re.compile(r"-[a-z]*c|-e|--eval")


class Uses:
    def __init__(self, system: Backend, processes: Iterable[Process], callers: Collection[int]) -> None:
        """`callers` are the pids that run this command, or share its pipeline."""
        self._system = system
        self._finder = PathFinder()
        self._by_path: dict[str, list[tuple[int, Process, str]]] = defaultdict(list)
        rank = 0  # keeps the order in which the uses were found
        for process in processes:
            seen = {""}
            for path, how in self._uses_of(process, process.pid in callers):
                if path not in seen:
                    seen.add(path)
                    rank += 1
                    self._by_path[path].append((rank, process, how))
        self._folded = {path: _folded(path) for path in self._by_path}

    def of(self, folder: str) -> dict[Process, list[str]]:
        """Each process that uses the folder, with the ways in which it does, the plainest first."""
        name = _folded(os.path.basename(folder))  # a quick way to pass over most paths
        found = []
        for path, folded in self._folded.items():
            if name in folded and is_within(path, folder):
                found += self._by_path[path]
        ways = defaultdict(list)
        for _, process, how in sorted(found):
            ways[process].append(how)
        return dict(ways)

    def _uses_of(self, process: Process, is_caller: bool) -> Iterator[tuple[str, str]]:
        cwd = self._system.cwd(process.pid)
        files = self._system.files(process.pid)
        yield cwd, WORKS_IN
        yield files.program, "runs from it"
        for path in files.written:
            yield path, "writes to it"
        for path in files.read:
            yield path, "has a file of it open"
        for path in self._system.mapped_files(process.pid):
            yield path, "has loaded a file of it"

        words = process.args
        if words and "/" not in words[0] and " " not in words[0]:  # a program found on PATH, not in `cwd`
            words = words[1:]
        named = self._run_by_caller(words, cwd) if is_caller else self._named_in(words, cwd)
        for path in named:
            yield path, "names it in its command line"
        if not is_caller:
            yield from self._in_variables(process)

    def _named_in(self, words: Sequence[str], cwd: str) -> set[str]:
        named = set()
        if self._system.splits_arguments:
            words = [" ".join(words)]
        for text in words:
            named.update(self._finder.named_in(text, cwd))
        return named

    def _run_by_caller(self, words: Sequence[str], cwd: str) -> set[str]:
        """A caller names paths to pass them to us, or to search our output. Only its own program or script counts."""
        before_code = []
        for word in words:
            if _INLINE_CODE.fullmatch(word):
                break
            before_code.append(word)
        passed_on = self._named_in(sys.argv[1:], current_directory())
        return {path for path in self._named_in(before_code, cwd) - passed_on if os.path.isfile(path)}

    def _in_variables(self, process: Process) -> Iterator[tuple[str, str]]:
        variables = {}
        with suppress(*EXPECTED):  # that of another user's process is never shown
            variables = self._system.variables(process.pid)
        for name in PATH_VARIABLES:
            for path in self._finder.named_in(variables.get(name, ""), ""):
                yield path, f"has it in {name}"


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()
