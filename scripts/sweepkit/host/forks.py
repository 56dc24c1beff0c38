"""Running functions side by side in forked processes. One that fails, or dies, does not stop the others."""

from __future__ import annotations

import os
import pickle
import select
import signal
from typing import Callable, Iterator, Mapping, NamedTuple, NoReturn, TypeVar

from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host.programs import WORKERS

Key = TypeVar("Key")
Out = TypeVar("Out")


class _Child(NamedTuple):
    pid: int
    chunks: list[bytes]


def as_completed(jobs: Mapping[Key, Callable[[], Out]]) -> Iterator[tuple[Key, Out | SweepkitError]]:
    waiting = list(jobs)[::-1]
    running: dict[int, tuple[Key, _Child]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < WORKERS + 2:  # some of them only wait for a fetch
                key, (reader, writer) = waiting.pop(), os.pipe()
                if not (pid := os.fork()):
                    _work(jobs[key], writer)
                os.close(writer)
                running[reader] = key, _Child(pid, [])
            for reader in select.select(list(running), [], [])[0]:
                key, child = running[reader]
                child.chunks.append(os.read(reader, 1 << 20))
                if not child.chunks[-1]:
                    del running[reader]
                    os.close(reader)
                    has_died = os.waitpid(child.pid, 0)[1]
                    yield key, SweepkitError("its scan died") if has_died else pickle.loads(b"".join(child.chunks))
    finally:
        for reader, (_, child) in running.items():
            os.close(reader)
            os.kill(child.pid, signal.SIGINT)  # it is not yet reaped, so the pid is still ours
            os.waitpid(child.pid, 0)


def _work(job: Callable[[], object], writer: int) -> NoReturn:
    status = 1
    try:
        try:
            result = job()
        except Exception as error:
            result = SweepkitError(explain(error) if isinstance(error, EXPECTED) else f"an internal error: {error!r}")
        with open(writer, "wb") as pipe:
            pickle.dump(result, pipe)
        status = 0
    finally:
        os._exit(status)
