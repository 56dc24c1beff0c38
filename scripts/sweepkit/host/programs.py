"""Running other programs, with no way for them to prompt."""

from __future__ import annotations

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Callable, Mapping, NamedTuple, Sequence, TypeVar

from sweepkit.errors import SweepkitError
from sweepkit.text import redact

WORKERS = min(os.cpu_count() or 1, 8)
In = TypeVar("In")
Out = TypeVar("Out")


class ProgramMissing(SweepkitError):
    pass


class Result(NamedTuple):
    code: int
    out: bytes
    err: bytes

    @property
    def text(self) -> str:
        return os.fsdecode(self.out)

    @property
    def complaint(self) -> str:
        """The line of stderr that names the cause."""
        lines = [line.strip() for line in os.fsdecode(self.err).splitlines()]
        causes = [line for line in lines if line and not line.lower().startswith(("hint:", "warning:"))]
        if not causes:
            return f"exit status {self.code}"
        cause = causes[0]
        for prefix in ("fatal: ", "error: "):
            cause = cause[len(prefix) :] if cause.startswith(prefix) else cause
        return redact(cause)[:300]


def run(
    argv: Sequence[str],
    env: Mapping[str, str],
    *,
    cwd: str | None = None,
    stdin: bytes = b"",
    timeout: float | None = None,
    pass_fds: Sequence[int] = (),
) -> Result:
    """With a timeout, the program gets a session of its own, so that ssh cannot find a terminal to ask on."""
    detached = timeout is not None
    try:
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=detached,
            pass_fds=pass_fds,
        )
    except FileNotFoundError:
        if cwd is not None and not os.path.isdir(cwd):
            raise SweepkitError(f"the folder {cwd} no longer exists") from None
        raise ProgramMissing(f"{argv[0]} is not installed, or not on PATH") from None
    with child:
        try:
            out, err = child.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            _stop(child, detached, signal.SIGTERM)
            return Result(-1, b"", f"no answer after {timeout:.0f} seconds".encode())
        except BaseException:
            _stop(child, detached, signal.SIGINT)  # git passes it on to a hook, which expects no other
            raise
    return Result(child.returncode, out, err)


def _stop(child: subprocess.Popen[bytes], detached: bool, number: int) -> None:
    # Git removes its lock files on either signal. The session is one that we made, and holds only the child's helpers.
    with suppress(ProcessLookupError, PermissionError):
        if detached:
            os.killpg(child.pid, number)
        else:
            child.send_signal(number)
    try:
        child.wait(5)
    except subprocess.TimeoutExpired:
        child.kill()


def in_parallel(function: Callable[[In], Out], inputs: Sequence[In]) -> list[Out]:
    """For work that mostly waits on a child process."""
    if len(inputs) < 2:
        return [function(each) for each in inputs]
    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(function, inputs))
