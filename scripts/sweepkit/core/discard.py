"""Letting go of a folder of build output: what its tool accounts for is deleted, and the rest goes to the trash."""

from __future__ import annotations

import os
from typing import Callable, Sequence

from sweepkit.core import trash
from sweepkit.core.journal import Entry
from sweepkit.core.setting import Setting
from sweepkit.errors import SweepkitError
from sweepkit.host import disk, fs, writing
from sweepkit.host.build_output import virtualenv
from sweepkit.host.build_output.folders import Recipe
from sweepkit.host.build_output.known_files import remember
from sweepkit.host.build_output.proof import Proof, changed_since, delete_accounted
from sweepkit.host.ignored import prove_folders
from sweepkit.host.paths import short_path
from sweepkit.text import some_of


def proofs_for(setting: Setting, root: str, folders: Sequence[str]) -> dict[str, Proof]:
    """They were made just now, to judge the item again. Each file is compared with them once more as it goes."""
    if setting.reader:
        return setting.reader.output_of(root).prove(folders)
    return prove_folders(root, folders)


def discard(entry: Entry, root: str, proof: Proof, on_file: Callable[[], None], rebuild: str = "") -> None:
    """Where it can, the output waits in the trash until the entry is done, so a failure restores it."""
    hints = _hints(proof, rebuild, keep_versions(entry, proof.folder))
    for path in proof.unaccounted:
        file = os.path.join(proof.folder, path)
        trash.save(entry, file, os.path.relpath(file, root))

    stored_as = _announce(entry, proof, hints)
    fs.make_folders(entry.storage(trash.SCRAP))
    _check_unchanged(proof, _move_or_delete(proof, entry.storage(stored_as), on_file))


def discard_in_place(entry: Entry, proof: Proof, recipe: Recipe, on_file: Callable[[], None]) -> None:
    """What no tool accounts for stays, and so do the markers by which the folder is known after the next build."""
    _announce(entry, proof, _how_to_rebuild(recipe.rebuild))
    accounted = {path: status for path, status in proof.accounted.items() if path not in recipe.markers}
    delete_accounted(proof._replace(accounted=accounted), on_file)
    known = tuple(f"{path}/" for path in proof.unaccounted)
    _check_unchanged(proof, [path for path in changed_since(proof, proof.folder) if not f"{path}/".startswith(known)])


def _announce(entry: Entry, proof: Proof, hints: str) -> str:
    """Returns the name under which the folder may wait as scrap."""
    stored_as = os.path.join(trash.SCRAP, str(len(entry.records)))
    entry.record(trash.DISCARD, f"{proof.folder} ({hints})", path=proof.folder, stored=stored_as)
    remember(status for status in proof.accounted.values() if status.st_nlink > 1)
    return stored_as


def _check_unchanged(proof: Proof, changed: Sequence[str]) -> None:
    if changed:
        cause = f"{some_of(changed)} in {proof.folder} changed at the last moment"
        raise SweepkitError(f"{cause}, as when an install or a build begins")


def keep_versions(entry: Entry, folder: str) -> str | None:
    """List a virtual environment's packages in a file that lasts as long as the run.

    This returns the file's path, or None if the folder is no such environment or has no package.
    """
    environment = virtualenv.recognise(folder)
    if environment is None:
        return None
    versions = environment.installed_versions()
    if not versions:
        return None
    lists = os.path.join(entry.run.folder, "installed")
    fs.make_folders(lists)
    path = os.path.join(lists, f"{len(disk.names_in(lists)) + 1}.txt")
    text = "\n".join([f"# {folder!r}", *versions]) + "\n"
    writing.write_atomically(path, os.fsencode(text))
    return path


def _how_to_rebuild(command: str) -> str:
    return f"rebuild it with `{command}`" if command else "rebuild it"


def _hints(proof: Proof, rebuild: str, versions_file: str | None) -> str:
    """What undo tells the user about getting the folder back."""
    hints = [_how_to_rebuild(rebuild)]
    if versions_file:
        hints.append(f"its packages are listed in {short_path(versions_file)}")
    if proof.unaccounted:
        hints.append("first copy out the files that came back into it, since an install may overwrite them")
    return "; ".join(hints)


def _move_or_delete(proof: Proof, scrap: str, on_file: Callable[[], None]) -> Sequence[str]:
    """This returns the paths that have changed since the proof was made."""
    try:
        fs.rename(proof.folder, scrap)
    except OSError:  # the trash is on another file system, or the folder is read-only
        delete_accounted(proof, on_file)
        if disk.is_absent(proof.folder):
            return []
        return changed_since(proof, proof.folder)
    return changed_since(proof, scrap)
