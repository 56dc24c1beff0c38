"""Deleting the build output that waited in the trash until its item was done.

Deleting mostly waits on the disk, and proving files mostly needs the processor. So an item's scrap may be deleted
while the next items are judged.
"""

from __future__ import annotations

from contextlib import contextmanager, suppress
from functools import partial
from typing import Callable, Iterator, NamedTuple, Sequence

from sweepkit.core import trash
from sweepkit.core.journal import Entry, Run
from sweepkit.core.outcome import Progress, file_counter
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import capacity, deleting, disk, sizes
from sweepkit.host.threads import Task

_LEAST_BYTES_FOR_A_THREAD = 2_000_000
_AMPLE_ROOM = 1_000_000_000
_MOST_AT_ONCE = 4


class _Stopped(Exception):
    pass


class _Job(NamedTuple):
    folder: str
    task: Task[None]


class ScrapDeleter:
    def __init__(self, progress: Progress, notify: Callable[[str], None]) -> None:
        self._progress = progress
        self._notify = notify
        self._jobs: list[_Job] = []  # the oldest comes first
        self._awaited_folder = ""
        self._is_stopped = False
        self.undeleted_bytes = 0  # what the jobs in the background failed to delete

    @property
    def under_way(self) -> list[str]:
        """The folders that are being deleted in the background."""
        return [job.folder for job in self._jobs]

    def delete_left_by(self, runs: Sequence[Run]) -> int:
        """A run that was cut off may not have deleted all of its scrap. Returns the bytes that this frees."""
        left: list[Entry] = []
        for run in runs:
            if not run.ended:
                left += [entry for entry in run.entries if entry.done]
        folders = [entry.storage(trash.SCRAP) for entry in left]
        before = sizes.measure(folders).frees
        for entry in left:
            self._delete(entry)
        return max(before - sizes.measure(folders).frees, 0)

    def delete_soon(self, entry: Entry, measured: sizes.Measured) -> None:
        """`measured` is of the item's folders before its turn. Call this only inside `finishing`."""
        folder = entry.storage(trash.SCRAP)
        if not _can_go_meanwhile(folder, measured):
            self._delete(entry)
            return
        if len(self._jobs) == _MOST_AT_ONCE:
            self._finish_oldest()
        count_file = file_counter(partial(self._show_if_awaited, folder), _activity(entry))

        def on_file() -> None:
            if self._is_stopped:
                raise _Stopped
            count_file()

        self._jobs.append(_Job(folder, Task(partial(deleting.remove, folder, on_file))))

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """No deletion outlasts this. After Ctrl-C, the next apply deletes the rest."""
        try:
            yield
            while self._jobs:
                self._finish_oldest()
        except BaseException:
            self._is_stopped = True
            for job in self._jobs:
                with suppress(_Stopped, *EXPECTED):
                    job.task.result()
            raise

    def _delete(self, entry: Entry) -> None:
        folder = entry.storage(trash.SCRAP)
        try:
            deleting.remove(folder, file_counter(self._progress, _activity(entry)))
        except EXPECTED as error:
            self._notify(_advice(folder, error))

    def _finish_oldest(self) -> None:
        job = self._jobs[0]
        self._awaited_folder = job.folder
        try:
            job.task.result()
        except EXPECTED as error:
            self._notify(_advice(job.folder, error))
            self.undeleted_bytes += sizes.measure([job.folder]).frees
        self._jobs.remove(job)

    def _show_if_awaited(self, folder: str, text: str) -> None:
        if folder == self._awaited_folder:  # or else the line belongs to a later item
            self._progress(text)


def _can_go_meanwhile(folder: str, measured: sizes.Measured) -> bool:
    if measured.frees < _LEAST_BYTES_FOR_A_THREAD or not disk.is_folder(folder):
        return False
    if measured.has_hard_links:  # deleting one changes the status of the others, which the next proof may be reading
        return False
    try:
        return capacity.available_bytes(folder) >= _AMPLE_ROOM  # or else the next item may need the room
    except OSError:
        return False


def _activity(entry: Entry) -> str:
    return f"Deleting the caches of {entry.label}"


def _advice(folder: str, error: Exception) -> str:
    return f"{explain(error)}; to free the space, delete {folder} by hand"
