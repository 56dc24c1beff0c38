"""Noticing that a landing was taken back. That changes what the user is told, and no verdict.

A later commit reverts an earlier one in any of three ways:

- its message names the earlier commit, as `git revert` writes it;
- its change is the exact opposite;
- its subject quotes the earlier one's, and it changes the same paths.

A revert *stands* unless it was reverted in its turn.
"""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import islice
from typing import Iterable, Mapping, Sequence

from sweepkit.host.history import History
from sweepkit.kinds.worktrees.landing.changes import Span, opposite_of, read_spans
from sweepkit.kinds.worktrees.landing.graph import Graph
from sweepkit.kinds.worktrees.landing.proof import Revert
from sweepkit.kinds.worktrees.landing.timeline import Timeline

_HINTS = ("revert", "reapply", "back out", "roll back", "rollback")
_NAMES_A_COMMIT = re.compile(r"reverts (?:commit )?([0-9a-f]{7,})", re.IGNORECASE)
_QUOTES_A_SUBJECT = re.compile(r'Revert "(.+)"')
_REQUEST_NUMBER = re.compile(r" \([#!]\d+\)$")  # " (#12)" on GitHub, " (!12)" on GitLab
_SHORTEST_ID = 7
_MOST_TURNS = 8  # of reverting a revert


def find_reverts(
    history: History,
    graph: Graph,
    timeline: Timeline | None,
    ancestors: Sequence[str],
    landings: Mapping[str, Span],
) -> dict[str, Revert]:
    """The result has the tips whose work was taken back.

    `ancestors` are the tips in the target's history. `landings` has the others, with their places.
    """
    landed = list(ancestors)
    for span in landings.values():
        landed.append(span.end)
    if not landed:
        return {}
    finder = _RevertFinder(history, graph, timeline, landed)
    reverts = finder.of_ancestors(ancestors)
    for tip, span in landings.items():
        revert = finder.of_span(span)
        if revert:
            reverts[tip] = revert
    return reverts


