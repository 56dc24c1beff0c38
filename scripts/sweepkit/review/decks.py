"""Opening a plan for review. A kind becomes reviewable by adding its card here."""

from __future__ import annotations

import os

from sweepkit.core.plan import Plan
from sweepkit.core.plan_file import read_plan
from sweepkit.core.verdicts import VERDICTS
from sweepkit.errors import SweepkitError, UsageError
from sweepkit.host import fs
from sweepkit.host.paths import short_path
from sweepkit.kinds.notes import scan as notes
from sweepkit.review.cards import Deck
from sweepkit.review.item_cards import KINDS, item_card
from sweepkit.review.note_cards import note_card
from sweepkit.review.overview import Overview
from sweepkit.text import counted

_CARDS = {**dict.fromkeys(KINDS, item_card), notes.KIND: note_card}


def open_deck(path: str, *outputs: str) -> Deck:
    files = [fs.real_path(file) for file in (path, *outputs)]
    if len(set(files)) < len(files):
        raise UsageError("the plan and each output must be different files")
    for output in outputs:  # found out now, not after the user has decided everything
        if fs.is_dir(output) or not os.access(os.path.dirname(fs.real_path(output)), os.W_OK):
            raise SweepkitError(f"cannot write {output}; name a file in a folder that exists and is writable")
    plan = read_plan(path)
    if unknown := sorted({item.kind for item in plan.items} - _CARDS.keys()):
        raise SweepkitError(f'the plan has an unknown kind, "{unknown[0]}"; update Sweepkit, or scan again')
    try:
        cards = [
            _CARDS[item.kind](plan, item) for item in sorted(plan.items, key=lambda item: VERDICTS.index(item.verdict))
        ]
        Overview(plan).data()
    except (LookupError, TypeError, ValueError) as error:
        raise SweepkitError(f"{path} is not a scan's plan, or is damaged ({error!r}); scan again") from None
    return Deck(plan, plan.tool.replace("-", " ").capitalize(), _place(plan), cards)


def _place(plan: Plan) -> str:
    repos = plan.fields.texts("repos") or [str(plan.fields.get("checkout") or plan.fields.get("repo") or "")]
    return short_path(repos[0]) if len(repos) == 1 else counted(len(repos), "repository", "repositories")
