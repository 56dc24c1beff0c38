"""Running functions side by side in forked processes. One that fails, or dies, does not stop the others.

ProcessPoolExecutor cannot promise that: when one worker dies, it fails every job that is running or waiting.
It would also pickle the jobs, which are closures over the process table. Here only the results are pickled.
"""

from __future__ import annotations

import os
import pickle
import select
import signal
from collections import deque
from typing import Callable, Generic, Iterator, Mapping, NoReturn, TypeVar

from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host.programs import WORKERS

Key = TypeVar("Key")
Result = TypeVar("Result")

_MOST_AT_ONCE = WORKERS + 2  # some of them only wait for a fetch
_CHUNK = 1 << 20


def as_completed(jobs: Mapping[Key, Callable[[], Result]]) -> Iterator[tuple[Key, Result | SweepkitError]]:
    """Yields each job's key with its result, or with an error that says why there is none."""
    waiting = deque(jobs)
    running: dict[_Child[Result], Key] = {}
    try:
        while waiting or running:
            while waiting and len(running) < _MOST_AT_ONCE:
                key = waiting.popleft()
                running[_Child(jobs[key])] = key
            ready, _, _ = select.select(list(running), [], [])
            for child in ready:
                if not child.read_more():
                    key = running.pop(child)
                    yield key, child.result()
    finally:
        for child in running:
            child.interrupt()


class _Child(Generic[Result]):
    """A forked process that runs one job, and sends the result back through a pipe."""

    def __init__(self, job: Callable[[], Result]) -> None:
        self._reader, writer = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            _work(job, writer)
        os.close(writer)
        self._received = bytearray()

    def fileno(self) -> int:
        return self._reader

    def read_more(self) -> bool:
        """Returns False once the child has closed its end."""
        chunk = os.read(self._reader, _CHUNK)
        self._received += chunk
        return bool(chunk)

    def result(self) -> Result | SweepkitError:
        os.close(self._reader)
        _, status = os.waitpid(self._pid, 0)
        if status != 0:
            return SweepkitError("its scan died")
        result: Result | SweepkitError = pickle.loads(self._received)
        return result

    def interrupt(self) -> None:
        os.close(self._reader)
        os.kill(self._pid, signal.SIGINT)  # it is not yet reaped, so the pid is still ours
        os.waitpid(self._pid, 0)


def _work(job: Callable[[], object], writer: int) -> NoReturn:
    status = 1
    try:
        result = _result_or_error(job)
        with open(writer, "wb") as pipe:
            pickle.dump(result, pipe)
        status = 0
    finally:
        os._exit(status)  # the child must never return into the parent's code


def _result_or_error(job: Callable[[], object]) -> object:
    try:
        return job()
    except EXPECTED as error:
        return SweepkitError(explain(error))
    except Exception as error:
        return SweepkitError(f"an internal error: {error!r}")
