"""How a command was started."""

from __future__ import annotations

import argparse
import os
from typing import NamedTuple, Sequence


class Invocation(NamedTuple):
    name: str
    program: Sequence[str]  # ["sweepkit", NAME] or ["python3", SCRIPT]
    arguments: Sequence[str]

    def parser(self, description: str | None) -> argparse.ArgumentParser:
        shown = " ".join(self.program) if self.program[0] == "sweepkit" else f"{self.name}.py"
        # No abbreviations: `--app` must not mean `--apply`, and a new flag must not change an old command's meaning.
        return argparse.ArgumentParser(prog=shown, description=description, allow_abbrev=False)

    def command(self, name: str, *arguments: str) -> str:
        """A command line for the user to copy."""
        from sweepkit.text import shell_command

        first, second = self.program
        sibling = name if first == "sweepkit" else os.path.join(os.path.dirname(second), f"{name}.py")
        return shell_command(first, sibling, *arguments)
