"""Sweepkit: prove that what coding agents left behind is finished, then clear it reversibly."""

import sys

__version__ = "0.1.0"

# Every script and the `sweepkit` command pass through here before they import what Windows lacks.
if sys.platform == "win32":
    sys.exit("sweepkit: Windows is not supported, use WSL")
