"""Running functions side by side in forked processes. One that fails, or dies, does not stop the others.

ProcessPoolExecutor cannot promise that: when one worker dies, it fails every job that is running or waiting.
It would also pickle the jobs, which are closures over the process table. Here only the results are pickled.
"""

from __future__ import annotations

import gc
import os
import pickle
import select
import signal
import time
from collections import deque
from contextlib import contextmanager, suppress
from functools import partial
from typing import Callable, Generic, Iterable, Iterator, Mapping, NoReturn, Sequence, TypeVar

from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host.network import hosts
from sweepkit.host.threads import WORKERS, Task

Key = TypeVar("Key")
Result = TypeVar("Result")

_MOST_AT_ONCE = WORKERS + 2  # some of them only wait for a fetch
_MOST_WAITING = 32  # those that a host holds up do not count, so that other jobs go past them
_SECONDS_BETWEEN_COUNTS = 0.1
_SECONDS_OF_TAKING_JOBS = 1.0  # then a fork ends, and gives back the memory that its jobs have kept
_LONGEST_ORDER = 32
_SECONDS_TO_ANSWER = 1.0
_SECONDS_TO_TIDY = 0.2


def as_completed(
    jobs: Mapping[Key, Callable[[], Result]], head_start: int = 0, prepare: Callable[[], object] = lambda: None
) -> Iterator[tuple[Key, Result | SweepkitError]]:
    """Yields each job's key with its result, or with an error that says why there is none.

    The jobs are begun in their order. One fork may run several, since a fork costs as much as a few calls of git.
    `prepare` is called here while the first `head_start` jobs run, and the forks for all others have what it did.
    """
    keys, functions = list(jobs), list(jobs.values())
    waiting = deque(range(len(keys)))
    running: dict[_Worker[Result], Key] = {}
    try:
        for _ in range(min(head_start, _MOST_AT_ONCE)):
            number = waiting.popleft()
            running[_Worker(functions, number, seconds_of_taking_jobs=0)] = keys[number]
        prepare()
        while waiting or running:
            room = _MOST_AT_ONCE + min(hosts.waiting_processes(), _MOST_WAITING)
            while waiting and len(running) < room:
                number = waiting.popleft()
                running[_Worker(functions, number, _SECONDS_OF_TAKING_JOBS)] = keys[number]
            ready, _, _ = select.select(list(running), [], [], _SECONDS_BETWEEN_COUNTS)
            for worker in ready:
                key, result = running[worker], worker.receive()
                if waiting and worker.can_take_more and len(running) <= room:
                    number = waiting.popleft()
                    running[worker] = keys[number]
                    worker.begin(number)
                else:
                    del running[worker]
                    worker.dismiss()
                yield key, result
    finally:
        for worker in running:
            worker.send_signal(signal.SIGINT)
        for worker in running:
            worker.dismiss()


class Background(Generic[Result]):
    """A job that runs beside the caller's own work, and gives what it has when that is done.

    The job is given a function that says whether to stop. It says so once `finish` is called and `least_seconds`
    have passed since the start, and in any case after `most_seconds`.
    """

    def __init__(self, job: Callable[[Callable[[], bool]], Result], least_seconds: float, most_seconds: float) -> None:
        started = time.monotonic()
        self._earliest_stop = started + least_seconds
        self._stop_reader, self._stop_writer = os.pipe()

        def should_stop() -> bool:
            now = time.monotonic()
            if now < self._earliest_stop:
                return False
            return now > started + most_seconds or _is_readable(self._stop_reader, 0)

        def results() -> Iterator[Result | SweepkitError]:
            os.close(self._stop_writer)  # so that it also stops if the caller dies
            yield _result_or_error(partial(job, should_stop))

        self._child: _Child[Result] | None = _Child(results())

    def finish(self) -> Result | None:
        """None if the job failed, or is stuck, as it may be on a network disk."""
        os.write(self._stop_writer, b".")
        deadline = max(time.monotonic(), self._earliest_stop) + _SECONDS_TO_ANSWER
        if not self._child or not _is_readable(self._child.fileno(), deadline - time.monotonic()):
            return None
        result = self._child.receive()
        child, self._child = self._child, None
        child.close()
        return None if isinstance(result, SweepkitError) else result

    def __enter__(self) -> Background[Result]:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._stop_reader)
        os.close(self._stop_writer)
        if self._child:
            # SIGINT lets it end a program that it has started, but does not reach it on a disk that hangs.
            self._child.send_signal(signal.SIGINT)
            _is_readable(self._child.fileno(), _SECONDS_TO_TIDY)
            self._child.send_signal(signal.SIGKILL)
            self._child.close()


