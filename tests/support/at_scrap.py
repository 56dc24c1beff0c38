"""Run a script, with an event as it first deletes a file of scrap: at_scrap.py EVENT ROOM PYTHON SCRIPT ARGUMENTS...

EVENT is "refuse", a signal's name, or "wait", which holds the deletion up until the next item has had its turn.
ROOM is the number of free bytes that the script takes for ample, so that no test depends on this machine's disk.
"""

import errno
import os
import runpy
import signal
import sys
import threading

_LONGEST_WAIT = 20


def prefix(event, ample_room=0):
    return [sys.executable, __file__, event, str(ample_room)]


def main():
    event, ample_room, _, *sys.argv = sys.argv[1:]
    next_item_moved = threading.Event()

    def strike():
        if event == "refuse":
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if event != "wait":
            os.kill(os.getpid(), signal.Signals[event])
        elif threading.current_thread() is threading.main_thread():
            os.write(2, b"deleted in turn\n")
        elif next_item_moved.wait(_LONGEST_WAIT):
            os.write(2, b"deleted meanwhile\n")

    pending = [strike]

    def hook(name, details):
        if name == "os.rename" and "/trash/1/scrap/" in str(details[1]):
            next_item_moved.set()
        if name == "os.remove" and "/trash/0/scrap/" in str(details[0]) and pending:
            pending.pop()()

    sys.path.insert(0, os.path.dirname(sys.argv[0]))
    from sweepkit.core import scrap

    scrap._AMPLE_ROOM = int(ample_room)
    sys.addaudithook(hook)
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
