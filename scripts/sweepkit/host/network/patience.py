"""When a request has waited long enough, and when a host is given up. Nothing here reads the clock.

`limit` is always the user's time limit in seconds, and the other times are multiples of it.
"""

from __future__ import annotations

from typing import NamedTuple

LIST, FETCH, PUSH, FORGE = "list", "fetch", "push", "forge"

PROMPT = 1 / 3  # an answer that takes longer is a slow one
PREPARING = 3  # for a host to pack a fetch, or to carry out a push
LONGEST = 12  # for anything
STRIKES = 2  # a host is given up after these, since one failure may be the repository's own
_PROGRESS_BYTES = 32_000  # fewer than these within the limit are a trickle
_BYTES_INDEXED_A_SECOND = 1_000_000
_AT_ONCE_UNTIL_IT_ANSWERS = 4
_AT_ONCE = 8  # by default, sshd starts to drop connections at ten


class Route(NamedTuple):
    """One sort of request to one host. Each is judged apart, since a host may list branches but fail to send them."""

    scheme: str
    name: str
    port: str  # empty for the usual one
    sort: str

    @property
    def host(self) -> str:
        return f"{self.name}:{self.port}" if self.port else self.name


class Wait:
    """One request's wait, which goes on for as long as data keeps coming."""

    def __init__(self, sort: str, limit: float, now: float, is_doubted: bool = False) -> None:
        """`is_doubted` says that the host has just failed another request."""
        self.began = now
        self.has_progressed = False
        self._sort = sort
        self._limit = limit
        self._is_doubted = is_doubted
        self._bytes = 0
        self._bytes_at_progress = 0
        self._last_byte = now
        self._last_progress = now

    def hear(self, byte_count: int, now: float) -> None:
        self._bytes += byte_count
        self._last_byte = now
        if self._bytes - self._bytes_at_progress >= _PROGRESS_BYTES:
            self._bytes_at_progress = self._bytes
            self._last_progress = now
            self.has_progressed = True

    def is_over(self, now: float) -> bool:
        return now >= min(self._deadline(), self.began + LONGEST * self._limit)

    def _deadline(self) -> float:
        prepared = self._last_progress + PREPARING * self._limit
        if self._sort == PUSH:
            return prepared
        silence = self._limit
        if self._is_doubted and not self.has_progressed:
            silence *= PROMPT
        if self._sort == FETCH:
            # A host that is packing sends signs of life, but git is silent while it indexes what came.
            return min(self._last_byte + silence, prepared) + self._bytes / _BYTES_INDEXED_A_SECOND
        return self._last_progress + silence


class Standing:
    """How a route has behaved. A `place` is one repository's use of it."""

    def __init__(self) -> None:
        self.answered_at: float | None = None
        self.failed_at: float | None = None
        self._failures: dict[str, str] = {}  # place -> cause
        self._strikes: list[str] = []  # the causes of the failures that no answer has cleared
        self._served: set[str] = set()
        self._slow_seconds = 0.0

    def answered(self, place: str, wait: Wait, now: float, limit: float) -> None:
        """An error such as "not found" is an answer too."""
        if now - wait.began <= PROMPT * limit or wait.has_progressed:
            self._slow_seconds = 0.0
        elif place not in self._served:  # time that requests waited side by side counts once
            self._slow_seconds += now - max(wait.began, self.answered_at or wait.began)
        self._served.add(place)
        self._strikes.clear()
        self.answered_at = now

    def failed(self, place: str, cause: str, wait: Wait, now: float, limit: float) -> None:
        """The host gets no blame if it answered another request meanwhile, or has worked and cost no time."""
        was_quick = now - wait.began < PROMPT * limit
        if self.answered_at is not None and was_quick:
            return
        self._failures[place] = cause
        if self.answered_at is None or self.answered_at < wait.began:
            self._strikes.append(cause)
            self.failed_at = now

    @property
    def why_dead(self) -> str | None:
        return self._strikes[0] if len(self._strikes) >= STRIKES else None

    def why_too_slow(self, limit: float) -> str | None:
        return f"each answer took over {round(PROMPT * limit, 1):g} s" if self._slow_seconds >= limit else None

    def why_not_to_ask(self, place: str, sort: str, limit: float) -> str | None:
        """A repository that a slow host has answered may ask again, so that an apply can finish with it."""
        cause = self._failures.get(place) or self.why_dead
        if not cause and sort in (LIST, FORGE) and place not in self._served:
            return self.why_too_slow(limit)
        return cause

    def is_silent_since(self, moment: float | None) -> bool:
        return moment is not None and (self.answered_at is None or self.answered_at < moment)

    def has_room(self, under_way: int, progressing: int, now: float, limit: float) -> bool:
        """Whether another request may start. `progressing` counts those under way that are receiving data."""
        waiting = under_way - progressing
        if under_way >= _AT_ONCE:
            return False
        if self._strikes:
            return waiting == 0
        return waiting < _AT_ONCE_UNTIL_IT_ANSWERS or not self.is_silent_since(now - PROMPT * limit)
