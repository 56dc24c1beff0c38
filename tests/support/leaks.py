"""Real servers under real hosts. Plans are cut down to the pids that the test started before anything acts on them."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from support.commands import PlanFile, sweepkit
from support.project import write
from sweepkit.host.processes import signals
from sweepkit.host.processes.procfs import Procfs
from sweepkit.host.processes.pslsof import PsLsof
from sweepkit.host.processes.table import ProcessTable

# In a macOS framework build, bin/python only starts this program, and overwrites the argv[0] that a test chose.
_IN_FRAMEWORK = os.path.join(sys.base_prefix, "Resources/Python.app/Contents/MacOS/Python")
PYTHON = os.path.realpath(_IN_FRAMEWORK if os.path.exists(_IN_FRAMEWORK) else sys.executable)
# Answers each line, and is the kind that stays when its stdin ends.
SERVER = """
import os, sys, time
print(os.getpid(), flush=True)
for line in sys.stdin:
    print("pong", flush=True)
time.sleep(600)
"""
STUBBORN = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)" + SERVER
LISTENING = """
import socket, threading, time
listener = socket.create_server(("127.0.0.1", 0))
open("port", "w").write(str(listener.getsockname()[1]))
threading.Thread(target=lambda: [listener.accept(), time.sleep(600)], daemon=True).start()
"""
# Each host prints its child's pid once that has greeted it, then passes lines to and fro.
_HOSTS = {
    "python": """
import json, subprocess, sys
argv, options = json.loads(sys.argv[1])
child = subprocess.Popen(argv, **{"stdin": -1, "stdout": -1, "text": True, **options})
options.get("stdout") or child.stdout.readline()
print(child.pid, flush=True)
for line in sys.stdin:
    print(line, end="", file=child.stdin, flush=True)
    print(child.stdout.readline(), end="", flush=True)
""",
    "node": """
const [[program, ...rest]] = JSON.parse(process.argv[1]);
const child = require("child_process").spawn(program, rest);
child.stdout.once("data", () => { console.log(child.pid); child.stdout.pipe(process.stdout); });
process.stdin.pipe(child.stdin);
""",
}


def host_command(argv, host="python", **options):
    program = [PYTHON, "-c"] if host == "python" else ["node", "-e"]
    return [*program, _HOSTS[host], json.dumps([list(map(str, argv)), options])]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def answers(host):
    print("ping", file=host.stdin, flush=True)
    return host.stdout.readline() == "pong\n"


class Leaks:
    def __init__(self, processes, folder):
        self._processes, self.folder = processes, folder
        self._system = Procfs if sys.platform == "linux" else PsLsof
        self.starts = {}

    def track(self, pid):
        """Remember a process that the test started, with its descendants. Returns their pids."""
        system = self._system()
        table = ProcessTable(system.processes(), system)
        tree = table.tree(table.by_pid[pid])
        for member in tree:
            self.starts[member.pid] = member.start
        return [member.pid for member in tree]

    def hosted(self, *argv, cwd=None, **options):
        host = self._processes.start(*host_command(argv, **options), cwd=cwd or self.folder)
        host.tree = self.track(int(host.greeting))
        return host

    def orphan(self, *argv, **options):
        """The pids of its tree, the top one first."""
        return self.abandon(self.hosted(*argv, **options))

    def abandon(self, host):
        host.kill()
        host.wait()
        return host.tree

    def posing(self, line, code=SERVER, cwd=None, **options):
        """Python under another program's name. Its first argument is the file that holds the code."""
        argv = line.split() if isinstance(line, str) else line
        write(cwd or self.folder, {argv[1]: code})
        return self.orphan(
            *argv, executable=PYTHON, env={**os.environ, "PYTHONHOME": sys.base_prefix}, cwd=cwd, **options
        )

    def running(self, pids):
        starts = self._system().starts_of(pids)
        return [pid for pid in pids if starts.get(pid) == self.starts[pid]]

    def scan(self, script="reap", *arguments, **options):
        scratch = Path(os.environ["TMPDIR"])
        path = scratch / f"processes-{len(os.listdir(scratch))}.json"
        plan = Trees(path, sweepkit(script, *arguments, "--out", path, **options))
        plan.items[:] = [item for item in plan.items if self.starts.keys() >= set(item["pids"])]
        plan.save()
        return plan

    def end_all(self):
        os.environ.pop("SWEEPKIT_PROBE", None)
        for pid, start in self.starts.items():
            signals.send(pid, start, "SIGKILL")


class Trees(PlanFile):
    def of(self, pids):
        for item in self.items:
            if pids[0] in item["pids"]:
                return item
        return None

    def judged(self, pids):
        item = self.of(pids)
        if item is None:
            return None
        return item["verdict"], item["category"], item["reasons"][0]["code"]


class Machine:
    """A pid namespace, in which the verbs that scan and kill in one can reach nothing else."""

    def __init__(self, processes, folder, user):
        self._processes, self._folder = processes, folder
        init = (
            "import signal, time; signal.signal(signal.SIGCHLD, signal.SIG_IGN); print(1, flush=True); time.sleep(600)"
        )
        outer = processes.start(*self.unshare(user), PYTHON, "-c", init, cwd=folder)
        first = subprocess.check_output(["ps", "-o", "pid=", "--ppid", str(outer.pid)], text=True).strip()
        self.prefix = ["nsenter", "-t", first, "-U", "-p", "-m", "--preserve-credentials", f"--wd={folder}"]

    @staticmethod
    def unshare(user):
        return [
            "unshare",
            f"--map-user={user}",
            f"--map-group={user}",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
        ]

    def hosted(self, *argv, **options):
        return self._processes.start(*self.prefix, *host_command(argv, **options), cwd=self._folder)

    def orphan(self, *argv, **options):
        host = self.hosted(*argv, **options)
        host.stdin.close()
        host.wait()
        return int(host.greeting)

    def run(self, *argv):
        return subprocess.run([*self.prefix, *map(str, argv)], capture_output=True, text=True).stdout

    def runs(self, pid):
        return bool(self.run("ps", "-o", "pid=", "-p", pid))

    def sweepkit(self, *arguments, **options):
        return sweepkit(*arguments, prefix=self.prefix, **options)
