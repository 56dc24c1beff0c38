"""The search for where branches landed, when their own commits are not in the target's history.

It goes from the strongest evidence to the weakest, and each stage takes what is still unsettled:

1. A squash: one commit of the target makes the branch's change.
2. A rebase: a row of its commits does.
3. An empty squash: a commit that changes nothing bears the branch's subject.
4. No change: no place is found, but merging the branch now would change nothing.

Each stage handles all branches together, because starting git costs more than most answers do.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import partial
from typing import Callable, Collection, Iterable, NamedTuple, Sequence

from sweepkit.host.history import History, Pair, can_replay
from sweepkit.kinds.worktrees.landing import candidates
from sweepkit.kinds.worktrees.landing.changes import Span
from sweepkit.kinds.worktrees.landing.claims import Claim, follows_renames, invents_nothing, keeps_our_lines, refuted
from sweepkit.kinds.worktrees.landing.graph import Branch, Graph
from sweepkit.kinds.worktrees.landing.proof import (
    CANCELS_OUT,
    NO_CHANGE,
    PARTLY_UNDONE,
    REBASED,
    SQUASHED,
    Proof,
)
from sweepkit.kinds.worktrees.landing.timeline import Timeline

_LONGEST_REBASE = 250  # commits
_FAR = 30  # commits; a merge across fewer is quick
_MOST_EMPTY_SQUASHES = 4  # to try for one branch
_WIDENING = 8  # each round of replays tries this many times more places than the last
# A forge writes "* " before each squashed subject, and " (#12)" or " (!12)" after the title.
_FORGE_DECORATION = re.compile(r"^\* | \([#!]\d+\)$")


class _Guess(NamedTuple):
    """The branch may have landed as this span."""

    branch: Branch
    span: Span


class Search:
    def __init__(self, history: History, graph: Graph, target_name: str, branches: Sequence[Branch]) -> None:
        self._history = history
        self._graph = graph
        self._target_name = target_name
        self._branches = branches
        self._proofs: dict[str, Proof] = {}  # by tip
        self.landings: dict[str, Span] = {}  # by tip: where it landed

        changes = history.changes([(branch.base, branch.tip) for branch in branches])
        self._changes = {branch.tip: change for branch, change in zip(branches, changes)}
        self.timeline = Timeline(history, graph, oldest=max(map(self._base_age, branches)))

        self._age_of_newest_copy: dict[int, int] = {}  # by origin
        for age, commit in enumerate(graph.inside.values()):
            self._age_of_newest_copy.setdefault(commit.origin, age)

    def find_proofs(self) -> dict[str, Proof]:
        """The proofs are by tip."""
        for tip, change in self._changes.items():
            if not change:
                self._proofs[tip] = Proof(CANCELS_OUT, self._target_name)
        self._find_squashes()
        self._find_rebases()
        if can_replay():
            self._find_empty_squashes()
            self._find_no_change()
        return self._proofs

    def _base_age(self, branch: Branch) -> int:
        return self._graph.age[branch.base]

    def _is_unsettled(self, branch: Branch) -> bool:
        """A branch that seems partly undone may yet match a later place in full."""
        proof = self._proofs.get(branch.tip)
        return proof is None or proof.code == PARTLY_UNDONE

    # Stages 1 and 2 differ only in the places that they try.

    def _find_squashes(self) -> None:
        self._try_places(filter(self._is_unsettled, self._branches), self._places_for_squash)

    def _places_for_squash(self, branch: Branch) -> Iterable[Span]:
        base_age = self._base_age(branch)
        paths = self.timeline.with_renames(self._changes[branch.tip], base_age)
        return self.timeline.commits_within(paths, base_age)

    def _find_rebases(self) -> None:
        branches = []
        all_steps = []
        for branch in self._branches:
            if self._is_unsettled(branch) and 1 < len(branch.own) <= _LONGEST_REBASE:
                branches.append(branch)
                all_steps += self._steps_of(branch)
        self._history.changes(all_steps)  # one bulk read, which the history then remembers
        self._try_places(branches, self._places_for_rebase)

    def _places_for_rebase(self, branch: Branch) -> Iterable[Span]:
        """A rebase copies each commit, so it also touches the files that the branch put back."""
        base_age = self._base_age(branch)
        step_changes = self._history.changes(self._steps_of(branch))
        touched = set(self._changes[branch.tip]).union(*step_changes)
        paths = self.timeline.with_renames(touched, base_age)
        return self.timeline.rows_within(paths, base_age, longest=len(step_changes))

    def _steps_of(self, branch: Branch) -> list[Pair]:
        """A step is (parent, commit), for each of its own commits that is not a merge."""
        steps = []
        for commit in branch.own:
            parents = self._graph.outside[commit].parents
            if len(parents) == 1:
                steps.append((parents[0], commit))
        return steps

    def _try_places(self, branches: Iterable[Branch], places_for: Callable[[Branch], Iterable[Span]]) -> None:
        to_replay: dict[Branch, list[Span]] = {}
        for branch in branches:
            change, base_age = self._changes[branch.tip], self._base_age(branch)
            places = places_for(branch)
            spans = candidates.possible(places, change, base_age, self._graph, self.timeline)
            identical = self._identical_span(branch, spans)
            if identical:
                self._accept(branch, identical)
            elif spans and can_replay():
                to_replay[branch] = spans
        self._replay_in_rounds(self._likeliest_first(to_replay))

    def _identical_span(self, branch: Branch, spans: Sequence[Span]) -> Span | None:
        """A span that takes the same files from the same blobs to the same blobs needs no replay.

        With several merge bases it does, since git would not merge from the base that we compared.
        """
        if not branch.base_is_sole:
            return None
        identical = [span for span in spans if span.change == self._changes[branch.tip]]
        return min(identical, key=self._newest_then_shortest, default=None)

    def _newest_then_shortest(self, span: Span) -> tuple[int, int]:
        return self._graph.age[span.end], span.length

    def _likeliest_first(self, places: dict[Branch, list[Span]]) -> dict[Branch, list[Span]]:
        with_choice = [branch for branch in places if len(places[branch]) > 1]
        changes = {}  # by identity, since many branches share the same spans
        for branch in with_choice:
            ours = self._changes[branch.tip]
            changes[id(ours)] = ours
            for span in places[branch]:
                changes[id(span.change)] = span.change
        blobs: set[str] = set()
        for change in changes.values():
            blobs.update(candidates.blobs_of(change))
        ranking = candidates.Ranking(self._graph, self._history.blob_sizes(blobs))

        ordered = dict(places)
        for branch in with_choice:
            ours = self._changes[branch.tip]
            ordered[branch] = ranking.best(places[branch], branch, ours)
        return ordered

    def _replay_in_rounds(self, places: dict[Branch, list[Span]]) -> None:
        """The rounds start narrow and widen, since the first guess is nearly always right."""
        branches = list(places)
        tried, width = 0, 1
        while True:
            guesses = []
            for branch in branches:
                for span in places[branch][tried : tried + width]:
                    guesses.append(_Guess(branch, span))
            if not guesses:
                return
            for branch, span in self._confirmed_by_replay(self._not_refuted(guesses, spare_near=not tried)):
                if self._is_unsettled(branch):
                    self._accept(branch, span)
            branches = list(filter(self._is_unsettled, branches))
            tried += width
            width *= _WIDENING

    def _not_refuted(self, guesses: Sequence[_Guess], spare_near: bool) -> list[_Guess]:
        """A first guess near the base is likely right and quick to replay, so reading gains nothing."""
        claims = []
        for guess in guesses:
            is_near = self._base_age(guess.branch) - self._graph.age[guess.span.end] <= _FAR
            claims.append([] if is_near and spare_near else self._claims_of_landing(guess))
        wrong = refuted(self._history, claims)
        return [guess for position, guess in enumerate(guesses) if position not in wrong]

    def _claims_of_landing(self, guess: _Guess) -> list[Claim]:
        branch, span = guess
        ours = self._changes[branch.tip]
        claims = invents_nothing(ours, span.change)
        # Elsewhere git may merge from another base than the one that our change starts at.
        is_on_mainline = span.end in self._graph.mainline
        if branch.base_is_sole and is_on_mainline and self._graph.mainline_holds(branch.base, at=span.start):
            version_after = partial(self.timeline.version_at, age=self._graph.age[span.end])
            claims += keeps_our_lines(ours, span.change, version_after)
            claims += follows_renames(ours, span.change)
        return claims

    def _confirmed_by_replay(self, guesses: Sequence[_Guess]) -> list[_Guess]:
        """This is the proof: merging the tip into the span's start gives the tree at its end."""
        trees = self._history.merged_trees([(span.start, branch.tip) for branch, span in guesses])
        confirmed = []
        for guess, tree in zip(guesses, trees):
            if tree == self._graph.inside[guess.span.end].tree:
                confirmed.append(guess)
        return confirmed

    def _accept(self, branch: Branch, span: Span) -> None:
        origins = {self._graph.outside[commit].origin for commit in branch.own}
        if self._has_copy_after(span, origins):
            # Its commits went on landing. The tip takes those back, and that has not landed.
            code = PARTLY_UNDONE
        elif span.length > 1 or self._follows_a_copy(span, origins):
            code = REBASED
        else:
            code = SQUASHED
        self._proofs[branch.tip] = Proof(code, self._target_name, span.end)
        self.landings[branch.tip] = self._whole_landing(span, origins)

    def _has_copy_after(self, span: Span, origins: Collection[int]) -> bool:
        age = self._graph.age[span.end]
        return any(self._age_of_newest_copy.get(origin, age) < age for origin in origins)

    def _follows_a_copy(self, span: Span, origins: Collection[int]) -> bool:
        previous = self._graph.inside.get(span.start)
        return previous is not None and previous.origin in origins

    def _whole_landing(self, span: Span, origins: Collection[int]) -> Span:
        """A rebase can be proved by its last commit alone. This adds the copies before that one."""
        while self._follows_a_copy(span, origins):
            longer = self.timeline.with_previous(span)
            if longer is None:
                break
            span = longer
        return span

    # Stage 3.

    def _find_empty_squashes(self) -> None:
        """Where the target had all of the work already, a squash is an empty commit.

        A replay cannot tell one empty commit from another, so the message must tie it to the branch.
        """
        empty_commits = self.timeline.empty_commits()
        if not empty_commits:
            return
        last_commits = {}
        for branch in self._branches:
            if branch.tip not in self._proofs or not self._changes[branch.tip]:
                last_commits[branch] = self._last_plain_commit(branch)
        to_read = set(last_commits.values())
        to_read.update(span.end for span in empty_commits)
        messages = self._history.messages(to_read)

        by_subject = defaultdict(list)
        for span in empty_commits:
            for subject in _subjects_named_in(messages[span.end]):
                by_subject[subject].append(span)
        guesses = []
        for branch, commit in last_commits.items():
            subject = "".join(messages[commit][:1])
            for span in by_subject.get(subject, [])[:_MOST_EMPTY_SQUASHES]:
                if self._came_after(span, branch):
                    guesses.append(_Guess(branch, span))
        for branch, span in self._confirmed_by_replay(guesses):
            self._accept(branch, span)

    def _last_plain_commit(self, branch: Branch) -> str:
        """A merge's subject says nothing about the work."""
        for commit in branch.own:
            if len(self._graph.outside[commit].parents) == 1:
                return commit
        return branch.tip

    def _came_after(self, span: Span, branch: Branch) -> bool:
        if not self._graph.is_newer(span.end, than=branch.base):
            return False
        return self._graph.inside[span.end].time >= self._graph.outside[branch.tip].time

    # Stage 4.

    def _find_no_change(self) -> None:
        branches = []
        for branch in self._branches:
            if branch.tip not in self._proofs and self._target_may_contain(branch):
                branches.append(branch)
        wrong = refuted(self._history, list(map(self._claims_of_no_change, branches)))
        target = self._graph.target
        merges = []
        for position, branch in enumerate(branches):
            if position not in wrong:
                merges.append((target, branch.tip))
        trees = self._history.merged_trees(merges, follow_renames=False)
        for (_, tip), tree in zip(merges, trees):
            if tree == self._graph.inside[target].tree:
                self._proofs[tip] = Proof(NO_CHANGE, self._target_name)

    def _target_may_contain(self, branch: Branch) -> bool:
        base_age = self._base_age(branch)
        for path, ours in self._changes[branch.tip].items():
            if not candidates.may_contain(self.timeline.latest(path, base_age), ours):
                return False
        return True

    def _claims_of_no_change(self, branch: Branch) -> list[Claim]:
        """If a merge would change nothing, the target has every line that the branch added."""
        if not branch.base_is_sole:
            return []
        base_age = self._base_age(branch)
        claims = []
        for path, (our_before, our_after) in self._changes[branch.tip].items():
            theirs = self.timeline.latest(path, base_age) or our_before
            claims.append(Claim(our_after, our_before, (theirs,)))
        return claims


def _subjects_named_in(message: Sequence[str]) -> set[str]:
    """A squash's message may give a commit's subject on any of its lines."""
    subjects = {_FORGE_DECORATION.sub("", line) for line in message}
    return subjects - {""}
