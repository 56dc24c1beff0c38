"""Talking to other machines, so that one which is dead or slow is waited for once.

`patience` has the rules, `hosts` applies them for every fork and thread of a command, and `watching` runs a program
under their limits. docs/reference/network.md describes the result.
"""
