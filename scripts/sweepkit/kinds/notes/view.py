"""How a note looks in a reviewer."""

from __future__ import annotations

import os
from typing import Any, Sequence

from sweepkit.core.item import LATER, Item
from sweepkit.core.plan import Fields, Plan
from sweepkit.kinds.notes import labels
from sweepkit.kinds.notes.model import IGNORED, STAGED, UNTRACKED
from sweepkit.kinds.notes.suggest import DELETE, FOLD, KEEP, PARK
from sweepkit.review.cards import Card, Choice, Sheet
from sweepkit.text import counted

_TRACKING = {UNTRACKED: "never committed", IGNORED: "ignored by git", STAGED: "staged, never committed"}


def note_card(plan: Plan, item: Item) -> Card:
    fields, files = item.fields, item.fields["files"]
    own = fields.texts("paths") if fields["checkout"] == fields["scanned_from"] else []
    lists = dict.fromkeys(
        [fields.text("suggested_into"), *plan.fields.texts("destinations"), *fields.texts("destinations")]
    )
    asides = [fields.text("contents") if fields["folder"] else "", labels.place_of(item)]
    asides = ["note", os.path.basename(fields.text("repo")), *asides] if "repos" in plan.fields else asides
    return Card(
        item=item._replace(fields=Fields({name: value for name, value in fields.items() if name != "files"})),
        title=labels.name_of(item),
        aside=", ".join(filter(None, asides)),
        badge=str(fields["score"]),
        reasons=[reason.text for reason in item.reasons],
        suggestion=fields.text("suggestion"),
        why=fields.text("why"),
        choices=_choices(files, on_disk=bool(fields["checkout"])),
        destinations=[path for path in lists if path not in own],
        sheets=[Sheet(str(file["path"]), str(file["text"]), _tags(file)) for file in files],
    )


def _choices(files: Sequence[Any], on_disk: bool) -> list[Choice]:
    lines, behind = (sum(file[name] for file in files) for name in ("fold_lines", "left_behind"))
    removal = "goes to the trash" if on_disk else "stays on its branch, for you to remove"
    leaves = f", leaving {counted(behind, 'line')} below them behind" if behind else ""
    nothing_open = "" if lines else "It has no open box, so there is nothing to fold."
    return [
        Choice(DELETE, "d", "Delete", f"It {removal}."),
        Choice(
            FOLD,
            "f",
            "Fold in",
            f"Its open items ({counted(lines, 'line')}) move{leaves}. The note {removal}.",
            nothing_open,
            takes_destination=True,
        ),
        Choice(
            PARK, "p", "Park", "It gets a Parked banner." if on_disk else "The ledger remembers it.", takes_reason=True
        ),
        Choice(LATER, "l", "Later", "Nothing changes, and it comes back next time."),
        Choice(KEEP, "K", "Keep", "A false alarm: it is untouched, and not listed again.", takes_reason=True),
    ]


def _tags(file: Any) -> list[str]:
    age = file["age_days"]
    tags = (
        counted(file["references"], "reference"),
        file["open_boxes"] and counted(file["open_boxes"], "open box", "open boxes"),
        file["ticked_boxes"] and f"{file['ticked_boxes']:,} ticked",
        _TRACKING.get(file["tracking"]),
        f"{counted(age, 'day')} old" if age else "edited today",
        file["status"] and f"status: {file['status'][:40]}",
        file["twin"] and f"twin of {file['twin']}",
        file["gone"] and f"names {counted(len(file['gone']), 'gone file')}",
    )
    return [tag for tag in tags if tag]
