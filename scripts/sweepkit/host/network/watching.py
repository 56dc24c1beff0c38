"""Running a program that talks to a host, for as long as a watcher allows, and leaving nothing of it behind."""

from __future__ import annotations

import fcntl
import os
import select
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Callable, Iterator, Mapping, Sequence, TypeVar

from sweepkit.host import hooks, programs
from sweepkit.host.programs import Result
from sweepkit.host.threads import Task

In = TypeVar("In")
Out = TypeVar("Out")
Watcher = Callable[[int], bool]  # it is told how many more bytes have been traced, and says whether to go on

_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_TO_STOP = 1.0
_CHUNK = 1 << 16
_HEAD_BYTES = 4096
_HIGH_DESCRIPTOR = 128

_noted_signals: list[list[int]] = []  # a list for each block that puts them off


@contextmanager
def stop_signals_put_off() -> Iterator[None]:
    """A signal to stop takes effect after the block, so that our programs are ended first.

    They have sessions of their own, so that a signal to our group does not reach them.
    """
    if _noted_signals or threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    try:
        with hooks.stop_signals_noted() as received:
            _noted_signals.append(received)
            yield
    finally:
        _noted_signals.clear()
        if received:
            signal.raise_signal(received[0])


def raise_if_stopped() -> None:
    if any(_noted_signals):
        raise KeyboardInterrupt


def side_by_side(function: Callable[[In], Out], inputs: Sequence[In]) -> list[Out]:
    """Like `map`, with a thread for each input, since each may only wait for a host."""
    if len(inputs) < 2:
        return list(map(function, inputs))
    with stop_signals_put_off(), ExitStack() as stack:
        tasks = [stack.enter_context(Task(partial(function, value))) for value in inputs]
        return [task.result() for task in tasks]


class Trace:
    """A pipe for one of git's GIT_TRACE variables. It shows that data is coming, which a quiet git does not."""

    def __init__(self) -> None:
        self.reader, writer = os.pipe()
        # Git's children inherit the variable, and one of them might have a file of its own under a low number.
        self.writer = fcntl.fcntl(writer, fcntl.F_DUPFD_CLOEXEC, _HIGH_DESCRIPTOR)
        os.close(writer)
        self.path = f"/dev/fd/{self.writer}"
        self.head = b""

    def read(self) -> int:
        chunk = os.read(self.reader, _CHUNK)
        self.head += chunk[: _HEAD_BYTES - len(self.head)]
        return len(chunk)

    def __enter__(self) -> Trace:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.reader)
        os.close(self.writer)


def run(
    argv: Sequence[str], env: Mapping[str, str], cwd: str, traces: Sequence[Trace], watcher: Watcher
) -> Result | None:
    """None if it was cut short. It gets a session of its own, so that ssh cannot find a terminal to ask on."""
    child = programs.start(argv, env, cwd, has_own_session=True, pass_fds=[trace.writer for trace in traces])
    output = _Output(child, traces)
    with child, ExitStack() as on_leaving:
        on_leaving.callback(_end, child, output)
        while True:
            new_bytes = output.read_for(_SECONDS_BETWEEN_LOOKS)
            if _has_ended(child, output):
                return Result(child.returncode, bytes(output.out), bytes(output.err))
            raise_if_stopped()
            if not watcher(new_bytes):
                return None


class _Output:
    def __init__(self, child: subprocess.Popen[bytes], traces: Sequence[Trace]) -> None:
        assert child.stdin
        assert child.stdout
        assert child.stderr
        child.stdin.close()
        self.out = bytearray()
        self.err = bytearray()
        self._streams = {child.stdout.fileno(): self.out, child.stderr.fileno(): self.err}
        self._traces = {trace.reader: trace for trace in traces}

    @property
    def is_open(self) -> bool:
        return bool(self._streams)

    def read_for(self, seconds: float) -> int:
        """Reads until then, or until the output ends. Returns how many bytes were traced."""
        deadline = time.monotonic() + seconds
        traced = 0
        while self._streams and time.monotonic() < deadline:
            ready, _, _ = select.select([*self._streams, *self._traces], [], [], max(deadline - time.monotonic(), 0))
            for descriptor in ready:
                if descriptor in self._traces:
                    traced += self._traces[descriptor].read()
                    continue
                chunk = os.read(descriptor, _CHUNK)
                self._streams[descriptor] += chunk
                if not chunk:
                    del self._streams[descriptor]
        return traced


def _has_ended(child: subprocess.Popen[bytes], output: _Output) -> bool:
    """The output may stay open for longer, in a shared ssh connection that the user's config keeps alive."""
    if not output.is_open:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_SECONDS_BETWEEN_LOOKS)
    if child.poll() is None:
        return False
    output.read_for(_SECONDS_BETWEEN_LOOKS)
    return True


def _end(child: subprocess.Popen[bytes], output: _Output) -> None:
    """Ask first, since git removes its lock files on SIGTERM. The child is not yet reaped, so the group is ours."""
    if child.returncode is not None:
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGTERM)
        output.read_for(_SECONDS_TO_STOP)
        os.killpg(child.pid, signal.SIGKILL)
