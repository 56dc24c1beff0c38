"""How both reviewers end."""

from __future__ import annotations

from collections import Counter
from typing import Mapping

from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import summary_line
from sweepkit.review.cards import Deck, Verdict
from sweepkit.text import counted, printable


def print_ending(invocation: Invocation, mode: str, deck: Deck, verdicts: Mapping[str, Verdict], path: str) -> None:
    tally = Counter(verdict.decision for verdict in verdicts.values())
    if verdicts:
        decided = ", ".join(f"{decision} {count}" for decision, count in tally.most_common())
        print(f"{counted(len(verdicts), 'verdict')} in {printable(path)} ({decided}). Nothing else has changed.")
        print(f"To see the steps: {invocation.command('apply', '--verdicts', path)}")
    else:
        print("No verdicts were given." if deck.cards else "The plan has nothing to review.")
    counts = {"rows": len(deck.cards), "decided": len(verdicts), "files": deck.files_covered(verdicts)}
    print(summary_line({"mode": mode, **counts}))
