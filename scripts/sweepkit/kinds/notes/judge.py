"""The judge of a note or a series. It is always the user's to decide, so the judge only scores and suggests."""

from __future__ import annotations

import os
from collections import Counter
from typing import Sequence

from sweepkit.core.verdicts import ASK, Judged, Reason
from sweepkit.kinds.notes import fold
from sweepkit.kinds.notes.data import NoteData, NoteFile
from sweepkit.kinds.notes.facts import NoteFacts
from sweepkit.kinds.notes.looseness import Standing, signals
from sweepkit.kinds.notes.suggest import suggest
from sweepkit.text import counted, some_of


def judge(facts: NoteFacts) -> Judged[NoteData]:
    members = sorted(facts.members, key=_path_of)
    loosest = max(members, key=score)
    reasons = []
    doubts = []
    citing = _citing_files(members)
    if citing:
        reasons.append(Reason("filed", f"{some_of(citing)} points at it"))
        doubts.append("filed")
    if facts.folder:
        scored_by = os.path.relpath(loosest.note.path, facts.folder)
        reasons.append(Reason("run", f"the run is scored by {scored_by}"))
    for signal in signals(loosest):
        reasons.append(Reason(signal.code, signal.text))

    data = _data(facts, members, score(loosest))
    key = [data.scanned_from, data.checkout, data.paths[0], data.folder]
    return Judged(key, ASK, reasons, doubts, data)


def score(standing: Standing) -> int:
    """A looser note scores higher."""
    return sum(signal.weight for signal in signals(standing))


def _path_of(standing: Standing) -> str:
    return standing.note.path


def _citing_files(members: Sequence[Standing]) -> list[str]:
    citing = set()
    for member in members:
        citing.update(member.note.cited_by)
    return sorted(citing)


def _data(facts: NoteFacts, members: Sequence[Standing], highest_score: int) -> NoteData:
    paths = []
    hashes = []
    files = []
    for member in members:
        paths.append(member.note.path)
        hashes.append(member.note.sha256)
        files.append(_file(member))
    place = members[0].note.found
    suggestion = suggest(members)
    return NoteData(
        paths=paths,
        folder=facts.folder,
        checkout=place.checkout,
        scanned_from=facts.scanned_from,
        hashes=hashes,
        repo=facts.repo,
        branches=place.branches,
        contents=_contents(files),
        score=highest_score,
        suggestion=suggestion.decision,
        why=suggestion.why,
        rule=suggestion.rule,
        suggested_into=suggestion.into or facts.default_destination,
        files=files,
        fold_target=facts.fold_target,
    )


def _contents(files: Sequence[NoteFile]) -> str:
    """Such as "2 plans, 1 report"."""
    kinds = Counter(file.kind for file in files)
    return ", ".join(counted(count, kind) for kind, count in kinds.most_common())


def _file(standing: Standing) -> NoteFile:
    note = standing.note
    document = note.document
    extract = fold.extract(document)
    return NoteFile(
        path=note.path,
        title=document.title.text if document.title else "",
        kind=note.kind,
        tracking=note.found.tracking,
        age_days=standing.age_days,
        references=len(note.cited_by),
        open_boxes=document.open_boxes,
        ticked_boxes=len(document.boxes) - document.open_boxes,
        fold_lines=extract.length,
        left_behind=extract.left_behind,
        status=document.status,
        twin=note.twin.path if note.twin else "",
        gone=note.gone_files,
        text=note.text,
    )
