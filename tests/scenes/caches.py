import os

from scenes import Scene
from support.project import write


def cache(stage):
    versions = stage.home / ".cache/puppeteer/chrome"
    write(versions, {"linux-1.0/deep/chrome": "old", "linux-2.0/x": "new"})

    def check_gone():
        assert os.listdir(versions) == ["linux-2.0"]

    return Scene(["chromes", "--include", "installed"], [{"path": str(versions / "linux-1.0")}], check_gone=check_gone)
