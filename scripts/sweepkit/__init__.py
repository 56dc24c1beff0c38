"""Sweepkit: prove that what coding agents left behind is finished, then clear it reversibly."""

__version__ = "0.1.0"
