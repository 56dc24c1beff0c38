"""Run a shell command just before a script moves a file: meanwhile.py FILE COMMAND PYTHON SCRIPT ARGUMENTS..."""

import os
import runpy
import subprocess
import sys


def before_moving(file, command):
    """A prefix for a command of Sweepkit's."""
    return [sys.executable, __file__, str(file), command]


def main():
    file, command, _, *sys.argv = sys.argv[1:]

    def hook(event, details):
        if event == "os.rename" and details[0] == file:
            subprocess.run(command, shell=True, check=True)

    sys.path.insert(0, os.path.dirname(sys.argv[0]))
    sys.addaudithook(hook)
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
