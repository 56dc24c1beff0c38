"""Real build folders, each made once and then copied, with people's files added or edited anywhere inside."""

import os

from support import installs
from support.untidy.work import LARGEST_FILE

_HOUR_NS = 3600 * 10**9


class Builds:
    def __init__(self, folder):
        self._folder = folder
        self._outputs = {}

    def install(self, world, checkout, **details):
        output = self._output(world.rng.choice(["venv", "venv", "npm", "npm", "cargo"]))
        copy = checkout / output.name
        if not copy.exists():  # a slot may be warm
            installs.copy_install(output, copy)
        world.tell(f"{copy} is built")
        paths = [path for path in sorted(copy.rglob("*")) if not path.is_symlink()]
        folders = [copy, *(path for path in paths if path.is_dir())]
        files = [path for path in paths if _is_short_text(path)]
        for _ in range(world.rng.randrange(3)):
            edited, added = _pick(world, files), _pick(world, folders) / world.name("mine")
            path = world.rng.choice([edited, added])
            world.write(checkout, str(path.relative_to(checkout)), **details)

    def _output(self, tool):
        if tool not in self._outputs:
            project = self._folder / tool
            project.mkdir(exist_ok=True)
            output = installs.install(tool, project, self._folder / "downloads")
            _make_an_hour_older(output)  # so that a seed does not depend on how soon after the build it runs
            self._outputs[tool] = output
        return self._outputs[tool]


def _is_short_text(path):
    return path.is_file() and path.stat().st_size < LARGEST_FILE / 2 and b"\0" not in path.read_bytes()


def _pick(world, paths):
    """It draws one number however many there are, so the rest of a story is the same with other versions of a tool."""
    return paths[int(world.rng.random() * len(paths))]


def _make_an_hour_older(folder):
    times = {path: path.lstat().st_mtime_ns - _HOUR_NS for path in [folder, *folder.rglob("*")]}
    for path, time in times.items():  # read first, since hard links share their times
        os.utime(path, ns=(time, time), follow_symlinks=False)
