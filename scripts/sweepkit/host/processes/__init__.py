"""The process table, from /proc or from ps and lsof."""