@contextmanager
def relaying(
    job: Callable[[Callable[[float], bool]], Iterator[Result]], receive: Callable[[Result], None]
) -> Iterator[Callable[[], None]]:
    """Runs a generator in a fork, while a thread hands `receive` each thing that it yields.

    This yields a function that asks the job to stop. The job is given one that waits some seconds to be asked.
    """
    stop_reader, stop_writer = os.pipe()

    def results() -> Iterator[Result]:
        os.close(stop_writer)  # so that it also stops if the caller dies
        yield from job(partial(_is_readable, stop_reader))

    def relay() -> None:
        while not isinstance(result := child.receive(), SweepkitError):
            receive(result)

    def stop() -> None:
        os.write(stop_writer, b".")

    child: _Child[Result] = _Child(results())
    try:
        with Task(relay):
            try:
                yield stop
            except KeyboardInterrupt:
                child.send_signal(signal.SIGINT)
                raise
            finally:
                stop()
    finally:
        child.close()
        os.close(stop_reader)
        os.close(stop_writer)


def _is_readable(descriptor: int, seconds: float) -> bool:
    ready, _, _ = select.select([descriptor], [], [], max(seconds, 0))
    return bool(ready)


class _Child(Generic[Result]):
    """A forked process that sends back, through a pipe, each result that a generator yields."""

    def __init__(self, results: Iterator[Result | SweepkitError]) -> None:
        reader, writer = os.pipe()
        gc.freeze()  # a collection in the child would write to every page that it shares with us
        # Ctrl-C must wait until the child is in `_send_all`, or it would unwind through the parent's code.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            self._pid = os.fork()
            if self._pid == 0:
                _send_all(results, reader, writer, blocked)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        os.close(writer)
        self._pipe = os.fdopen(reader, "rb")
        self.has_ended = False

    def fileno(self) -> int:
        return self._pipe.fileno()

    def receive(self) -> Result | SweepkitError:
        try:
            result: Result | SweepkitError = pickle.load(self._pipe)
        except (EOFError, pickle.UnpicklingError):
            self.has_ended = True
            return SweepkitError("its scan died")
        return result

    def send_signal(self, signal_number: int) -> None:
        os.kill(self._pid, signal_number)  # it is not yet reaped, so the pid is still ours

    def close(self) -> None:
        """Waits for it to end."""
        self._pipe.close()
        os.waitpid(self._pid, 0)


class _Worker(_Child[Result]):
    """A child that runs one job after another. It has them all from the fork, so it is told only their numbers."""

    def __init__(self, jobs: Sequence[Callable[[], Result]], first: int, seconds_of_taking_jobs: float) -> None:
        orders, self._orders = os.pipe()
        self._retires_at = time.monotonic() + seconds_of_taking_jobs

        def results() -> Iterator[Result | SweepkitError]:
            os.close(self._orders)  # so that it also ends if the caller dies
            yield _result_or_error(jobs[first])
            while number := os.read(orders, _LONGEST_ORDER).strip():
                yield _result_or_error(jobs[int(number)])

        super().__init__(results())
        os.close(orders)

    @property
    def can_take_more(self) -> bool:
        return not self.has_ended and time.monotonic() < self._retires_at

    def begin(self, number: int) -> None:
        self._order(str(number))

    def dismiss(self) -> None:
        self._order("")  # closing the pipe is not enough, since younger forks hold it open
        os.close(self._orders)
        self.close()

    def _order(self, text: str) -> None:
        with suppress(BrokenPipeError):  # `receive` tells of its death
            os.write(self._orders, f"{text}\n".encode())


def _send_all(results: Iterator[object], reader: int, writer: int, blocked_signals: Iterable[int]) -> NoReturn:
    try:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked_signals)
        os.close(reader)
        with open(writer, "wb") as pipe:
            for result in results:
                pipe.write(pickle.dumps(result))
                pipe.flush()
    finally:
        os._exit(0)  # the child must never return into the parent's code


def _result_or_error(job: Callable[[], Result]) -> Result | SweepkitError:
    try:
        return job()
    except EXPECTED as error:
        return SweepkitError(explain(error))
    except Exception as error:
        return SweepkitError(f"an internal error: {error!r}")
