"""The only layer that talks to the system: git, forges, processes and the disk."""
