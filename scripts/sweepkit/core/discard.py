"""Letting go of a folder of build output: what its tool accounts for is deleted, and the rest goes to the trash."""

from __future__ import annotations

import os
from typing import Callable

from sweepkit.core import trash
from sweepkit.core.journal import Entry
from sweepkit.errors import SweepkitError
from sweepkit.host import disk, fs
from sweepkit.host.build_output import virtualenv
from sweepkit.host.build_output.proof import Proof, changed_since, delete_accounted
from sweepkit.host.paths import short_path
from sweepkit.text import some_of


def discard(entry: Entry, root: str, proof: Proof, on_file: Callable[[], None]) -> None:
    """Where it can, the output waits in the trash until the entry is done, so that a failure puts it back."""
    hints = ["rebuild it"]
    if versions := keep_versions(entry, proof.folder):
        hints.append(f"its packages are listed in {short_path(versions)}")
    if proof.unaccounted:
        hints.append("first copy out the files that came back into it, since an install may overwrite them")
    for path in proof.unaccounted:
        file = os.path.join(proof.folder, path)
        trash.save(entry, file, os.path.relpath(file, root))

    stored_as = os.path.join("scrap", str(len(entry.steps)))
    entry.record(trash.DISCARD, f"{proof.folder} ({'; '.join(hints)})", path=proof.folder, stored=stored_as)
    fs.make_folders(entry.storage("scrap"))
    try:
        fs.rename(proof.folder, entry.storage(stored_as))
    except OSError:  # the trash is on another file system, or the folder is read-only
        delete_accounted(proof, on_file)
        changed = [] if disk.is_absent(proof.folder) else changed_since(proof, proof.folder)
    else:
        changed = changed_since(proof, entry.storage(stored_as))
    if changed:
        raise SweepkitError(f"{some_of(changed)} in {proof.folder} changed at the last moment")


def keep_versions(entry: Entry, folder: str) -> str | None:
    """For a virtual environment, write what is installed to a file that lasts as long as the run. Returns its path."""
    environment = virtualenv.recognise(folder)
    versions = environment.installed_versions() if environment else []
    if not versions:
        return None
    lists = os.path.join(entry.run.folder, "installed")
    fs.make_folders(lists)
    path = os.path.join(lists, f"{len(disk.names_in(lists)) + 1}.txt")
    lines = [f"# {folder!r}", *versions]
    disk.write_atomically(path, os.fsencode("".join(f"{line}\n" for line in lines)))
    return path
