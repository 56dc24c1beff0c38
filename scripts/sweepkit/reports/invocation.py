"""How a command was started."""

from __future__ import annotations

import os
from typing import NamedTuple, Sequence

from sweepkit.text import shell_command


class Invocation(NamedTuple):
    program: Sequence[str]  # ["sweepkit", NAME] or ["python3", SCRIPT]
    arguments: Sequence[str]

    def command(self, name: str, *arguments: str) -> str:
        """A command line for the user to copy."""
        first, second = self.program
        sibling = name if first == "sweepkit" else os.path.join(os.path.dirname(second), f"{name}.py")
        return shell_command(first, sibling, *arguments)
