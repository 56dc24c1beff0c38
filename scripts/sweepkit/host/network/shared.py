"""A value that forked processes and threads share. It lives in memory, so nothing is written to disk."""

from __future__ import annotations

import mmap
import os
import pickle
import select
from contextlib import contextmanager, suppress
from typing import Generic, Iterator, TypeVar

Value = TypeVar("Value")

_MOST_BYTES = 16 << 20  # only the pages that are used take memory
_SECONDS_FOR_A_TURN = 5.0


class Shared(Generic[Value]):
    """It must be made before the forks that share it.

    The lock is one byte in a pipe, since every other lock that works across a fork needs a file.
    """

    def __init__(self, value: Value) -> None:
        self._memory = mmap.mmap(-1, _MOST_BYTES)
        self._token_reader, self._token_writer = os.pipe()
        os.set_blocking(self._token_reader, False)
        self._store(value)
        os.write(self._token_writer, b".")

    @contextmanager
    def locked(self) -> Iterator[Value]:
        """Changes to the value are kept, unless the block raises."""
        self._take_token()
        try:
            value: Value = pickle.loads(self._memory)
            yield value
            self._store(value)
        finally:
            os.write(self._token_writer, b".")

    def _store(self, value: Value) -> None:
        stored = pickle.dumps(value)
        self._memory[: len(stored)] = stored

    def _take_token(self) -> None:
        """A token that does not come back was lost with a process that was killed, so the caller replaces it."""
        while select.select([self._token_reader], [], [], _SECONDS_FOR_A_TURN)[0]:
            with suppress(BlockingIOError):  # another was quicker
                os.read(self._token_reader, select.PIPE_BUF)  # with any spare one
                return
