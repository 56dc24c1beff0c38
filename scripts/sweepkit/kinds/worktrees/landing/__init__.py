"""Offline proof that a commit landed on a target."""
