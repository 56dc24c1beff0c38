"""A scene for each kind in the registry: one thing of that kind, ready to be cleaned up.

The scene of the kind `some-name`, in kinds/FOLDER/, is the function `some_name` in scenes/FOLDER.py. It is given a
Stage, and returns a Scene.
"""

import importlib
from contextlib import suppress
from pathlib import Path
from typing import Callable, Mapping, NamedTuple, Optional, Sequence

import pytest

from support.commands import PlanFile, sweepkit
from support.leaks import Leaks
from support.project import Project
from sweepkit.core.plan_file import read_plan
from sweepkit.kinds import all_kinds


class Stage(NamedTuple):
    project: Project
    home: Path
    leaks: Leaks


class Scene(NamedTuple):
    scan: Sequence[object]  # the command that finds it, run in the project
    approved: Sequence[Mapping[str, object]]  # for each item, the fields that pick it out, and any "decision"
    flags: Sequence[str] = ()  # those of apply's that it needs, without their dashes
    # For a kind that undo cannot wholly bring back, these assert:
    check_gone: Optional[Callable[[], None]] = None  # that it went, and nothing else did
    check_saved_part: Optional[Callable[[], None]] = None  # that undo brought back the part that it can


class Staged:
    """A kind's scene, set up and scanned."""

    def __init__(self, kind, stage):
        self.kind = kind
        self.scene = _scene_of(kind)(stage)
        self._stage = stage
        self.plan_file = self.scan()

    def scan(self):
        """The plan holds only the scene's own items, so that applying it can touch nothing else."""
        path = self._stage.home / "plan.json"
        plan_file = PlanFile(path, sweepkit(*self.scene.scan, "--out", path, cwd=self._stage.project.root))
        plan_file.items[:] = [_approved_row(plan_file.items, fields) for fields in self.scene.approved]
        plan_file.save()
        return plan_file

    def plan(self):
        return read_plan(str(self.plan_file.path), all_kinds())

    def items(self):
        """Those of its kind that apply will act on."""
        planned = self.plan().items
        items = self.kind.among(planned) + self.kind.requested(dict.fromkeys(self.scene.flags, True), planned)
        assert items, f"the scene of {self.kind.name} has no item of that kind"
        return items

    def can_be_undone(self):
        losses = set()
        for item in self.items():
            losses.update(step.loss() for step in self.kind.steps(item))
        return losses == {None}

    def dry_run(self, *arguments, **options):
        flags = [f"--{flag}" for flag in self.scene.flags]
        return sweepkit("apply", "--plan", self.plan_file.path, *flags, *arguments, **options)

    def apply(self, **options):
        return self.dry_run("--apply", **options)


def _scene_of(kind):
    folder = type(kind).__module__.split(".")[2]
    function = kind.name.replace("-", "_")
    scenes = None
    with suppress(ModuleNotFoundError):
        scenes = importlib.import_module(f"scenes.{folder}")
    if not hasattr(scenes, function):
        pytest.fail(f'the kind "{kind.name}" has no scene; define {function}(stage) in tests/scenes/{folder}.py')
    return getattr(scenes, function)


def _approved_row(rows, fields):
    picking = {name: value for name, value in fields.items() if name != "decision"}
    (row,) = [row for row in rows if picking.items() <= row.items()]
    return {**row, "decision": fields.get("decision", "approve")}