class _RevertFinder:
    """To stay quick, the finder reads changes only for *suspects*, whose message hints at a revert.

    Where there is a timeline, which has every change already, it finds the silent reverts too.
    """

    def __init__(self, history: History, graph: Graph, timeline: Timeline | None, landed: Iterable[str]) -> None:
        self._history = history
        self._graph = graph
        self._timeline = timeline
        self._suspects_by_paths: dict[frozenset[str], list[Span]] = defaultdict(list)
        # The first digits of an id lead to the id as it was written, and the suspect that wrote it.
        self._named_ids: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._quoted_subjects: dict[str, str] = {}  # by suspect

        oldest = max(graph.age[commit] for commit in landed)
        newer = [commit for commit in islice(graph.inside, oldest) if graph.inside[commit].parents]
        messages = history.messages(newer, holding=_HINTS)
        for suspect in read_spans(history, graph, messages):
            self._add_suspect(suspect, messages[suspect.end])

    def _add_suspect(self, suspect: Span, message: Sequence[str]) -> None:
        self._suspects_by_paths[frozenset(suspect.change)].append(suspect)
        for named_id in _NAMES_A_COMMIT.findall("\n".join(message)):
            self._named_ids[named_id[:_SHORTEST_ID]].append((named_id, suspect.end))
        quotation = _QUOTES_A_SUBJECT.match(message[0])
        if quotation:
            self._quoted_subjects[suspect.end] = _REQUEST_NUMBER.sub("", quotation[1])

    def of_span(self, span: Span) -> Revert | None:
        """The span is where a branch was squashed or rebased."""
        if span.length == 1:
            return self._of_landing(span, parts=[])
        commits = islice(self._graph.first_parent_line(span.end), span.length)
        return self._of_landing(span, parts=list(commits))

    def of_ancestors(self, tips: Sequence[str]) -> dict[str, Revert]:
        """The tips are in the target's history."""
        if not self._suspects_by_paths:
            return {}
        arrivals = {tip: self._graph.arrivals.get(tip, tip) for tip in tips}
        spans = {}
        for span in read_spans(self._history, self._graph, arrivals.values()):
            spans[span.end] = span
        reverts = {}
        for tip, arrival in arrivals.items():
            if arrival not in spans:  # it is a root commit
                continue
            revert = self._of_ancestor(tip, spans[arrival])
            if revert:
                reverts[tip] = revert
        return reverts

    def _of_ancestor(self, tip: str, arrival: Span) -> Revert | None:
        if arrival.end != tip:
            return self._of_landing(arrival, parts=self._merged_with(tip))
        # After a fast-forward nothing shows where the branch began, so only its tip is looked at.
        reverter = self._standing_revert(arrival)
        if reverter:
            return Revert(reverter, is_whole=False)
        return None

    def _of_landing(self, whole: Span, parts: Sequence[str]) -> Revert | None:
        """A landing can be reverted all at once, or one of its commits at a time."""
        if whole.length == 1:
            reverter = self._standing_revert(whole)
        else:
            reverter = self._newest_if_standing(self._opposites(whole))
        if reverter:
            return Revert(reverter, is_whole=True)

        reverters = []
        for commit in parts:
            # A revert that came in with the branch is part of its work.
            later = [namer for namer in self._namers(commit) if self._graph.is_newer(namer, whole.end)]
            reverter = self._newest_if_standing(later)
            if reverter:
                reverters.append(reverter)
        if not reverters:
            return None
        return Revert(reverters[0], is_whole=len(reverters) == len(parts))

    def _standing_revert(self, span: Span, turns: int = _MOST_TURNS) -> str | None:
        reverters = self._namers(span.end) + self._opposites(span) + self._quoters(span)
        return self._newest_if_standing(reverters, turns)

    def _newest_if_standing(self, reverters: Sequence[str], turns: int = _MOST_TURNS) -> str | None:
        if not reverters or not turns:
            return None
        newest = self._graph.newest_of(reverters)
        (span,) = read_spans(self._history, self._graph, [newest])
        if self._standing_revert(span, turns - 1):
            return None
        return newest

    def _namers(self, commit: str) -> list[str]:
        """These commits say that they revert it."""
        namers = []
        for named_id, suspect in self._named_ids.get(commit[:_SHORTEST_ID], []):
            if commit.startswith(named_id):
                namers.append(suspect)
        return namers

    def _opposites(self, span: Span) -> list[str]:
        """These later commits make exactly the opposite change."""
        opposite = opposite_of(span.change)
        later = self._later_suspects(span)
        if self._timeline:
            later += self._timeline.commits_within(set(opposite), self._graph.age[span.end])
        found = []
        for other in later:
            # Off the mainline, merging the target into a branch repeats older commits' changes.
            if other.change == opposite and other.end in self._graph.mainline:
                found.append(other.end)
        return found

    def _quoters(self, span: Span) -> list[str]:
        """A forge's revert may name no commit, only the title of the request."""
        quoting = []
        for suspect in self._later_suspects(span):
            if suspect.end in self._quoted_subjects:
                quoting.append(suspect.end)
        if not quoting:
            return []
        message = self._history.messages([span.end])[span.end]
        lines = {_REQUEST_NUMBER.sub("", line) for line in message}
        return [commit for commit in quoting if self._quoted_subjects[commit] in lines]

    def _later_suspects(self, span: Span) -> list[Span]:
        """These suspects are newer than the span, and change the same paths."""
        if not span.change:
            return []
        suspects = self._suspects_by_paths.get(frozenset(span.change), [])
        return [suspect for suspect in suspects if self._graph.is_newer(suspect.end, span.end)]

    def _merged_with(self, tip: str) -> list[str]:
        """The result has the tip, and those of its first parents that the same merge brought in."""
        commits = []
        for commit in self._graph.first_parent_line(tip):
            if self._graph.arrivals.get(commit) != self._graph.arrivals[tip]:
                break
            commits.append(commit)
        return commits
