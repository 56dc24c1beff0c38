"""Running other programs, with no way for them to prompt."""

from __future__ import annotations

import os
import signal
import subprocess
from contextlib import suppress
from functools import lru_cache
from typing import Callable, Mapping, NamedTuple, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.text import redact

_LONGEST_COMPLAINT = 300
_SECONDS_TO_STOP = 5
_SECONDS_BETWEEN_CHECKS = 0.02

# Whoever started us may have left this signal ignored. The system then discards the exit status of every child, and
# Python reports each failure as a success. Every command and hook loads this module before it starts a child.
if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)


class ProgramMissing(SweepkitError):
    pass


class Result(NamedTuple):
    """What a program that has ended left: its exit status, its stdout and its stderr."""

    code: int
    out: bytes
    err: bytes

    @property
    def text(self) -> str:
        return os.fsdecode(self.out)

    @property
    def complaint(self) -> str:
        """The line of stderr that names the cause."""
        for line in os.fsdecode(self.err).splitlines():
            cause = line.strip()
            if not cause or cause.lower().startswith(("hint:", "warning:")):
                continue
            for prefix in ("fatal: ", "error: "):
                if cause.startswith(prefix):
                    cause = cause[len(prefix) :]
            return redact(cause)[:_LONGEST_COMPLAINT]
        return f"exit status {self.code}"


def start(
    argv: Sequence[str], env: Mapping[str, str], cwd: str | None, has_own_session: bool, pass_fds: Sequence[int]
) -> subprocess.Popen[bytes]:
    """Start a program with a pipe for each of its three streams."""
    try:
        child = subprocess.Popen(
            argv,
            executable=_located(argv[0], env.get("PATH", "")),
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=has_own_session,
            pass_fds=pass_fds,
        )
    except FileNotFoundError:
        if cwd is not None and not os.path.isdir(cwd):
            raise SweepkitError(f"the folder {cwd} no longer exists") from None
        raise ProgramMissing(f"{argv[0]} is not installed, or not on PATH") from None
    return child


def run(
    argv: Sequence[str],
    env: Mapping[str, str],
    *,
    cwd: str | None = None,
    stdin: bytes = b"",
    timeout: float | None = None,
    pass_fds: Sequence[int] = (),
) -> Result:
    """Run a program to its end, and return the result even if it fails or runs out of time.

    With a timeout it gets a session of its own, so that ssh cannot find a terminal to ask on.
    """
    has_own_session = timeout is not None
    with start(argv, env, cwd, has_own_session, pass_fds) as child:
        try:
            out, err = child.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            _stop(child, has_own_session, signal.SIGTERM)
            return Result(-1, b"", f"no answer after {timeout:.0f} seconds".encode())
        except BaseException:
            # Git passes the signal on to a hook, which expects no other than SIGINT.
            _stop(child, has_own_session, signal.SIGINT)
            raise
    return Result(child.returncode, out, err)


@lru_cache(maxsize=None)
def _located(program: str, search_path: str) -> str:
    """Spares each start the tries along the PATH. In any doubt, the name is left for Popen to look up."""
    for folder in search_path.split(os.pathsep):
        if "/" in program or not os.path.isabs(folder):
            break
        path = os.path.join(folder, program)
        if os.access(path, os.X_OK) and os.path.isfile(path):
            return path
    return program


def answer_of(argv: Sequence[str], env: Mapping[str, str], should_stop: Callable[[], bool]) -> str:
    """What a program that only looks prints. Empty if it is missing, fails, or has to be cut short."""
    if should_stop():
        return ""
    try:
        child = subprocess.Popen(
            argv,
            cwd="/",
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        return ""
    with child:
        try:
            while not should_stop():
                with suppress(subprocess.TimeoutExpired):
                    out, _ = child.communicate(timeout=_SECONDS_BETWEEN_CHECKS)
                    return "" if child.returncode else os.fsdecode(out)
        finally:
            if child.returncode is None:  # it is not yet reaped, so the group is still ours
                _stop(child, True, signal.SIGKILL)
    return ""


def _stop(child: subprocess.Popen[bytes], has_own_session: bool, signal_number: int) -> None:
    """Ask first, since git removes its lock files on SIGINT and on SIGTERM."""
    with suppress(ProcessLookupError, PermissionError):
        if has_own_session:  # we made it, so it holds only the child and what that started
            os.killpg(child.pid, signal_number)
        else:
            child.send_signal(signal_number)
    try:
        child.wait(_SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        child.kill()
