"""The scan: loose notes as a plan, a row for each note or run."""

from __future__ import annotations

import os
import time
from collections import Counter, defaultdict
from typing import Any, Sequence

from sweepkit.core.item import Item, item_id
from sweepkit.core.plan import Fields, Plan
from sweepkit.core.verdicts import ASK, Reason
from sweepkit.kinds.notes import fold, places
from sweepkit.kinds.notes.destinations import NEW_LIST
from sweepkit.kinds.notes.looseness import Signal, Standing, signals
from sweepkit.kinds.notes.model import Note, Options
from sweepkit.kinds.notes.suggest import suggest
from sweepkit.kinds.notes.survey import Survey
from sweepkit.text import counted, some_of

TOOL = "loose-ends"
KIND = "note"
_SMALLEST_SCRATCH_RUN = 4


def scan(survey: Survey, options: Options) -> Plan:
    counts = Counter({"filed": 0, "judged": 0, "below_cutoff": 0})
    listed = []
    for note in survey.notes:
        if survey.verdict_on(note):
            counts["judged"] += 1
        elif survey.is_on_head(note) and note.cited_by and not options.show_all:
            counts["filed"] += 1
        elif _score(signals(standing := standing_of(survey, note))) >= options.min_loose or options.show_all:
            listed.append(standing)
        else:
            counts["below_cutoff"] += 1
    items = [note_item(survey, folder, row) for folder, row in _rows(listed)]
    items.sort(key=lambda item: (-item.fields["score"], item.fields["paths"], item.id))
    unread = [f"{os.path.join(each.checkout, each.path)} was not read: {why}" for each, why in survey.unread.items()]
    read = len(survey.notes) + survey.documents
    fields = Fields(
        repo=survey.repo.root,
        checkout=survey.here,
        options=options._asdict(),
        counts={"read": read, "loose": len(listed), **counts, "documents": survey.documents, "unreadable": len(unread)},
        destinations=survey.destinations or [NEW_LIST],
        notices=survey.notices + unread,
    )
    return Plan(TOOL, items, fields)


def standing_of(survey: Survey, note: Note) -> Standing:
    survey.file_names.check(note)
    return Standing(note, survey.here, survey.is_on_head(note), max(int((time.time() - note.time) // 86400), 0))


def _score(found: Sequence[Signal]) -> int:
    return sum(signal.weight for signal in found)


def _rows(listed: Sequence[Standing]) -> list[tuple[str, list[Standing]]]:
    """A run is one thing to have an opinion about, however many files it left."""
    runs = defaultdict(list)
    for standing in listed:
        note = standing.note
        siblings = os.path.dirname(note.path) if places.in_scratch(note.path) else ""
        folder = places.run_folder(note.path) or ("" if places.collection(note.path) else siblings)
        runs[note.found.checkout, note.found.branches, standing.is_filed, folder].append(standing)
    rows = []
    for (*_, folder), members in runs.items():
        smallest = _SMALLEST_SCRATCH_RUN if places.in_scratch(members[0].note.path) else 2
        rows += [(folder, members)] if folder and len(members) >= smallest else [("", [each]) for each in members]
    return rows


def note_item(survey: Survey, folder: str, row: Sequence[Standing]) -> Item:
    row = sorted(row, key=lambda standing: standing.note.path)
    notes, first = [standing.note for standing in row], row[0].note.found
    loosest = max(row, key=lambda standing: _score(signals(standing)))
    strongest, suggestion = signals(loosest), suggest(row)
    reasons = [Reason(signal.code, signal.text) for signal in strongest]
    if folder:
        reasons.insert(0, Reason("run", f"the run is scored by {os.path.relpath(loosest.note.path, folder)}"))
    vouchers = sorted({path for note in notes for path in note.cited_by})
    if vouchers:
        reasons.insert(0, Reason("filed", f"{some_of(vouchers)} points at it"))
    kinds = Counter(note.kind for note in notes)
    fields = Fields(
        paths=[note.path for note in notes],
        score=_score(strongest),
        suggestion=suggestion.verdict,
        why=suggestion.why,
        rule=suggestion.rule,
        suggested_into=suggestion.into or (survey.destinations or [NEW_LIST])[0],
        folder=folder,
        contents=", ".join(counted(count, kind) for kind, count in kinds.most_common()),
        checkout=first.checkout,
        branches=list(first.branches),
        repo=survey.repo.root,
        scanned_from=survey.here,
        hashes=[note.sha256 for note in notes],
        files=[_file_fields(standing) for standing in row],
        doubts=["filed"] if vouchers else [],
    )
    return Item(item_id(KIND, survey.here, first.checkout, first.path, folder), KIND, ASK, tuple(reasons), fields)


def _file_fields(standing: Standing) -> dict[str, Any]:
    note, document = standing.note, standing.note.document
    extract = fold.extract(document)
    return {
        "path": note.path,
        "title": document.title.text if document.title else "",
        "kind": note.kind,
        "tracking": note.found.tracking,
        "age_days": standing.age_days,
        "references": len(note.cited_by),
        "open_boxes": document.open_boxes,
        "ticked_boxes": len(document.boxes) - document.open_boxes,
        "fold_lines": extract.length,
        "left_behind": extract.left_behind,
        "status": document.status,
        "twin": note.twin.path if note.twin else "",
        "gone": note.gone_files,
        "text": note.text,
    }
