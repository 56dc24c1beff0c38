"""What a command has learnt of each host, shared by all its forks and threads, and forgotten when it ends."""

from __future__ import annotations

import functools
import os
import re
import threading
import time
from collections import defaultdict
from typing import Callable, NamedTuple

from sweepkit.host import environment
from sweepkit.host.git import GitError
from sweepkit.host.network import watching
from sweepkit.host.network.patience import FETCH, FORGE, LIST, Route, Standing, Wait
from sweepkit.host.network.shared import Shared
from sweepkit.host.programs import Result
from sweepkit.text import counted, some_of

_SECONDS_IN_LINE = 0.03
_SECONDS_UNTIL_IDLE = 0.5  # after these, a fork that waits for a host makes room for another
_SECONDS_UNTIL_DEAD = 5.0  # a request that has not been seen for these belonged to a fork that was killed
_DID_NOT_ANSWER = " did not answer"

# How git, curl, ssh, gh and glab say that they did not get through. What the host itself says starts with "remote:".
_CAUSES = {
    "its name could not be looked up": r"could not resolve (host|proxy)|unable to look up|no such host",
    "the connection timed out": r"(connection|operation) timed out|i/o timeout|handshake timeout",
    "there is no route to it": r"no route to host|network is (unreachable|down)",
    "it took no connection": r"connection refused|failed to connect|couldn't connect to|error connecting to",
    "it closed the connection": r"(kex|ssh)_exchange_identification|empty reply from server|connection reset by peer",
}


class Unanswered(GitError):
    """A host did not answer in time, or was not asked because it has been given up."""

    def __init__(self, route: Route, cause: str) -> None:
        super().__init__(_described(route.host, cause) + _way_out(cause))
        self.route = route
        self.cause = cause


class _Request(NamedTuple):
    route: Route
    asked_at: float
    seen_at: float
    is_under_way: bool = False
    is_progressing: bool = False


class _Board:
    def __init__(self) -> None:
        self.standings: dict[Route, Standing] = defaultdict(Standing)
        self.requests: dict[tuple[int, int], _Request] = {}  # by process and thread
        self.unanswered: dict[Route, dict[str, str]] = defaultdict(dict)  # the cause, by repository

    def live_requests(self, now: float) -> dict[tuple[int, int], _Request]:
        return {key: each for key, each in self.requests.items() if now - each.seen_at < _SECONDS_UNTIL_DEAD}

    def why_not_to_ask(self, route: Route, place: str, limit: float) -> str | None:
        cause = self.standings[route].why_not_to_ask(place, route.sort, limit)
        if not cause and route.sort == FETCH:  # a fetch's own time says little, since it may be a big one
            return self.standings[route._replace(sort=LIST)].why_too_slow(limit)
        return cause

    def has_room(self, route: Route, now: float, limit: float) -> bool:
        under_way = [each for each in self.live_requests(now).values() if each.route == route and each.is_under_way]
        progressing = sum(each.is_progressing for each in under_way)
        return self.standings[route].has_room(len(under_way), progressing, now, limit)

    def doubts(self, route: Route) -> bool:
        """Whether the host has failed a request of any sort since this route last answered."""
        own = self.standings[route]
        for other, standing in self.standings.items():
            is_same_host = other.name == route.name and (other.port == route.port or route.sort == FORGE)
            if is_same_host and own.is_silent_since(standing.failed_at):
                return True
        return False


_BOARD = Shared(_Board())  # `forks` imports this module, so it is there before any fork


def waiting_processes() -> int:
    """How many are only waiting for a host, and so use no processor."""
    now = time.monotonic()
    with _BOARD.locked() as board:
        requests = board.live_requests(now)
    held_up = {each.route for each in requests.values() if now - each.asked_at > _SECONDS_UNTIL_IDLE}
    return len({pid for (pid, _), each in requests.items() if each.route in held_up})


def ask(route: Route, place: str, run: Callable[[watching.Watcher], Result | None]) -> Result:
    """Make a request, unless the host has been given up. Raises Unanswered, but returns any other failure."""
    call = _Call(route, place)
    with watching.stop_signals_put_off():
        try:
            return call.make(run)
        finally:
            call.leave()


