"""Running a git command that runs the user's hooks.

A hook may have put uncommitted edits aside, and puts them back at its end or on Ctrl-C. So it has no time limit, and
however we are told to stop, it gets one SIGINT and is waited for. Git runs in a process group of its own, so that a
signal to our group does not reach the hook as well.
"""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Iterator, Mapping, Sequence

from sweepkit.errors import EXPECTED
from sweepkit.host import process_group
from sweepkit.host.programs import Result

_STDERR = 2
_POLL_SECONDS = 0.01
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run(argv: Sequence[str], env: Mapping[str, str], cwd: str, stdin: bytes, pass_fds: Sequence[int]) -> Result:
    """Shows git's stderr as it comes. After a signal it raises KeyboardInterrupt, once the hooks have finished."""
    with ExitStack() as stack:
        # Files, not pipes: a hook must not die of SIGPIPE if we are killed, nor its daemon keep us waiting.
        given, out, err = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        given.write(stdin)
        given.seek(0)
        received = stack.enter_context(_stop_signals_noted())
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=given,
            stdout=out,
            stderr=None if os.isatty(_STDERR) else err,
            pass_fds=pass_fds,
            preexec_fn=os.setpgrp,
        )
        job = _Job(child, err, received)
        job.wait()
        result = Result(child.returncode, _read(out), _read(err))
    if received or job.was_interrupted:
        raise KeyboardInterrupt
    return result


@contextmanager
def _stop_signals_noted() -> Iterator[list[int]]:
    received: list[int] = []
    previous = {}
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            previous[number] = signal.signal(number, lambda caught, _: received.append(caught))
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


class _Job:
    """Git and all that it starts, looked after as a shell looks after a job."""

    def __init__(self, git: subprocess.Popen[bytes], err: IO[bytes], received: list[int]) -> None:
        self._git, self._group = git, git.pid
        self._err, self._bytes_shown = err, 0
        self._received = received
        self._terminal: int | None = None  # open while the job has it
        self._told_to_stop: set[int] = set()
        self.was_interrupted = False

    def wait(self) -> None:
        try:
            while self._git.returncode is None:
                if self._received and not self.was_interrupted:
                    self._interrupt()
                self._pause()
                self._check_on_git()
            # While the job has the terminal, Ctrl-C goes to it and not to us.
            self.was_interrupted |= -self._git.returncode in _STOP_SIGNALS
            while self.was_interrupted and self._hooks_are_running():
                self._pause()
            self._show_output()
        finally:
            self._take_terminal_back()

    def _pause(self) -> None:
        self._show_output()
        time.sleep(_POLL_SECONDS)
        if self.was_interrupted:
            # A child that was being forked while we stopped the group gets the stop, but misses the first SIGCONT.
            self._signal_group(signal.SIGCONT)

    def _show_output(self) -> None:
        fresh = _read(self._err, self._bytes_shown)
        self._bytes_shown += len(fresh)
        _show(fresh)

    def _check_on_git(self) -> None:
        pid, status = os.waitpid(self._git.pid, os.WNOHANG | os.WUNTRACED)
        if not pid:
            return
        if os.WIFEXITED(status):
            self._git.returncode = os.WEXITSTATUS(status)
        elif os.WIFSIGNALED(status):
            self._git.returncode = -os.WTERMSIG(status)
        elif os.WSTOPSIG(status) in (signal.SIGTTIN, signal.SIGTTOU):
            self._lend_terminal()
            self._signal_group(signal.SIGCONT)
        elif os.WSTOPSIG(status) == signal.SIGTSTP:
            self._take_terminal_back()
            os.killpg(os.getpgrp(), signal.SIGTSTP)  # pass Ctrl-Z on; this returns at the shell's `fg`
            self._signal_group(signal.SIGCONT)

    def _interrupt(self) -> None:
        """Git is spared while it has a child, since it would send its hook a second SIGINT and not wait for it."""
        self.was_interrupted = True
        self._signal_group(signal.SIGSTOP)  # so that no member comes or goes between the listing and the signal
        try:
            children = [member for member in process_group.members(self._group) if member.pid != self._git.pid]
        except EXPECTED:
            children = []
        for child in children:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(child.pid, signal.SIGINT)
            if not child.is_background_job:
                self._told_to_stop.add(child.pid)  # it may go on to ignore signals while it cleans up
        if not children:
            self._signal_group(signal.SIGINT)
        self._signal_group(signal.SIGCONT)
        _show(f"sweepkit: waiting for git and its hooks to finish (process group {self._group})\n".encode())

    def _hooks_are_running(self) -> bool:
        """A hook's shell may exit at once, while the program that it started is still putting things back."""
        try:
            members = process_group.members(self._group)
        except EXPECTED:
            return self._signal_group(0)
        return any(member.pid in self._told_to_stop or not member.is_background_job for member in members)

    def _signal_group(self, number: int) -> bool:
        """Whether there was anything to signal."""
        try:
            os.killpg(self._group, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True

    def _lend_terminal(self) -> None:
        """Only once the job asks for it. If we are in the background, the kernel stops us here until we are not."""
        try:
            if self._terminal is None:
                self._terminal = os.open("/dev/tty", os.O_RDWR)
            os.tcsetpgrp(self._terminal, self._group)
        except OSError:
            self._received.append(signal.SIGHUP)  # nobody can ever answer it

    def _take_terminal_back(self) -> None:
        if self._terminal is None:
            return
        previous = signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        with suppress(OSError):
            if os.tcgetpgrp(self._terminal) == self._group:
                os.tcsetpgrp(self._terminal, os.getpgrp())
        signal.signal(signal.SIGTTOU, previous)
        os.close(self._terminal)
        self._terminal = None


def _read(file: IO[bytes], start: int = 0) -> bytes:
    """Leaves the file's position alone, since the writer shares it."""
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), max(size - start, 0), start)


def _show(output: bytes) -> None:
    with suppress(OSError):  # a closed stderr must not end the wait
        while output:
            output = output[os.write(_STDERR, output) :]
