"""Leaked processes and orphaned automation browsers."""