class _Call:
    def __init__(self, route: Route, place: str) -> None:
        self._route = route
        self._place = place
        self._key = (os.getpid(), threading.get_ident())
        self._limit = environment.network_seconds()
        self._asked_at = time.monotonic()

    def make(self, run: Callable[[watching.Watcher], Result | None]) -> Result:
        wait = self._wait_in_line()
        result = run(functools.partial(self._goes_on, wait))
        now = time.monotonic()
        with _BOARD.locked() as board:
            standing = board.standings[self._route]
            cause = _cause_in(result) if result else standing.why_dead or f"waited {max(now - wait.began, 1):.0f} s"
            if result and not cause:
                standing.answered(self._place, wait, now, self._limit)
                return result
            standing.failed(self._place, cause, wait, now, self._limit)
        raise Unanswered(self._route, cause)

    def leave(self) -> None:
        with _BOARD.locked() as board:
            board.requests.pop(self._key, None)

    def _wait_in_line(self) -> Wait:
        while True:
            watching.raise_if_stopped()
            with _BOARD.locked() as board:
                now = time.monotonic()
                cause = board.why_not_to_ask(self._route, self._place, self._limit)
                may_start = not cause and board.has_room(self._route, now, self._limit)
                board.requests[self._key] = _Request(self._route, self._asked_at, now, may_start)
                if may_start:
                    return Wait(self._route.sort, self._limit, now, board.doubts(self._route))
            if cause:
                raise Unanswered(self._route, cause)
            time.sleep(_SECONDS_IN_LINE)

    def _goes_on(self, wait: Wait, new_bytes: int) -> bool:
        now = time.monotonic()
        if new_bytes:
            wait.hear(new_bytes, now)
        with _BOARD.locked() as board:
            board.requests[self._key] = _Request(self._route, self._asked_at, now, True, wait.has_progressed)
            is_dead = bool(board.standings[self._route].why_dead)
        return not wait.is_over(now) and (wait.has_progressed or not is_dead)


def _cause_in(result: Result) -> str:
    """Why the program did not get through to the host; empty if it did."""
    if result.code == 0:
        return ""
    own_lines = [line for line in os.fsdecode(result.err).lower().splitlines() if not line.startswith("remote:")]
    for cause, pattern in _CAUSES.items():
        if re.search(pattern, "\n".join(own_lines)):
            return cause
    return ""


def _described(host: str, cause: str) -> str:
    return f"{host}{_DID_NOT_ANSWER} ({cause})" if cause in _CAUSES else f"{host}{_DID_NOT_ANSWER} in time ({cause})"


def _way_out(cause: str) -> str:
    if cause in _CAUSES:
        return ""
    return f"; on a slow link, set {environment.NETWORK_SECONDS} above {environment.network_seconds():g}"


def note_offline(repository: str, error: Unanswered) -> None:
    """A scan has gone on without the host."""
    with _BOARD.locked() as board:
        board.unanswered[error.route][repository] = error.cause


def take_notices() -> list[str]:
    """One for each host that did not answer a scan. All are then forgotten, so that an apply asks them afresh."""
    with _BOARD.locked() as board:
        unanswered = dict(board.unanswered)
        board.unanswered.clear()
        board.standings.clear()
    routes_of = defaultdict(list)
    for route in sorted(unanswered):
        routes_of[route.host].append(route)

    texts = []
    for host, routes in routes_of.items():
        unfetched: set[str] = set()
        unasked: set[str] = set()
        for route in routes:
            (unasked if route.sort == FORGE else unfetched).update(unanswered[route])
        cause = next(iter(unanswered[routes[0]].values()))
        effects = []
        if unfetched:
            missed = "what has landed lately, or was undone by a force-push, may be missed"
            effects.append(f"{_listed(unfetched)} could not be fetched, so {missed}")
        if unasked:
            effects.append(f"pull requests could not be read for {_listed(unasked)}, so open ones may be missed")
        texts.append(f"{_described(host, cause)}: {'; '.join(effects)}{_way_out(cause)}")
    return texts


def is_about_a_host(notice: str) -> bool:
    return _DID_NOT_ANSWER in notice


def _listed(repositories: set[str]) -> str:
    names = sorted(map(os.path.basename, repositories))
    return f"{counted(len(names), 'repository', 'repositories')} ({some_of(names)})"
