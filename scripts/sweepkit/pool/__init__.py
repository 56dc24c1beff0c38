"""A pool of warm worktrees that agents lease."""
