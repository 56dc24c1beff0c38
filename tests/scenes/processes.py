from scenes import Scene
from support.leaks import PYTHON


def process(stage):
    pids = stage.leaks.orphan(PYTHON, "mcp_server.py")

    def check_gone():
        assert not stage.leaks.running(pids)

    return Scene(["reap"], [{"pids": pids}], check_gone=check_gone)
