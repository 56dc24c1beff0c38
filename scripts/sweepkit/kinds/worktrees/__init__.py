"""Finished worktrees, branches, remote counterparts and stray folders."""
