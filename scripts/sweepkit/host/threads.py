"""Running functions on threads, which helps only with work that mostly waits on a child process or the disk.

concurrent.futures would do, but it imports logging, and every command would pay for that as it starts.
"""

from __future__ import annotations

import os
import threading
from collections import deque
from contextlib import ExitStack
from typing import Callable, Generic, Sequence, TypeVar

WORKERS = min(os.cpu_count() or 1, 8)

In = TypeVar("In")
Result = TypeVar("Result")


class Task(Generic[Result]):
    """A function that runs beside the caller. Leaving the `with` block waits for it."""

    _result: Result

    def __init__(self, function: Callable[[], Result]) -> None:
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=[function])
        self._thread.start()

    def _run(self, function: Callable[[], Result]) -> None:
        try:
            self._result = function()
        except BaseException as error:
            self._error = error

    def result(self) -> Result:
        """Waits for the function, and returns or raises what it did."""
        self._thread.join()
        if self._error:
            raise self._error
        return self._result

    def __enter__(self) -> Task[Result]:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.join()


def in_parallel(function: Callable[[In], Result], inputs: Sequence[In], threads: int = WORKERS) -> list[Result]:
    """Like `map`, on threads."""
    if len(inputs) < 2 or threads < 2:
        return list(map(function, inputs))
    waiting = deque(enumerate(inputs))
    outputs: dict[int, Result] = {}

    def work() -> None:
        try:
            while True:
                try:
                    number, value = waiting.popleft()
                except IndexError:
                    return
                outputs[number] = function(value)
        finally:
            waiting.clear()  # after an error, nothing more is begun

    with ExitStack() as stack:
        tasks = [stack.enter_context(Task(work)) for _ in range(min(threads, len(inputs)))]
        stack.callback(waiting.clear)  # nor after Ctrl-C
        for task in tasks:
            task.result()
    return [outputs[number] for number in range(len(inputs))]
