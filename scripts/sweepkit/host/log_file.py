"""Files that only ever grow at their end."""

from __future__ import annotations

from sweepkit.host import writing


def write_durably(path: str, offset: int, data: bytes) -> None:
    """Put `data` in place of whatever lies past `offset`, and wait until the drive has it."""
    with open(path, "r+b") as file:
        file.truncate(offset)
        file.seek(offset)
        file.write(data)
        file.flush()
        writing.sync_to_drive(file.fileno())


def append(path: str, data: bytes) -> None:
    """The file is made if it does not exist."""
    with open(path, "ab") as file:
        file.write(data)
