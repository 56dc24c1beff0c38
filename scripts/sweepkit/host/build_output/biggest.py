"""Deleting only the biggest proved files of a folder, so that the rest can still be proved."""

from __future__ import annotations

import os
import stat
from collections import defaultdict

from sweepkit.host.build_output.known_files import remember
from sweepkit.host.build_output.proof import Proof, delete_accounted

_BLOCK_BYTES = 512
# Records and markers have names like these, and a folder is known by them.
_MAY_BE_EVIDENCE = (".json", ".yaml", ".yml", ".cfg", ".txt", ".lst", ".TAG", "RECORD", "-integrity", ".timestamp")


def delete(proof: Proof, enough: int) -> int:
    """Returns the bytes that were freed, which may be more or less than `enough`."""
    names_of = defaultdict(list)
    for path, status in proof.accounted.items():
        if stat.S_ISREG(status.st_mode) and not path.endswith(_MAY_BE_EVIDENCE):
            names_of[status.st_ino].append(path)

    def size_of(names: list[str]) -> int:
        status: os.stat_result = proof.accounted[names[0]]
        has_other_names = status.st_nlink > len(names)
        return 0 if has_other_names else status.st_blocks * _BLOCK_BYTES

    def turn_of(names: list[str]) -> tuple[bool, int]:
        is_at_top = "/" not in names[0]  # a tool's database lies there, and the folder is known by it
        return is_at_top, -size_of(names)

    chosen = {}
    freed = 0
    for names in sorted(names_of.values(), key=turn_of):
        if freed >= enough:
            break
        if not size_of(names):
            continue
        freed += size_of(names)
        for path in names:
            chosen[path] = proof.accounted[path]
    if chosen:
        remember(proof.accounted.values())
        delete_accounted(proof._replace(accounted=chosen))
    return freed
