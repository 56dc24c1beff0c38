"""Running functions on threads, which helps only with work that mostly waits on a child process.

concurrent.futures would do, but it imports logging, and every command would pay for that as it starts.
"""

from __future__ import annotations

import threading
from typing import Callable, Generic, TypeVar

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
