"""Sweepkit's public commands, each in a fork of the test process, which saves starting Python.

SWEEPKIT_SCRIPTS names the scripts folder of another checkout, to run that one instead.
"""

import contextlib
import importlib
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path
from typing import NamedTuple

from support.tools import ROOT

OTHER_SCRIPTS = os.environ.get("SWEEPKIT_SCRIPTS")
SCRIPTS = Path(OTHER_SCRIPTS or ROOT / "scripts").resolve()
CTRL_C, CRASH = "Ctrl-C", "kill -9"
_PATIENCE_SECONDS = 120


class Surprise(NamedTuple):
    """Something that happens just before a command's nth "rename" of a file, or nth git call with a given word."""

    before: str
    nth: int
    what: str  # CTRL_C, CRASH, or someone's shell script


class Answer(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        """Empty if the command stopped before it printed any."""
        return json.loads(self.out or "{}")


def load_product():
    """So that each fork need not."""
    package = importlib.import_module("sweepkit.cli")
    for module in pkgutil.walk_packages(package.__path__, "sweepkit.cli."):
        importlib.import_module(module.name)


def run(words, cwd, days, surprise=None):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # pytest-xdist has a thread, which the fork never uses
            pid = os.fork()
        if pid == 0:
            _be_the_command(words, cwd, days, surprise, out, err)
        status = os.waitpid(pid, 0)[1]
        out.seek(0)
        err.seek(0)
        code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status)
        return Answer(code, out.read(), err.read())


def _be_the_command(words, cwd, days, surprise, out, err):
    code = 70
    try:
        _leave_pytest(out, err)
        os.chdir(cwd)
        os.environ["COMMAND_PID"] = str(os.getpid())  # for a hook that stands in for Ctrl-C
        _move_clock(days)
        if OTHER_SCRIPTS:
            for name in list(sys.modules):
                if name.partition(".")[0] == "sweepkit":
                    del sys.modules[name]
        sys.path.insert(0, str(SCRIPTS))
        sys.argv = [str(SCRIPTS / f"{words[0]}.py"), *words[1:]]
        if surprise:
            _lie_in_wait(surprise)
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        code = stop.code
    except BaseException:
        traceback.print_exc()
    finally:
        with contextlib.suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(code)


def _leave_pytest(out, err):
    os.setsid()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_PATIENCE_SECONDS)
    warnings.resetwarnings()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(out.fileno(), 1)
    os.dup2(err.fileno(), 2)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = os.fdopen(2, "w", encoding="utf-8", closefd=False, buffering=1)


def _move_clock(days):
    real_time = time.time
    time.time = lambda: real_time() + days * 86400


def _lie_in_wait(surprise):
    seen = 0

    def on_event(event, details):
        nonlocal seen
        if not _is_moment(surprise.before, event, details):
            return
        seen += 1
        if seen != surprise.nth:
            return
        if surprise.what == CTRL_C:
            raise KeyboardInterrupt
        if surprise.what == CRASH:
            os.kill(os.getpid(), signal.SIGKILL)
        subprocess.run(["sh", "-ec", surprise.what], capture_output=True)

    sys.addaudithook(on_event)


def _is_moment(before, event, details):
    if before == "rename":
        return event == "os.rename"
    return event == "subprocess.Popen" and before in details[1]
