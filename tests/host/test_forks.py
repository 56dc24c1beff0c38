"""A fork never runs on in its parent's code."""

import subprocess
import sys

from support.tools import ROOT

INTERRUPTED_AT_BIRTH = """
import os, signal
from sweepkit.host import forks
signal.signal(signal.SIGINT, signal.default_int_handler)
os.register_at_fork(after_in_child=lambda: os.kill(os.getpid(), signal.SIGINT))
for key, result in forks.as_completed({"job": lambda: "finished"}):
    print(key, result)
"""


def test_one_that_is_interrupted_as_it_starts_ends_quietly():
    command = [sys.executable, "-c", INTERRUPTED_AT_BIRTH]
    done = subprocess.run(command, cwd=ROOT / "scripts", capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("job its scan died\n", "")
