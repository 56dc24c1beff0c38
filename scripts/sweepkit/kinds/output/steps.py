"""The steps that clear the build output of a checkout that stays."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Sequence

from sweepkit.core import room
from sweepkit.core.discard import discard, discard_in_place, proofs_for
from sweepkit.core.journal import Entry
from sweepkit.core.outcome import file_counter
from sweepkit.core.setting import Setting
from sweepkit.core.steps import KeepForGood, Step
from sweepkit.errors import SweepkitError
from sweepkit.host import disk, writing
from sweepkit.host.build_output.folders import Recipe, describe
from sweepkit.host.build_output.proof import Proof
from sweepkit.kinds.output.data import OutputData
from sweepkit.kinds.output.observing import users_of
from sweepkit.text import some_of


def steps_for(data: OutputData) -> list[Step]:
    steps: list[Step] = []
    if data.saved:
        steps.append(NameSaved(data.saved))
    return [*steps, DeleteOutput(data)]


@dataclass(frozen=True)
class NameSaved(Step):
    paths: Sequence[str]

    def text(self) -> str:
        return f"save, with no expiry, what no tool accounts for: {some_of(self.paths, 20)}"

    def perform(self, entry: Entry, setting: Setting) -> None:
        """The next step saves them, by the latest proof rather than by this list."""


@dataclass(frozen=True)
class DeleteOutput(Step):
    data: OutputData

    can_make_room = True

    def text(self) -> str:
        text = f"delete {some_of(self.data.folders, 5)}"
        if self.data.staying:
            text += f", but for {some_of(self.data.staying, 20)}"
        if self.data.rebuild:
            text += f"; to rebuild: {self.data.rebuild}"
        return text

    def loss(self) -> str:
        return f"losing {some_of(self.data.folders)}"

    def make_room(self) -> bool:
        return room.delete_biggest_files(self.data.path, self.data.folders)

    def perform(self, entry: Entry, setting: Setting) -> None:
        root = self.data.path
        proved = self._prove(setting)
        moved, in_place, saved = [], [], []
        for proof, recipe in proved:
            if proof.unaccounted and not recipe.leftovers_break_install:
                in_place.append((proof, recipe))
                continue
            moved.append((proof, recipe))
            saved += [os.path.relpath(os.path.join(proof.folder, path), root) for path in proof.unaccounted]
        if saved:
            KeepForGood(f"{some_of(saved, 5)}, from among its build output", is_shelved=False).perform(entry, setting)
        on_file = file_counter(setting.progress, f"Deleting the build output of {root}")
        # A folder's time tells when a tracked file was deleted from it, and this is not that.
        with writing.keeping_times({os.path.dirname(proof.folder) for proof, _ in proved}):
            for proof, recipe in moved:
                discard(entry, root, proof, on_file, recipe.rebuild)
            for proof, recipe in in_place:  # last, since a failure cannot put these back
                discard_in_place(entry, proof, recipe, on_file)

    def _prove(self, setting: Setting) -> list[tuple[Proof, Recipe]]:
        """All is proved before anything moves, since one folder may hold the record that covers another."""
        root = self.data.path
        proofs = proofs_for(setting, root, self.data.folders)
        proved = []
        for folder in self.data.folders:
            recipe = describe(root, folder)
            if recipe is None or folder not in proofs:
                raise SweepkitError(f"{folder} changed at the last moment; has an install or a build begun?")
            proved.append((proofs[folder], recipe))
        users = users_of(setting.process_table(), root, self.data.folders)  # the proof may have taken long
        if users:
            raise SweepkitError(f"at the last moment, it is {users[0].text}")
        return proved

    def leftovers(self, setting: Setting) -> list[str]:
        left = []
        for folder in self.data.folders:
            keeps_files = any(path.startswith(f"{folder}/") for path in self.data.staying)
            if not keeps_files and not disk.is_absent(os.path.join(self.data.path, folder)):
                left.append(f"{folder} (has an install or a build begun?)")
        return left
