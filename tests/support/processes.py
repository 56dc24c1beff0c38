"""Real processes for tests. Only those started here are ever ended."""

import subprocess
import sys

_WAIT = "print('ready', flush=True)\nimport time\ntime.sleep(600)"


class Processes:
    def __init__(self):
        self._started = []

    def start(self, *argv, cwd, send=""):
        """Returns once the process has printed a line, which is kept as `greeting`."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([str(word) for word in argv], cwd=cwd, text=True, start_new_session=True, **pipes)
        self._started.append(process)
        process.stdin.write(send)
        process.stdin.flush()
        process.greeting = process.stdout.readline().strip()
        assert process.greeting, f"{argv} did not start"
        return process

    def python(self, cwd, code=""):
        return self.start(sys.executable, "-c", f"{code}\n{_WAIT}", cwd=cwd)

    def shell(self, cwd):
        return self.start("sh", cwd=cwd, send="echo ready\n")

    def end_all(self):
        for process in self._started:
            process.kill()
            process.stdin.close()
            process.stdout.close()
            process.wait()


def dead_pid():
    process = subprocess.Popen(["true"])
    process.wait()
    return process.pid
