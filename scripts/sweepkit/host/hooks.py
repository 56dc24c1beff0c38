"""Running a git command that runs the user's hooks.

A hook may have put uncommitted edits aside, and puts them back at its end or on Ctrl-C. So it has
no time limit, and however we are told to stop, it gets one SIGINT and is waited for. Git runs in a
process group of its own, so that a signal to our group does not reach the hook as well.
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


def run(
    argv: Sequence[str],
    env: Mapping[str, str],
    cwd: str,
    stdin: bytes,
    pass_fds: Sequence[int],
) -> Result:
    """Run git, and show its stderr as it comes.

    After a signal this raises KeyboardInterrupt, but only once the hooks have finished.
    """
    with ExitStack() as stack:
        # Files, not pipes: a hook must not die of SIGPIPE if we are killed, and a daemon that it
        # starts must not keep us waiting.
        input_file = stack.enter_context(tempfile.TemporaryFile())
        out = stack.enter_context(tempfile.TemporaryFile())
        err = stack.enter_context(tempfile.TemporaryFile())
        input_file.write(stdin)
        input_file.seek(0)
        signals_received = stack.enter_context(stop_signals_noted())
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=input_file,
            stdout=out,
            stderr=None if os.isatty(_STDERR) else err,
            pass_fds=pass_fds,
            preexec_fn=os.setpgrp,
        )
        job = _Job(child, err, signals_received)
        job.wait()
        result = Result(child.returncode, _read(out), _read(err))
    if signals_received or job.was_interrupted:
        raise KeyboardInterrupt
    return result


@contextmanager
def stop_signals_noted() -> Iterator[list[int]]:
    """Within this block, a signal to stop is only added to the list."""
    received: list[int] = []

    def note(number: int, _frame: object) -> None:
        received.append(number)

    previous_handlers = {}
    for number in _STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # one that nohup ignores stays ignored
            previous_handlers[number] = signal.signal(number, note)
    try:
        yield received
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


class _Job:
    """Git and all that it starts, looked after as a shell looks after a job."""

    def __init__(
        self,
        git: subprocess.Popen[bytes],
        err: IO[bytes],
        signals_received: list[int],
    ) -> None:
        self._git = git
        self._group = git.pid
        self._err = err
        self._bytes_shown = 0
        self._signals_received = signals_received
        self._terminal: int | None = None  # open while the job has it
        self._told_to_stop: set[int] = set()
        self.was_interrupted = False

    def wait(self) -> None:
        try:
            while self._git.returncode is None:
                if self._signals_received and not self.was_interrupted:
                    self._interrupt()
                self._pause()
                self._check_on_git()
            # While the job has the terminal, Ctrl-C goes to it and not to us.
            if -self._git.returncode in _STOP_SIGNALS:
                self.was_interrupted = True
            while self.was_interrupted and self._hooks_are_running():
                self._pause()
            self._show_output()
        finally:
            self._take_terminal_back()

    def _pause(self) -> None:
        self._show_output()
        time.sleep(_POLL_SECONDS)
        if self.was_interrupted:
            # A child that was being forked while we stopped the group gets the stop, but misses
            # the first SIGCONT.
            self._signal_group(signal.SIGCONT)

    def _show_output(self) -> None:
        fresh = _read(self._err, self._bytes_shown)
        self._bytes_shown += len(fresh)
        _show(fresh)

    def _check_on_git(self) -> None:
        """Note that git has ended, or see to whatever has stopped it."""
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
            os.killpg(os.getpgrp(), signal.SIGTSTP)  # pass Ctrl-Z on; this returns at `fg`
            self._signal_group(signal.SIGCONT)

    def _interrupt(self) -> None:
        """Send one SIGINT to everything that git has started.

        Git is spared while it has a child: it would send its hook a second one and not wait for it.
        """
        self.was_interrupted = True
        # The stop keeps members from coming and going between the listing and the signal.
        self._signal_group(signal.SIGSTOP)
        children = self._members_besides_git()
        for child in children:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(child.pid, signal.SIGINT)
            if not child.is_background_job:
                self._told_to_stop.add(child.pid)  # it may ignore signals while it cleans up
        if not children:
            self._signal_group(signal.SIGINT)
        self._signal_group(signal.SIGCONT)
        notice = f"waiting for git and its hooks to finish (process group {self._group})"
        _show(f"sweepkit: {notice}\n".encode())

    def _members_besides_git(self) -> list[process_group.Member]:
        try:
            members = process_group.members(self._group)
        except EXPECTED:
            return []
        return [member for member in members if member.pid != self._git.pid]

    def _hooks_are_running(self) -> bool:
        """A hook's shell may exit at once, while what it started is still putting things back."""
        try:
            members = process_group.members(self._group)
        except EXPECTED:
            return self._signal_group(0)
        return any(map(self._is_worth_waiting_for, members))

    def _is_worth_waiting_for(self, member: process_group.Member) -> bool:
        """A background job, such as a daemon that a hook started, may never end."""
        return member.pid in self._told_to_stop or not member.is_background_job

    def _signal_group(self, number: int) -> bool:
        """Signal the whole job, and return whether there was anything to signal."""
        try:
            os.killpg(self._group, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True

    def _lend_terminal(self) -> None:
        """Give the job the terminal that it asked for.

        If we are in the background, the kernel stops us here until we are not.
        """
        try:
            if self._terminal is None:
                self._terminal = os.open("/dev/tty", os.O_RDWR)
            os.tcsetpgrp(self._terminal, self._group)
        except OSError:
            self._signals_received.append(signal.SIGHUP)  # nobody can ever answer it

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
    """Read without moving the file's position, which the writer shares."""
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), max(size - start, 0), start)


def _show(output: bytes) -> None:
    with suppress(OSError):  # a closed stderr must not end the wait
        while output:
            output = output[os.write(_STDERR, output) :]
