"""The commands that belong to one folder of kinds. They are named here, and imported only when they are run."""

# A command, or a command and its verb -> the module and function that run it.
COMMANDS = {
    "worktrees": "sweepkit.kinds.worktrees.command:main",
    "scan": "sweepkit.kinds.notes.command:main",
    "reap": "sweepkit.kinds.processes.reap_command:main",
    "chromes": "sweepkit.kinds.caches.command:main",
    "chromes kill-orphans": "sweepkit.kinds.processes.browsers_command:main",
    "pool prune": "sweepkit.kinds.pool.commands:prune",
    "pool gc": "sweepkit.kinds.pool.commands:collect_bases",
    "pool output-bases": "sweepkit.kinds.pool.commands:list_bases",
}
