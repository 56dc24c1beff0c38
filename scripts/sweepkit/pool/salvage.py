"""Taking out of a free slot what its next holder must not get. Nothing that is someone's work is lost."""

from __future__ import annotations

from functools import cached_property
from typing import Mapping, Sequence

from sweepkit.core.journal import Entry
from sweepkit.host import deleting
from sweepkit.host.build_output.links import keeping_links
from sweepkit.host.build_output.model import Output
from sweepkit.host.build_output.proof import prove
from sweepkit.pool import saving
from sweepkit.pool.caches import delete_proved, environments_among, list_packages, unaccounted_in
from sweepkit.pool.slot import Slot
from sweepkit.text import some_of


class Salvage:
    """Paths are relative to the slot. Each method returns its notices."""

    def __init__(self, slot: Slot, slot_path: str) -> None:
        self._slot = slot
        self._path = slot_path

    @cached_property
    def _entry(self) -> Entry:
        """A run is started only if there is something to keep in it."""
        return saving.open_entry(self._slot, self._slot.last_branch)

    def save(self, paths: Sequence[str]) -> list[str]:
        if not paths:
            return []
        slot = self._slot
        was_detached = slot.last_branch.startswith("(")
        branch = "" if was_detached else slot.last_branch
        saving.save_files(self._entry, slot, self._path, paths, branch, slot.last_commit)
        fate = f"went to the trash (run {self._entry.run.id})"
        return [f"{some_of(paths)}, found in the free slot, {fate}"]

    def drop(self, caches: Sequence[str], outputs: Mapping[str, Output]) -> list[str]:
        """Delete what a tool accounts for in these caches, and save the rest."""
        proofs = {}
        for cache in caches:
            proof = prove(outputs[cache]) if cache in outputs else None
            if proof and proof.accounted:
                proofs[cache] = proof
        proofs = keeping_links(proofs)
        notices = []
        environments = environments_among(proofs)
        if environments:
            notices += list_packages(self._entry, environments)
        notices += self.save(unaccounted_in(caches, proofs))
        written_meanwhile = delete_proved(self._path, proofs)
        notices += self.save(written_meanwhile)
        for cache in caches:
            deleting.remove_emptied_parents(self._path, cache)
        return notices
