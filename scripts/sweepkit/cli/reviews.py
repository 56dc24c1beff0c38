"""How both reviewers end. On the screen, the user's decisions are called verdicts."""

from __future__ import annotations

from collections import Counter
from typing import Mapping

from sweepkit.core.item import Decision
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import summary_line
from sweepkit.review.decks import Deck
from sweepkit.text import counted, printable


def print_ending(invocation: Invocation, mode: str, deck: Deck, decisions: Mapping[str, Decision], path: str) -> None:
    if decisions:
        total = counted(len(decisions), "verdict")
        print(f"{total} in {printable(path)} ({_tally(decisions)}). Nothing else has changed.")
        print(f"To see the steps: {invocation.command('apply', '--verdicts', path)}")
    elif deck.cards:
        print("No verdicts were given.")
    else:
        print("The plan has nothing to review.")
    summary = {
        "mode": mode,
        "rows": len(deck.cards),
        "decided": len(decisions),
        "files": deck.files_covered(decisions),
    }
    print(summary_line(summary))


def _tally(decisions: Mapping[str, Decision]) -> str:
    counts = Counter(decision.name for decision in decisions.values())
    return ", ".join(f"{name} {count}" for name, count in counts.most_common())
